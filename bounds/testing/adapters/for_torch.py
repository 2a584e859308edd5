"""Optimizers that are built and stepped as torch's are, on any device."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from inspect import unwrap
from typing import Any, NamedTuple

import torch

from bounds.errors import InputError
from bounds.testing.adapters.base import Adapter, gradient, indented, laid_out, noise_source, view_helpers
from bounds.testing.cases import PADDING, Case, Change, Group

_MARKED = Group(0.015625, 0.875, 0.9375, 0.001953125, 0.03125)  # distinct, and exact in every format


class Key(NamedTuple):
    """Where a parameter group keeps one setting."""

    name: str
    in_pair: bool
    is_tensor: bool


class TorchAdapter(Adapter):
    name = "torch"
    imports = ("import copy", "import numpy as np", "import torch")
    optional = ("groups", "added group", "tensor lr", "scaler")

    @cached_property
    def specimen(self) -> Any:
        """One optimizer, never stepped, to learn its keys from."""
        values = {**_MARKED._asdict(), "betas": _MARKED[1:3]}
        for dtype in (torch.float32, torch.bfloat16, torch.float16):
            weights = torch.nn.Parameter(torch.ones(2, 2, dtype=dtype, device=self.device))
            try:
                return self.factory([weights], **{name: values[name] for name in self.takes})
            except Exception:  # the checks report it, with a case
                continue
        return None

    @cached_property
    def keys(self) -> dict[str, Key]:
        """Each setting's key, found by its value."""
        keys = {}
        for name, kept in reversed(getattr(self.specimen, "param_groups", [{}])[0].items()):
            pair = isinstance(kept, tuple | list) and len(kept) == 2 and name != "params"
            for value in kept if pair else [kept]:
                scalar = isinstance(value, float) or (torch.is_tensor(value) and value.numel() == 1)
                if scalar and float(value) in _MARKED and str(name).isidentifier():
                    keys[Group._fields[_MARKED.index(float(value))]] = Key(name, pair, torch.is_tensor(value))
        return keys

    def lacks(self, feature: str) -> str | None:
        kind, _, setting = feature.partition(" ")
        if kind in ("changing", "differing") and setting not in self.keys:
            return f"its parameter groups do not keep {setting}"
        if feature in ("resume", "fork") and not hasattr(self.specimen, "load_state_dict"):
            return "it has no load_state_dict"
        return None

    def declares(self, option: str) -> bool:
        return super().declares(option) or option in getattr(self.specimen, "defaults", ())

    def handles_complex(self) -> bool:
        methods = (member for base in type(self.specimen).__mro__ for member in vars(base).values())
        return any({"is_complex", "view_as_real"} & _names(method) for method in methods)

    @contextmanager
    def isolated(self) -> Iterator[None]:
        dtype, threads = torch.get_default_dtype(), torch.get_num_threads()
        device = torch.device(self.device)
        devices = [device] if device.type == "cuda" else []
        try:
            with super().isolated(), torch.random.fork_rng(devices), torch.enable_grad():
                torch.set_default_dtype(torch.float32)
                yield
        finally:
            torch.set_default_dtype(dtype)
            torch.set_num_threads(threads)

    def run(self, case: Case) -> Any:
        try:
            return super().run(case)
        finally:
            torch.set_default_dtype(torch.float32)

    def helpers(self, case: Case) -> list[str]:
        device = "" if self.device == "cpu" else f", device={self.device!r}"
        return [
            "def tensor(pattern, shape, dtype):\n"
            f"    return torch.tensor(np.resize(pattern, shape), dtype=dtype{device})",
            "def values(t):\n    return t.detach().cpu().double().numpy().flatten()",
            *view_helpers(case, "torch", r"\1.contiguous()"),
        ]

    def body(self, case: Case) -> list[str]:
        indices = range(len(case.tensors))
        generator = "torch.cuda" if torch.device(self.device).type == "cuda" else "torch.default_generator"
        lines = [f"{generator}.manual_seed({case.seed})", *noise_source(case)]
        lines += [f"torch.set_default_dtype(torch.{case.default_dtype})"] if case.default_dtype else []
        for i, tensor in enumerate(case.tensors):
            view = f"view{i} := " * (case.watch == "memory")
            lines += [
                f"p{i} = torch.nn.Parameter({view}{laid_out(_made(case, i, f'START[{i}]'), tensor.layout)})"
            ]
        lines += self._built(case, len(case.groups) - (case.added_at is not None))
        if case.scaler:
            kind = torch.device(self.device).type
            lines += [f"scaler = torch.amp.GradScaler({kind!r}, init_scale=64.0, growth_interval=2)"]
        frame = f"[{', '.join(_seen(case, i, f'p{i}') for i in indices)}]"
        loop = [f"for step in range({case.steps}):", *indented(self._events(case) + _step(case))]
        if case.watch == "memory":
            lines += [*loop, *(f"view{i}.fill_({PADDING})" for i in indices)]
            return [*lines, f"return [[{', '.join(f'values(view{i}._base)' for i in indices)}]]"]
        if case.watch == "gradients":
            return [*lines, *loop, f"return [[{', '.join(f'values(g{i})' for i in indices)}]]"]
        if case.watch == "loss":
            record = "    history.append([values(torch.as_tensor(np.nan if loss is None else loss))])"
            return [*lines, "history = [[np.zeros(1)]]", *loop, record, "return history"]
        return [*lines, f"history = [{frame}]", *loop, f"    history.append({frame})", "return history"]

    def _built(self, case: Case, count: int, name: str = "optimizer", prefix: str = "p") -> list[str]:
        """Statements that build the optimizer, with the first `count` groups."""

        def call(params: str, group: Group) -> str:
            spelled = {"lr": f"torch.tensor({group.lr}, dtype=torch.float32)"} if case.tensor_lr else {}
            return f"factory({params}, {self.keywords(group, case, **spelled)})"

        if case.separate:
            return [f"{name}{g} = {call(_members(case, g, prefix), case.groups[g])}" for g in range(count)]
        groups = ", ".join(self._group(case, g, prefix) for g in range(count))
        return [f"{name} = {call(f'[{groups}]' if count > 1 else _members(case, 0, prefix), case.groups[0])}"]

    def _group(self, case: Case, index: int, prefix: str = "p") -> str:
        group, entries = case.groups[index], {"params": _members(case, index, prefix)}
        for setting, key in self.keys.items():
            if getattr(group, setting) != getattr(case.groups[0], setting) or (
                index and _filled(case, setting, key)
            ):
                entries[key.name] = _spelled(case, group, setting, key)
        return "{" + ", ".join(f"{name!r}: {value}" for name, value in entries.items()) + "}"

    def _events(self, case: Case) -> list[str]:
        """What happens just before some of the steps."""
        events: dict[int, list[str]] = {}
        last = len(case.groups) - 1

        def rebuilt(step: int, name: str, prefix: str) -> list[str]:
            copies = [
                f"{prefix}{i} = torch.nn.Parameter("
                f"{laid_out(f'p{i}.detach().contiguous().clone()', tensor.resumed_layout or tensor.layout)})"
                for i, tensor in enumerate(case.tensors)
            ]
            return copies + self._built(case, last + ((case.added_at or 0) <= step), name, prefix)

        if case.added_at is not None:
            events[case.added_at] = [f"optimizer.add_param_group({self._group(case, last)})"]
        for change in sorted(case.changes):
            events.setdefault(change.step, []).extend(self._changed(case, change))
        if (step := case.resumed_at) is not None:
            events.setdefault(step, []).append("saved = copy.deepcopy(optimizer.state_dict())")
            events[step] += [*rebuilt(step, "optimizer", "p"), "optimizer.load_state_dict(saved)"]
        if (step := case.forked_at) is not None:
            events.setdefault(step, []).extend(rebuilt(step, "second", "q"))
            events[step] += [f"q{i}.grad = torch.ones_like(q{i})" for i in range(len(case.tensors))]
            events[step] += ["second.load_state_dict(optimizer.state_dict())", "second.step()"]
        if not case.scaler:
            for step in case.overflows:
                frame = ", ".join(f"values(p{i})" for i in range(len(case.tensors)))
                events.setdefault(step, []).extend([f"history.append([{frame}])", "continue"])
        return [line for step in sorted(events) for line in [f"if step == {step}:", *indented(events[step])]]

    def _changed(self, case: Case, change: Change) -> list[str]:
        key, now = self.keys[change.setting], Group(*case.settings(change.group)[change.step].tolist())
        one_group = case.separate or len(case.groups) == 1
        entry = f"{'group' if one_group else f'optimizer.param_groups[{change.group}]'}[{key.name!r}]"
        if _filled(case, change.setting, key) and not key.in_pair:
            # A tensor changes in place, and the same lines serve if the optimizer has made a float of it.
            edit = [f"{entry} *= 0", f"{entry} += {getattr(now, change.setting)}"]
        else:
            edit = [f"{entry} = {_spelled(case, now, change.setting, key)}"]
        # A factory may have split the one group that it was given.
        loop = f"for group in optimizer{change.group if case.separate else ''}.param_groups:"
        return [loop, *indented(edit)] if one_group else edit


