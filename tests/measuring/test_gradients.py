import math

import numpy as np
import pytest
import torch
from pytest import approx

from bounds.measuring import gradients
from bounds.measuring.objective import Objective
from tests.measuring.known import Quadratic, call, generator, noise

D = 20_000
ONES = torch.ones(D)


def statistics(slope, batches):
    found = gradients.Gradients(Objective(Quadratic(None, slope), call, 0))
    for batch in batches:
        found.add([slope + batch.mean(0)], len(batch))
    return found


def ratio(vector):
    return float(vector.abs().sum() / vector.norm())


@pytest.mark.parametrize("sizes", [[4] * 3, [4] * 12, [16, 1, 16, 2, 5]])
def test_noise_is_unbiased_with_few_or_unequal_batches(sizes):
    sigma = torch.linspace(0, 2, D)
    found = statistics(100 * ONES, noise(sigma, sizes))
    assert found.noise_variance(4).value == approx(float(sigma.square().sum()) / 4, rel=0.03)
    assert found.noise_l1(4).value == approx(float(sigma.sum()) / 2, rel=0.015)


def test_noise_l1_of_noise_that_is_not_gaussian():
    found = statistics(torch.zeros(D), (batch.sign() for batch in noise(ONES, [1] * 8)))
    assert found.noise_l1(1).value == approx(D, rel=0.01)
    assert found.noise_l1(1).value <= math.sqrt(D) * math.sqrt(found.noise_variance(1).value)


def test_uncertainties_match_the_scatter_over_repeats():
    sigma = torch.linspace(0, 2, 50)
    repeats = [statistics(3 * sigma.flip(0), noise(sigma, [3, 1] * 8, seed)) for seed in range(100)]
    for estimate in (lambda s: s.noise_variance(1), lambda s: s.noise_l1(1), lambda s: s.ratio(False)):
        values, uncertainties = np.array([estimate(found) for found in repeats]).T
        assert 0.7 < uncertainties.mean() / values.std() < 1.5


@pytest.mark.parametrize(
    ("slope", "within"),
    [
        (20 * (torch.arange(D) < 25), 1),
        (0.25 * torch.randn(D, generator=generator(9)), 3),
        (0.5 * torch.randn(D, generator=generator(9)) * (torch.arange(D) < D / 4), 3),
    ],
    ids=["sparse", "gaussian", "a quarter"],
)
def test_noise_is_taken_out_of_the_ratio(slope, within):
    slope = slope.float()
    repeats = [statistics(slope, noise(ONES, [1] * 16, seed)).ratio(False) for seed in range(10, 30)]
    values, uncertainties = np.array(repeats).T
    assert values.mean() == approx(ratio(slope), abs=within)
    assert (abs(values - ratio(slope)) <= uncertainties).all()


def test_the_plain_ratio_would_mistake_a_sparse_gradient_for_a_dense_one():
    found = statistics(20.0 * (torch.arange(D) < 25), noise(ONES, [1] * 16))
    assert found.ratio(whole=True).value > 8 * math.sqrt(25)


def test_a_gradient_that_the_noise_hides_could_have_any_ratio():
    value, uncertainty = statistics(0.01 * ONES, [ONES[None], -ONES[None]]).ratio(False)
    assert value - uncertainty <= 1 and value + uncertainty >= math.sqrt(D)
    assert math.isnan(statistics(0 * ONES, [ONES[None], -ONES[None]]).ratio(False).value)


def test_no_noise_is_exactly_none_in_any_blocks(monkeypatch):
    monkeypatch.setattr(gradients, "_BLOCK", 7)
    slope = torch.linspace(-1, 3, 30)
    found = statistics(slope, [torch.zeros(size, 30) for size in (3, 3, 2)])
    assert found.noise_variance(1) == found.noise_l1(1) == (0, 0)
    assert found.ratio(False) == approx((ratio(slope), 0), abs=1e-5)
