"""Faulty optimizers of nine kinds, a module for each. Each names the check that is there to catch it."""

from tests.testing.faulty import (
    checkpoint,
    counter,
    decay,
    epsilon,
    layout,
    options,
    paths,
    precision,
    scaling,
)

_MODULES = {
    "low precision": precision,
    "step counter": counter,
    "code paths": paths,
    "decay": decay,
    "options and groups": options,
    "checkpoint": checkpoint,
    "epsilon": epsilon,
    "layout and size": layout,
    "gradient scaling": scaling,
}
KINDS = {
    kind: [each for each in vars(module).values() if hasattr(each, "check")]
    for kind, module in _MODULES.items()
}
FAULTY = [factory for factories in KINDS.values() for factory in factories]
