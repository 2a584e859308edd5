import json
import pickle
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from hypothesis import given, settings

import bounds
from bounds.statements import THEOREMS
from bounds.statements.rules import EPS_OUTSIDE, PYTORCH, THEOREM
from tests.calculator.oracle import REFERENCE, mp, number, problems, published


def compute(**changes):
    return bounds.compute(**REFERENCE | changes)


def test_the_reference_case():
    result = compute()
    assert result.regime == "high-noise"
    expected = (0.3592106, 0.6407894, 0.8004932, 1.796053e-7, 1e-10, 3.932685, 0.01796053)
    assert result.parameters == pytest.approx(expected, rel=1e-6, abs=0)
    for name, value in {"adamw": 19308.11, "sgd": 1399.644, "sgd-lower": 97.8026}.items():
        assert result.bounds[name].value == pytest.approx(value, rel=1e-6)


@given(problems(60))
@settings(max_examples=200)
def test_every_figure_is_tight_and_on_its_safe_side(problem):
    result = bounds.compute(**problem)
    for name, exact in published(**problem).items():
        bound = result.bounds.get(name)
        value = bound.value if bound else getattr(result.parameters, name)
        direction = -1 if name.endswith(("_max", "-lower")) else 1 if bound else 0
        for reading in (value, repr(value)):
            error = number(reading) / exact - 1
            assert abs(error) < 1e-15, name
            assert direction * error >= -(mp.mpf(10) ** -190), name


@given(problems(60))
def test_the_posters_settings_meet_every_hypothesis_that_is_not_checked_again(problem):
    for name, bound in bounds.compute(**problem).bounds.items():
        if name != "adamw-low-noise":
            assert bound.covered, name
            assert False not in map(bound.at.holds, bound.theorem.hypotheses.values()), name


@given(problems(8))
def test_sgd_lies_between_its_lower_bound_and_the_published_adamw_bound(problem):
    values = {name: bound.value for name, bound in bounds.compute(**problem).bounds.items()}
    assert values["sgd-lower"] < values["sgd"] < values["adamw-sharp"] < values["adamw"]


def test_no_noise_means_no_momentum():
    result = compute(noise_variance=0)
    assert result.regime == "low-noise"
    assert result.parameters[:3] == (1, 0, 0)
    assert result.bounds["update-size"].value == 1
    assert result.bounds["adamw-low-noise"].value == pytest.approx(38 * (1.24e8 * 80 / 5e4) ** 0.5)


def test_the_low_noise_corollary_holds_up_to_its_edge_exactly():
    assert compute(noise_variance="0.0016").bounds["adamw-low-noise"].covered
    beyond = compute(noise_variance="0.00160000000000000000000001").bounds["adamw-low-noise"]
    assert (beyond.covered, beyond.value, beyond.failed) == (False, None, ("low noise",))


@pytest.mark.parametrize(("K", "vacuous"), [(721, True), (723, False)])
def test_without_noise_the_published_bound_is_vacuous_up_to_722_steps(K, vacuous):
    assert compute(K=K, noise_variance=0).bounds["adamw"].vacuous is vacuous


def test_a_missing_input_stays_a_symbol():
    result = bounds.compute(K=50000, d="124M", L=10)
    assert all(bound.value is None for bound in result.bounds.values())
    assert result.regime is None
    for name, exact in published(50000, 124e6, 10, 8, "0.0124").items():
        formula = result.bounds[name].formula if name in THEOREMS else getattr(result.parameters, name)
        assert {str(symbol) for symbol in formula.free_symbols} <= {"gap", "noise_variance"}
        assert float(formula.subs({"gap": 8, "noise_variance": 0.0124})) == pytest.approx(
            float(exact), abs=0, rel=1e-9
        )


def test_what_does_not_need_the_missing_input_is_a_number():
    result = compute(noise_variance=None)
    assert result.parameters.eta == compute().parameters.eta
    assert result.bounds["deterministic-lower"].value == compute().bounds["deterministic-lower"].value
    assert bounds.compute(beta1=0.9, beta2=0.999).bounds["update-size"].value == pytest.approx(7.27029)


def test_a_users_symbol_may_share_a_name_with_ours():
    K, L, eta = sympy.symbols("K L eta")
    formula = bounds.compute(K=2 * K, d=L, L=eta, gap=0.5).bounds["deterministic-lower"].formula
    assert formula.subs({K: 1, L: 4, eta: 9}) == 3


