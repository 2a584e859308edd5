"""The checks as pytest parameters: one test for each optimizer and check."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from bounds.testing.checking import Factory, check_optimizer, label, read_excuses, selected


@dataclass(frozen=True)
class BoundCheck:
    """Call it with a factory. It fails the test on a fault, and skips it with the reason."""

    name: str
    keywords: Mapping[str, Any]

    def __call__(self, factory: Factory) -> None:
        import pytest

        __tracebackhide__ = True
        outcome = check_optimizer(factory, checks=self.name, **self.keywords)[self.name]
        if outcome.status == "skipped":
            pytest.skip(outcome.detail)
        if outcome.status == "expected fault":
            pytest.xfail(outcome.detail)
        if outcome.finding and outcome.status == "fault":
            raise AssertionError(
                f"{outcome.finding.message}\n\nTo reproduce it:\n\n{outcome.finding.reproducer}"
            )


def parametrize_with_checks(
    factories: Iterable[Factory],
    *,
    checks: Iterable[str] | str | None = None,
    expected_failures: Mapping[str, str] | Callable[[Factory], Mapping[str, str]] | None = None,
    **keywords: Any,
) -> Any:
    """Decorate `def test_optimizer(factory, check): check(factory)`.

    The keywords are those of `check_optimizer`. `expected_failures` may also be a function of the factory.
    """
    import pytest

    parameters = []
    for factory in [factories] if callable(factories) or isinstance(factories, str) else factories:
        excuses = read_excuses(
            expected_failures(factory) if callable(expected_failures) else expected_failures
        )
        for check in selected(checks):
            bound = BoundCheck(check.name, {**keywords, "expected_failures": excuses})
            parameters.append(pytest.param(factory, bound, id=f"{label(factory)}-{check.name}"))
    return pytest.mark.parametrize(("factory", "check"), parameters)
