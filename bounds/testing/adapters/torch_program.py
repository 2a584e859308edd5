"""A case, written as a program for a torch optimizer."""

from abc import abstractmethod
from typing import NamedTuple

import torch

from bounds.testing.adapters.base import Adapter, gradient, indented, laid_out, noise_source, view_helpers
from bounds.testing.cases import PADDING, Case, Change, Group
from bounds.testing.features import RULE_OPTIONS


class Key(NamedTuple):
    """Where a parameter group keeps one setting."""

    name: str
    in_pair: bool
    is_tensor: bool


class TorchProgram(Adapter):
    imports = ("import copy", "import numpy as np", "import torch")

    @property
    @abstractmethod
    def keys(self) -> dict[str, Key]:
        """The key of each setting that the parameter groups keep."""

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

        def call(params: str, index: int) -> str:
            group = case.groups[index]
            spelled = {"lr": f"torch.tensor({group.lr}, dtype=torch.float32)"} if case.tensor_lr else {}
            return f"factory({params}, {self.keywords(group, _options(case, index), **spelled)})"

        if case.separate:
            return [f"{name}{g} = {call(_members(case, g, prefix), g)}" for g in range(count)]
        groups = ", ".join(self._group(case, g, prefix) for g in range(count))
        return [f"{name} = {call(f'[{groups}]' if count > 1 else _members(case, 0, prefix), 0)}"]

    def _group(self, case: Case, index: int, prefix: str = "p") -> str:
        group, entries = case.groups[index], {"params": _members(case, index, prefix)}
        for setting, key in self.keys.items():
            if getattr(group, setting) != getattr(case.groups[0], setting) or (
                index and _filled(case, setting, key)
            ):
                entries[key.name] = _spelled(case, group, setting, key)
        entries |= {
            name: str(on) for name, on in _options(case, index).items() if name not in _options(case, 0)
        }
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
        lines = [line for step in sorted(events) for line in [f"if step == {step}:", *indented(events[step])]]
        return lines + ["optimizer.state_dict()"] * case.saving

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


def _options(case: Case, group: int) -> dict[str, bool]:
    left_out = RULE_OPTIONS if case.last_group_only and group < len(case.groups) - 1 else ()
    return {name: on for name, on in case.options.items() if name not in left_out}
