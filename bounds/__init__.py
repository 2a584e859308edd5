"""What AdamW is guaranteed to do.

Each public name is imported on first use, so that the calculator loads neither Numba nor torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bounds.auditing import audit as audit
    from bounds.calculator.computing import compute as compute
    from bounds.calculator.solving import solve as solve
    from bounds.display.sliders import explore as explore
    from bounds.errors import InputError as InputError
    from bounds.measuring import Recorder as Recorder
    from bounds.measuring import measure as measure
    from bounds.runs import run as run
    from bounds.searching import search as search
    from bounds.searching import sweep as sweep

_HOMES = {
    "InputError": "bounds.errors",
    "compute": "bounds.calculator.computing",
    "solve": "bounds.calculator.solving",
    "audit": "bounds.auditing",
    "run": "bounds.runs",
    "sweep": "bounds.searching",
    "search": "bounds.searching",
    "explore": "bounds.display.sliders",
    "measure": "bounds.measuring",
    "Recorder": "bounds.measuring",
}
_SUBPACKAGES = ("optim", "runs", "statements", "testing")


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"bounds.{name}")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'bounds' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_SUBPACKAGES])
