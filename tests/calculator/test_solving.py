import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bounds
from bounds.statements import CONVERGENCE
from tests.calculator.oracle import REFERENCE, number, problems, published


def solve(unknown, target, **changes):
    return bounds.solve(unknown, target=target, **REFERENCE | {unknown: None} | changes)


@given(
    problems(12),
    st.sampled_from(["K", "d", "L", "noise_variance"]),
    st.sampled_from(["adamw", "adamw-pytorch", "sgd"]),
)
@settings(max_examples=30)
def test_the_answer_meets_the_target_and_its_neighbour_does_not(problem, unknown, theorem):
    target = repr(1.37 * float(published(**problem)[theorem]))
    value = bounds.solve(unknown, target=target, theorem=theorem, **problem | {unknown: None}).value
    beyond = {"K": value - 1, "d": value + 1}.get(unknown, value * (1 + 1e-13))
    assert published(**problem | {unknown: value})[theorem] <= number(target)
    assert beyond == 0 or published(**problem | {unknown: beyond})[theorem] > number(target)


def test_an_exact_tie_counts_as_met():
    # Here the bound is 38·√(2·2/K), a product of irrationals.
    assert bounds.solve("K", target=0.76, d=2, L=2, gap=1, noise_variance=0).value == 10000


def test_a_huge_answer_is_exact():
    assert bounds.solve("K", target="38e-25", d=1, L=1, gap=1, noise_variance=0).value == 10**50


@pytest.mark.parametrize("theorem", [theorem.id for theorem in CONVERGENCE])
def test_every_upper_bound_can_be_inverted(theorem):
    value = solve("K", 2e4, theorem=theorem, noise_variance=1e-3).value
    at, before = (
        bounds.compute(**REFERENCE | {"K": K, "noise_variance": 1e-3}).bounds[theorem]
        for K in (value, value - 1)
    )
    assert at.value <= 2e4 < before.value


def test_a_window_between_two_powers_of_ten_is_found():
    # The low-noise corollary stops at K = 80000, and meets this target from K = 71622 on.
    inputs = {"theorem": "adamw-low-noise", "noise_variance": 1e-3}
    target = (
        bounds.compute(**REFERENCE | {"K": 71622, "noise_variance": 1e-3}).bounds["adamw-low-noise"].value
    )
    assert solve("K", target, **inputs).value == 71622
    missed = solve("K", target / 2, **inputs)
    assert missed.value is None
    assert "K = 80000" in repr(missed)


def test_it_says_why_there_is_no_answer():
    noise = solve("noise_variance", 500)
    assert noise.value is None
    assert noise.bound.value == bounds.compute(**REFERENCE | {"noise_variance": 0}).bounds["adamw"].value
    assert "prescribed eta" in solve("K", 500, lr=1e-3).reason


def test_no_limit_is_reported_as_such():
    solution = solve("d", 1e50)
    assert solution.value == 10**60
    assert "largest supported" in repr(solution)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("K", {"K": 5}),
        ("gap", {"gap": None}),
        ("theorem", {"theorem": "sgd-lower"}),
        ("unknown", {"L": [1, 2]}),
    ],
)
def test_bad_input_is_refused_by_name(name, changes):
    with pytest.raises(bounds.InputError) as refusal:
        solve("K", 500, **changes)
    assert refusal.value.name == name