def usable(device: str) -> str:
    """The device's name as torch spells it."""
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(
            "device", f"torch cannot use {device!r}: {str(error).splitlines()[0][:160]}"
        ) from error
    return str(torch.device(device))


def _step(case: Case) -> list[str]:
    """Statements that give each parameter its gradient, and take the step."""
    indices = range(len(case.tensors))
    made = [
        laid_out(_made(case, i, gradient(case, i, f"p{i}")), case.tensors[i].gradient_layout) for i in indices
    ]
    if case.closure:
        loss = " + ".join(f"(p{i} * {made[i]}).sum()" for i in indices)
        lines = [
            "def closure():",
            *indented(["optimizer.zero_grad()", f"loss = {loss}", "loss.backward()", "return loss"]),
        ]
        return lines + (
            ["loss = optimizer.step(closure)"]
            if case.closure == "passed"
            else ["loss = closure()", "optimizer.step()"]
        )
    lines = []
    for i, g in enumerate(made):
        g = f"scaler.scale({g})" if case.scaler else g
        g = f"{g} if p{i}.grad is None else p{i}.grad.copy_({g})" if case.reused_gradients else g
        g = f"None if GRADIENTS[{i}][step] is None else {g}" if case.tensors[i].absent.any() else g
        lines += [f"p{i}.grad = {f'g{i} = ' * (case.watch == 'gradients')}{g}"]
    if case.scaler:
        if case.overflows:
            lines += [
                f"if step in {list(case.overflows)}:",
                f"    p{indices[-1]}.grad.view(-1)[-1] = torch.inf",
            ]
        lines += ["scaler.unscale_(optimizer)"] * (case.scaler == "unscale first")
        return [*lines, "scaler.step(optimizer)", "scaler.update()"]
    return lines + [f"optimizer{g}.step()" for g in (range(len(case.groups)) if case.separate else [""])]