def test_an_irrational_input_is_a_number():
    value = compute(L=sympy.pi, gap=sympy.sqrt(2)).bounds["adamw"].value
    assert value == pytest.approx(compute(L=np.pi, gap=2**0.5).bounds["adamw"].value, rel=1e-14)


def test_unequal_noise_gets_the_printed_cap():
    equal, unequal = (compute(noise_l1=l1).bounds["sgd-lower"] for l1 in (None, 1240))
    assert unequal.terms["rate"] == pytest.approx(equal.terms["rate"])
    assert unequal.value == unequal.terms["cap"] == pytest.approx((80 / 1.24e8) ** 0.5 / 4)
    listed = bounds.compute(K=100, L=1, gap=1, sigma=[3, 4])
    summed = bounds.compute(K=100, L=1, gap=1, d=2, noise_variance=25, noise_l1=7)
    assert listed.to_dict() == summed.to_dict()


def test_settings_at_the_returned_limits_are_covered_and_just_beyond_are_not():
    limits = compute().parameters
    edges = [("beta2", limits.beta_min, 0), ("beta2", limits.beta_max, 1)]
    edges += [("weight_decay", limits.lambda_max, 9), ("x1_max", limits.x1_max, 1)]
    for name, limit, outward in edges:
        assert compute(**{name: limit}).bounds["adamw"].covered
        assert compute(**{name: limit + (outward - limit) * 1e-14}).bounds["adamw"].covered is False


def test_a_prescribed_setting_must_be_met_exactly():
    exact = {"K": 100, "d": 1, "L": 1, "gap": 1, "noise_variance": 1}
    assert bounds.compute(**exact, lr=0.05, beta1=0.9, eps=1).bounds["adamw"].covered
    near = bounds.compute(**exact, lr=0.0500001)
    assert near.bounds["adamw"].failed == ("prescribed eta",)
    assert near.tightest(THEOREM).theorem.id == "adamw-general"
    assert near.tightest(EPS_OUTSIDE) is None


def test_the_usual_settings_get_no_convergence_bound():
    result = compute(lr=3e-4, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0.01)
    assert result.tightest(PYTORCH) is None
    assert "step condition" in result.bounds["adamw-pytorch-general"].failed
    assert result.settings == pytest.approx((3e-4, 0.1, 0.001, 1e-16, 0.01), abs=0, rel=1e-15)


@pytest.mark.parametrize(
    ("beta2", "R"), [(0.999, 7.27029), (0.99, 2.34521), (0.95, 1.16496), (0.81, None), (0.5, None)]
)
def test_the_update_size(beta2, R):
    assert compute(beta1=0.9, beta2=beta2).bounds["update-size"].value == (R and pytest.approx(R, rel=1e-5))


def test_a_measurement_fills_in_what_is_left_out_and_is_labelled():
    measured = SimpleNamespace(d=4, L=2.0, gap=1.0, noise_variance=1.0, noise_l1=2.0, x1_max=0.1)
    result = bounds.compute(measured, K=1000, L=3)
    assert (
        result.bounds["adamw"].value
        == bounds.compute(K=1000, d=4, L=3, gap=1, noise_variance=1).bounds["adamw"].value
    )
    assert result.estimated
    assert "estimate" in repr(result)


@given(problems(60))
@settings(max_examples=10)
def test_a_result_survives_json_and_pickle(problem):
    result = bounds.compute(**problem)
    document = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert document["bounds"]["adamw"]["value"] == result.bounds["adamw"].value
    assert float(sympy.sympify(document["bounds"]["adamw"]["formula"])) == pytest.approx(
        result.bounds["adamw"].value, abs=0, rel=1e-12
    )
    copy = pickle.loads(pickle.dumps(result))
    assert copy.bounds["adamw"].theorem is THEOREMS["adamw"]
    assert copy.to_dict() == result.to_dict()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("K", sympy.sqrt(2)),
        ("L", -sympy.pi),
        ("L", sympy.I),
        ("gap", sympy.oo),
        ("gap", sympy.Symbol("x", negative=True)),
        ("gap", sympy.exp(1000)),
        ("gamma", Fraction(3, 2)),
        ("noise_l1", 1e9),
        ("sigma", [1, 2]),
        ("beta1", 1),
        ("K", True),
    ],
)
def test_bad_input_is_refused_by_name(name, value):
    with pytest.raises(bounds.InputError) as refusal:
        compute(**{name: value})
    assert refusal.value.name == name
