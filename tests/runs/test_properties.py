"""Runs across the theorem's whole range stay within the tightest proved bound, and broken ones do not."""

from dataclasses import replace

import pytest
from hypothesis import given, settings

import bounds
from bounds.runs import simulate
from bounds.runs.verdict import judge
from bounds.testing.strategies import cases


def assert_within(case, **options):
    result = case.run(replicas=32, **options)
    assert result.basis == "proved"
    assert result.mean_l1 <= result.bound
    assert case.weight_decay * result.max_abs_x < 0.19
    assert result.verdict == "within" or (
        result.frozen_l1 < 2 * result.bound and result.verdict != "violated"
    )


@settings(max_examples=25)
@given(case=cases(max_K=6000))
def test_runs_stay_within_the_bound(case, where):
    assert_within(case, **where)


@settings(max_examples=150)
@given(cases(max_K=10**6))
def test_long_runs_stay_within_the_bound(case):
    assert_within(case)


@settings(max_examples=150)
@given(cases(max_K=1000, rules=["theorem"], telling=False))
def test_the_published_theorem_covers_every_case_however_short(case):
    assert_within(case, theorem="adamw-sharp")


@pytest.mark.parametrize("factor", [0, -1], ids=["frozen", "wrong sign"])
@settings(max_examples=8)
@given(case=cases(max_K=3000).filter(lambda case: case.problem.name.endswith(("quadratic", "rotated"))))
def test_a_broken_optimizer_is_rejected(case, factor, where):
    good = case.run(replicas=32)
    broken = replace(good.job, settings=good.job.settings._replace(lr=factor * good.job.settings.lr))
    trace = simulate(broken, **where)
    assert good.verdict == "within"
    assert judge(trace.metric, good.bound, trace.frozen).word == "violated"


@pytest.mark.parametrize(
    ("problem", "K", "replicas", "multiple", "tolerance"),
    [("ramp", 10**5, 1024, 1.67, 0.01), ("hard-ramp", 10**7, 64, 1.787, 0.002)],
)
def test_the_ramps_come_near_the_bound(problem, K, replicas, multiple, tolerance):
    """No true theorem has a leading constant below these multiples of T₁."""
    result = bounds.run(problem, K=K, d=1, gap=0.5, replicas=replicas, theorem="adamw")
    assert result.mean_l1 / (0.5 / K) ** 0.25 == pytest.approx(multiple, abs=tolerance)
    assert result.verdict == "vacuous"
