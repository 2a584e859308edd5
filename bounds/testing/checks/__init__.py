"""Every check, by name, in the order in which they run."""

from bounds.testing.checks import identity, invariants, precision, stepwise, theory

CHECKS = {
    check.name: check
    for check in (identity.RULE, *stepwise.CHECKS, *precision.CHECKS, *invariants.CHECKS, *theory.CHECKS)
}
