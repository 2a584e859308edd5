import matplotlib.pyplot as plt
import numpy as np
import pytest

import bounds
from bounds.runs import toy, toy_experiment


@pytest.mark.parametrize("x", [-3.0, 5.0, 6.0])
def test_the_stochastic_gradient_is_the_posters(x):
    exact, draws = toy.PROBLEM.gradient(np.array([x])), toy.NOISE.draws(100_000, 1)
    gradients = exact + (toy.NOISE.sigma(1) + toy.NOISE.relative * exact) * draws
    rare = np.isclose(gradients, x - 5 - 1)
    assert exact == pytest.approx((x - 5) / 100)
    assert rare.mean() == pytest.approx(0.1, abs=0.005)
    assert np.allclose(gradients[~rare], -(x - 5 - 10 / 9) / 10)


def test_much_decay_keeps_adamw_from_the_minimiser():
    """At this K one run's last x has a spread of 0.07, so each λ is run 32 times."""
    result = toy_experiment(K=10**7, decays=32 * toy.DECAYS)
    last, residual = (x[-1].reshape(32, 6).mean(axis=0) for x in (result.trace.x, result.kkt_residual))
    assert last == pytest.approx([0.246, 2.233, 4.812, 4.983, 4.998, 4.999], abs=0.06)
    assert (residual[:2] > 0.02).all()
    assert (residual[3:] < 0.002).all()


def test_the_result_shows_as_a_table_and_three_plots():
    result = toy_experiment(K=1000)
    assert "KKT residual" in repr(result)
    assert [len(ax.lines) for ax in result.plot().axes] == [6, 7, 6]
    plt.close("all")


def test_run_takes_the_posters_settings():
    alone = bounds.run("toy", K=10**4, weight_decay=0.1, replicas=1)
    assert alone.job.settings == pytest.approx((0.01, 0.01, 1 - 0.99**0.5, 1e-10, 0.1))
    assert alone.mean_l1 == pytest.approx(toy_experiment(K=10**4).trace.metric[0], rel=1e-9)
