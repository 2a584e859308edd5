from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import bounds
from bounds.calculator import tuning
from tests.calculator.oracle import REFERENCE, problems

GENERAL = pytest.mark.parametrize("name", tuning.TUNED)


@given(problems(20))
def test_tuning_beats_the_fixed_constants(problem):
    result = bounds.compute(**problem).bounds
    assert result["adamw-general"].value < result["adamw-sharp"].value
    assert result["adamw-pytorch-general"].value < result["adamw-pytorch"].value


@GENERAL
@given(
    z=st.floats(1e-4, 0.2),
    beta1=st.sampled_from([0, 0.5, 0.9, 0.99]),
    beta2=st.sampled_from([0.99, 0.999]),
    decay=st.just(0) | st.floats(1e-3, 1),
)
@settings(max_examples=60)
def test_witnesses_are_found_exactly_when_the_margins_allow(name, z, beta1, beta2, decay):
    own = {"lr": z * 1e-6, "eps": 1e-5, "beta1": beta1, "beta2": beta2, "weight_decay": decay, "x1_max": 0.5}
    bound = bounds.compute(**REFERENCE, **own).bounds[name]
    confirmed = all(map(bound.at.holds, bound.theorem.hypotheses.values()))
    assert confirmed == bound.covered == (max(tuning.margins(bound.theorem, bound.start.values).values()) < 1)


@GENERAL
def test_sympy_confirms_the_reported_witnesses_and_none_nearby_is_much_better(name):
    own = {"lr": "1e-7", "eps": "1e-4", "beta1": "0.9", "beta2": "0.999", "weight_decay": "0.5", "x1_max": 1}
    bound = bounds.compute(**REFERENCE, **own).bounds[name]
    reported = {sympy.Symbol(x): sympy.Rational(repr(value)) for x, value in bound.witnesses.items()}
    hypotheses = [bound.substitute(h) for h in bound.theorem.hypotheses.values()]
    formula = bound.substitute(bound.theorem.bound)
    assert all(h.xreplace(reported) for h in hypotheses)
    assert float(formula.xreplace(reported)) == pytest.approx(bound.value, rel=1e-12)
    for symbol in reported:
        for factor in (Fraction(9, 10), Fraction(11, 10)):
            moved = reported | {symbol: reported[symbol] * factor}
            if all(h.xreplace(moved) for h in hypotheses):
                assert float(formula.xreplace(moved)) > 0.999 * bound.value


@GENERAL
def test_a_search_that_returns_bad_witnesses_gives_no_bound(name, monkeypatch):
    monkeypatch.setattr(tuning, "_descend", lambda *_: [-0.1, 0.5])
    assert bounds.compute(**REFERENCE).bounds[name].value is None