def _made(case: Case, index: int, pattern: str) -> str:
    tensor = case.tensors[index]
    if tensor.dtype == "complex64":
        return f"torch.view_as_complex(tensor({pattern}, {(*tensor.shape, 2)}, torch.float32))"
    return f"tensor({pattern}, {tensor.shape}, torch.{tensor.dtype})"


def _seen(case: Case, index: int, name: str) -> str:
    return (
        f"values(torch.view_as_real({name}))"
        if case.tensors[index].dtype == "complex64"
        else f"values({name})"
    )


def _members(case: Case, group: int, prefix: str) -> str:
    return f"[{', '.join(f'{prefix}{i}' for i, tensor in enumerate(case.tensors) if tensor.group == group)}]"


def _filled(case: Case, setting: str, key: Key) -> bool:
    """Whether the setting is a tensor, which is changed in place and must not be shared between groups."""
    return key.is_tensor or (case.tensor_lr and setting == "lr")


def _spelled(case: Case, group: Group, setting: str, key: Key) -> str:
    spelling = "torch.tensor({}, dtype=torch.float32)" if _filled(case, setting, key) else "{}"
    if key.in_pair:
        return f"({spelling.format(group.beta1)}, {spelling.format(group.beta2)})"
    return spelling.format(getattr(group, setting))


def _names(method: Any) -> set[str]:
    """The attributes and globals that a method's code mentions."""
    code = getattr(unwrap(method), "__code__", None) if callable(method) else None
    return set(code.co_names) if code else set()
