import numpy as np
import pytest
from hypothesis import given, settings

import bounds
from bounds.runs import METHODS
from bounds.testing.strategies import cases, noises, problems


def collect(strategy, count):
    drawn = []
    settings(max_examples=count)(given(strategy)(lambda value: drawn.append(value)))()
    return drawn


def calculate(case):
    problem = case.problem
    sizes = {"K": case.K, "d": problem.d, "L": problem.L, "gap": problem.gap, "gamma": case.gamma}
    own = {"beta2": case.beta2, "weight_decay": case.weight_decay, "x1_max": problem.x1_max}
    return bounds.compute(**sizes, **own, noise_variance=case.noise.variance)


@pytest.fixture(scope="module", params=[6000, 10**6])
def drawn(request):
    found = collect(cases(max_K=request.param), 150)
    assert max(case.K for case in found) <= request.param
    return [(case, calculate(case)) for case in found]


def test_every_case_meets_the_published_hypotheses_exactly(drawn):
    assert all(result.bounds["adamw"].covered for _, result in drawn)


def test_a_frozen_optimizer_scores_twice_the_bound_in_nine_cases_of_ten(drawn):
    telling = [
        abs(case.problem.gradient(case.problem.x1)).sum() >= 2 * result.tightest(METHODS[case.rule]).value
        for case, result in drawn
        if case.problem.name != "hard-ramp"
    ]
    assert np.mean(telling) >= 0.9


def test_the_edges_and_the_inside_are_reached(drawn):
    for reached in (
        lambda case, limits: case.beta2 == limits.beta_min < limits.beta_max,
        lambda case, limits: case.beta2 == limits.beta_max > limits.beta_min,
        lambda case, limits: limits.beta_min < case.beta2 < limits.beta_max,
        lambda case, limits: case.beta2 == 0 and case.gamma == 1,
        lambda case, limits: case.gamma < 0.1,
        lambda case, limits: case.weight_decay == 0,
        lambda case, limits: case.weight_decay == limits.lambda_max,
        lambda case, limits: case.problem.x1_max == 0,
        lambda case, limits: case.problem.x1[0] == limits.x1_max,
        lambda case, limits: case.problem.x1[0] == -limits.x1_max,
        lambda case, limits: case.noise.variance == 0,
    ):
        assert any(reached(case, result.parameters) for case, result in drawn)
    assert np.mean([result.regime == "high-noise" for _, result in drawn]) > 0.3
    assert len({case.problem.name for case, _ in drawn}) == 7
    assert len({case.rule for case, _ in drawn}) == 3


def test_problems_and_noises_on_their_own():
    assert {problem.d for problem in collect(problems(max_d=3), 50)} == {1, 2, 3}
    laws = collect(noises(variance=2), 50)
    assert {noise.variance for noise in laws} == {2}
    assert len({noise.name for noise in laws}) == 6
