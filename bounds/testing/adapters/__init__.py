"""Torch optimizers, optax transformations and NumPy step functions, behind one protocol."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from bounds.calculator.reading import choose
from bounds.errors import InputError, require
from bounds.testing.adapters.base import Adapter, parameters

_FRAMEWORKS = {"torch": "torch", "optax": "optax", "jax": "optax", "numpy": "numpy"}


def adapter_for(factory: Callable[..., Any], framework: str | None = None, device: str = "cpu") -> Adapter:
    """Without `framework`, the way that `factory` is called decides."""
    if not callable(factory):
        raise InputError("factory", f"must be a class or a function, not a built {type(factory).__name__}")
    framework = choose("framework", framework or _framework(factory), _FRAMEWORKS)
    if framework == "torch":
        require("torch", "torch")
        from bounds.testing.adapters.for_torch import TorchAdapter, usable

        return TorchAdapter(factory, usable(device))
    if device != "cpu":
        raise InputError("device", f"is for torch optimizers, and this one is for {framework}")
    if framework == "optax":
        require("optax", "jax")
        from bounds.testing.adapters.for_optax import OptaxAdapter

        return OptaxAdapter(factory)
    from bounds.testing.adapters.for_numpy import NumpyAdapter

    return NumpyAdapter(factory)


def _framework(factory: Callable[..., Any]) -> str:
    names = parameters(factory)
    if "state" in names:
        return "numpy"
    if "learning_rate" in names and "params" not in names:
        return "optax"
    if "optax" in sys.modules:
        for build in (partial(factory, b1=0.9, b2=0.999, eps=1e-8, weight_decay=0.0), factory):
            with suppress(Exception):  # a torch factory raises, for want of its parameters
                if hasattr(build(learning_rate=0.1), "init"):
                    return "optax"
    return "torch"
