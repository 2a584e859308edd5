import numpy as np
import pytest
from scipy.stats import binom

from bounds.runs.verdict import judge, rejects, replicas_to_reject


@pytest.mark.parametrize("chance", [0.9, 0.5, 0.1, 0.001])
@pytest.mark.parametrize("floor", [0, 0.5, 0.99])
@pytest.mark.parametrize("replicas", [8, 64, 300])
def test_a_bound_met_with_equality_is_rejected_less_often_than_stated(chance, floor, replicas):
    """The chance is exact: a sum over how many replicas take the higher of two values."""
    high = floor + (1 - floor) / chance
    alarms = [n for n in range(replicas + 1) if rejects(n * [high] + (replicas - n) * [floor], 1)]
    assert binom.pmf(alarms, replicas, chance).sum() <= 1e-6


def test_the_rate_holds_for_a_variable_with_no_variance():
    samples = np.random.default_rng(0).pareto(1.5, size=(2000, 50)) / 2
    assert np.mean([rejects(sample, 1, rate=0.05) for sample in samples]) <= 0.05
    assert np.mean([rejects(10 * sample, 1, rate=0.05) for sample in samples]) > 0.95


@pytest.mark.parametrize(("ratio", "needed"), [(1.2, 85), (2, 23), (5, 10)])
def test_the_replicas_that_reject_a_frozen_run(ratio, needed):
    assert replicas_to_reject(ratio, 1) == needed
    assert rejects(needed * [ratio], 1)
    assert not rejects((needed - 1) * [ratio], 1)


def test_zeros_among_the_replicas_do_not_hide_a_violation():
    assert rejects(100 * [0, 4], 1)


@pytest.mark.parametrize(
    ("values", "frozen", "word", "needed"),
    [
        (64 * [0.5], 2, "within", None),
        (64 * [2], 2, "violated", None),
        (64 * [2], 0.5, "violated", None),
        (64 * [1.2], 5, "inconclusive", 85),
        (8 * [0.5], 2, "inconclusive", 23),
        (64 * [0.5], 1, "vacuous", None),
        ([0.5], 0.9, "vacuous", None),
    ],
)
def test_the_words(values, frozen, word, needed):
    verdict = judge(values, 1, frozen)
    assert (verdict.word, verdict.replicas_needed) == (word, needed)


@pytest.mark.parametrize("value", [-1, np.nan])
def test_values_that_void_the_guarantee_are_refused(value):
    with pytest.raises(ValueError, match="non-negative"):
        rejects([1, value], 1)
