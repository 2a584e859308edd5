"""Compile with Numba, and keep the machine code on disk for the next process."""

import hashlib
import inspect
from collections.abc import Callable
from typing import Any

from numba.extending import register_jitable

from bounds.runs import laws, scalars, terms
from bounds.statements import rules

# Fused multiply-adds are allowed, and reordering is not. A division by zero gives inf, without a branch.
OPTIONS: dict[str, Any] = {"fastmath": {"contract"}, "error_model": "numpy"}

_INLINED = (rules, terms, laws, scalars)
for _module in _INLINED:
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            register_jitable(forceinline=True, **OPTIONS)(_function)

# Numba's cache watches only the file that a function is in, so the others go into the function's name.
_SOURCES = hashlib.sha256(repr([OPTIONS, *map(inspect.getsource, _INLINED)]).encode()).hexdigest()[:12]


def cached(compiler: Any, signature: Any, function: Callable[..., Any], label: str, **options: Any) -> Any:
    """`function`, through `numba.njit` or `numba.cfunc`. `label` tells apart the closures of one `def`."""
    function.__qualname__ = f"{function.__name__}_{label}_{_SOURCES}"
    try:
        return compiler(signature, cache=True, **OPTIONS, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache folder can be written
        return compiler(signature, **OPTIONS, **options)(function)
