from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from bounds import InputError
from bounds.runs import NOISES, laws, two_point


@pytest.mark.parametrize("name", NOISES)
def test_draws_have_mean_0_and_variance_1(name):
    draws = NOISES[name].draws(2000, 1000)
    assert abs(draws.mean()) < 5 / draws.size**0.5
    assert abs(draws.var() - 1) <= 5 * (draws**2).std() / draws.size**0.5 + 1e-5


@pytest.mark.parametrize("name", ["rademacher", "gaussian", "heavy-tailed"])
def test_steps_lanes_and_seeds_are_uncorrelated(name):
    draws, other = NOISES[name].draws(1000, 1000), NOISES[name].draws(1000, 1000, seed=1)
    neighbours = [np.roll(draws, shift, axis) for shift in (1, 2, 3, 256) for axis in (0, 1)]
    for neighbour in (other, *neighbours):
        for view in (np.sign, lambda x: abs(x) + (x > 0) > 1.3):
            assert abs(np.corrcoef(view(draws).flat, view(neighbour).flat)[0, 1]) < 5e-3


def test_the_laws_have_their_shapes():
    gaussian, heavy = (NOISES[name].draws(500, 1000).ravel() for name in ("gaussian", "heavy-tailed"))
    assert stats.kstest(gaussian, "norm").pvalue > 1e-3
    assert stats.kstest(abs(heavy), stats.pareto(4, scale=0.5**0.5).cdf).pvalue > 1e-3
    assert np.unique(NOISES["rademacher"].draws(10, 10)).tolist() == [-1, 1]
    assert (NOISES["spikes"].draws(1000, 1000) > 30).mean() == pytest.approx(0.001, rel=0.15)


@pytest.mark.parametrize("probability", [1e-9, 0.003, 0.5, 0.9])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_two_point_law_has_its_moments_to_single_precision(probability, sign):
    cases, rare, common = map(float, two_point(probability, sign).parameters)
    chance = cases / laws.CHANCES
    assert chance == pytest.approx(probability, abs=2**-32)
    assert np.sign(rare) == sign
    assert chance * rare + (1 - chance) * common == pytest.approx(0, abs=1e-7)
    assert chance * rare**2 + (1 - chance) * common**2 == pytest.approx(1, abs=2e-7)


@pytest.mark.parametrize("probability", [0, 1, 1e-12, -0.5])
def test_a_two_point_law_needs_two_points(probability):
    with pytest.raises(InputError, match="probability"):
        two_point(probability)


def test_the_coordinates_share_the_variance():
    equal, unequal = (replace(NOISES[name], variance=3).sigma(10) for name in ("gaussian", "unequal"))
    assert 10 * equal**2 == pytest.approx(3)
    assert (unequal**2).sum() == pytest.approx(3)
    assert (unequal[0] / unequal[-1]) ** 2 == pytest.approx(10)


def test_the_words_are_splitmix64s():
    """The generator's first output from the state 0."""
    low, high = laws.bits(np.array([laws.STRIDE]), np)
    assert (high.view(np.uint32), low.view(np.uint32)) == (0xE220A839, 0x7B1DCDAF)
