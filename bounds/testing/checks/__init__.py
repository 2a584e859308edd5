"""Every check, by name, in the order in which they run."""

from bounds.testing.checks import calling, identity, invariants, layouts, precision, stepwise, theory
from bounds.testing.checks.check import Check

_MODULES = (identity, stepwise, precision, invariants, layouts, calling, theory)
CHECKS: dict[str, Check] = {check.name: check for module in _MODULES for check in module.CHECKS}
