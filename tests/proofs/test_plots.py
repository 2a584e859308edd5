import pytest

import bounds
from bounds.display.plots import hidden_axes
from proofs.plots import plot_room


def test_the_curves_and_the_runs_are_in_units_of_T1():
    run = bounds.run("ramp", K=400, d=1, gap=0.25, replicas=2)
    published, sharp, tuned, ramp = plot_room([run], hidden_axes()[1]).lines
    assert (published.get_ydata()[-1], sharp.get_ydata()[-1]) == (38, 9.5)
    assert all(tuned.get_ydata() < sharp.get_ydata())
    assert ramp.get_xydata()[0] == pytest.approx([1 / 40, run.mean_l1 * 40**0.5])
