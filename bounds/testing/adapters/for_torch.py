"""Optimizers that are built and stepped as torch's are, on any device."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from inspect import unwrap
from typing import Any

import torch

from bounds.errors import InputError
from bounds.testing.adapters.torch_program import Key, TorchProgram
from bounds.testing.cases import Case, Group

_MARKED = Group(0.015625, 0.875, 0.9375, 0.001953125, 0.03125)  # distinct, and exact in every format


class TorchAdapter(TorchProgram):
    name = "torch"
    optional = ("groups", "added group", "tensor lr", "scaler")

    @cached_property
    def specimen(self) -> Any:
        """One optimizer, never stepped, to learn its keys from."""
        values = {**_MARKED._asdict(), "betas": _MARKED[1:3]}
        for dtype in (torch.float32, torch.bfloat16, torch.float16):
            for shapes in ([(2, 2), (2, 2), (2,)], [(2, 2)]):
                weights = [torch.ones(shape, dtype=dtype, device=self.device) for shape in shapes]
                with suppress(Exception):  # the checks report it, with a case
                    params = list(map(torch.nn.Parameter, weights))
                    return self.factory(params, **{name: values[name] for name in self.takes})
        return None

    @property
    def groups(self) -> list[dict[str, Any]]:
        return getattr(self.specimen, "param_groups", [])

    @cached_property
    def keys(self) -> dict[str, Key]:
        """Each setting's key, found by its value."""
        keys = {}
        for name, kept in reversed((self.groups or [{}])[0].items()):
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
        if feature in ("groups", "added group") and len(self.groups) != 1:
            return "it makes groups of its own" if self.groups else "it has no param_groups"
        if feature in ("resume", "saving", "fork") and not hasattr(self.specimen, "load_state_dict"):
            return "it has no load_state_dict"
        return None

    def declares(self, option: str) -> bool:
        return super().declares(option) or option in getattr(self.specimen, "defaults", ())

    def keeps_in_groups(self, option: str) -> bool:
        return any(option in group for group in self.groups)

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


def usable(device: str) -> str:
    """The device's name as torch spells it."""
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(
            "device", f"torch cannot use {device!r}: {str(error).splitlines()[0][:160]}"
        ) from error
    return str(torch.device(device))


def _names(method: Any) -> set[str]:
    """The attributes and globals that a method's code mentions."""
    code = getattr(unwrap(method), "__code__", None) if callable(method) else None
    return set(code.co_names) if code else set()
