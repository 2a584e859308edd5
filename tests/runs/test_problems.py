import pickle
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.integrate import cumulative_trapezoid

from bounds import InputError
from bounds.runs import Problem, problems, toy

MAKERS = {
    "quadratic": problems.quadratic,
    "ill-conditioned": problems.ill_conditioned,
    "rotated": problems.rotated,
    "non-convex": problems.non_convex,
    "long ramp": partial(problems.ramp, slope=0.2),
    "ramp that starts in its bowl": partial(problems.ramp, slope=50),
}


def hessian(problem, x, h=1e-6):
    shifts = h * np.eye(problem.d)
    return (problem.gradient(x + shifts) - problem.gradient(x - shifts)) / (2 * h)


def along_the_diagonal(problem, reach):
    """Points x¹ + t·1, and f − f(x¹) at them, by integrating the gradient."""
    t = np.linspace(-reach, reach, 400_001)
    points = problem.x1 + t[:, None]
    heights = cumulative_trapezoid(problem.gradient(points).sum(axis=1), t, initial=0)
    return points, heights - heights[len(t) // 2]


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
@pytest.mark.parametrize(("d", "x1"), [(1, 0), (2, -1.5), (7, 2)])
def test_stated_constants(make, d, x1):
    problem = make(d, 3, 0.7, x1)
    points, heights = along_the_diagonal(problem, 5)
    lowest = points[heights.argmin()]
    assert (problem.d, problem.L, problem.gap, problem.x1_max) == (d, 3, 0.7, abs(x1))
    assert -heights.min() == pytest.approx(0.7, rel=1e-7)
    assert problem.gradient(lowest) == pytest.approx(0, abs=1e-4)
    assert abs(lowest[0]) > abs(x1)

    anywhere = lowest + np.random.default_rng(0).normal(size=(100, d))
    hessians = np.array([hessian(problem, x) for x in (lowest, *anywhere)])
    assert hessians == pytest.approx(hessians.swapaxes(1, 2), abs=1e-7)
    assert abs(np.linalg.eigvalsh(hessians)).max() == pytest.approx(3, rel=1e-6)
    assert np.linalg.eigvalsh(hessians[0]).min() > 0
    assert problem.separable == (make is not problems.rotated)


@pytest.mark.parametrize("make", [problems.ill_conditioned, problems.rotated])
def test_the_condition_number(make):
    assert np.linalg.cond(hessian(make(9), np.zeros(9))) == pytest.approx(100, rel=1e-6)


def test_each_axis_of_the_rotated_quadratic_mixes_all_coordinates():
    assert abs(np.linalg.eigh(hessian(problems.rotated(6), np.zeros(6)))[1]).min() > 0.2


def test_the_non_convex_problem_starts_where_it_is_concave():
    assert hessian(problems.non_convex(1), np.zeros(1)) < 0


def test_the_toy_problem_has_its_constants():
    assert hessian(toy.PROBLEM, toy.PROBLEM.x1) == pytest.approx(toy.PROBLEM.L)
    assert -along_the_diagonal(toy.PROBLEM, 2)[1].min() == pytest.approx(toy.PROBLEM.gap)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(-4, 4)), min_size=2, max_size=7), st.integers(-9, 70)
)
def test_piecewise_problems_have_the_constants_that_they_state(pieces, start):
    widths, slopes = np.transpose(pieces)
    knots, x1, slopes[0], slopes[-1] = widths.cumsum() / 10, start / 10, -abs(slopes[0]), abs(slopes[-1])
    t = np.linspace(-1, 7, 80_001)
    heights = cumulative_trapezoid(np.interp(t, knots, slopes), t, initial=0)
    gap = np.interp(x1, t, heights) - heights.min()
    assume(gap > 1e-6)
    problem = problems.piecewise(knots, slopes, x1)
    gradients = problem.gradient(t[:, None])[:, 0]
    assert np.allclose(gradients, np.interp(t, knots, slopes), atol=1e-12)
    assert problem.gap == pytest.approx(gap, abs=1e-6)
    assert abs(np.diff(gradients) / np.diff(t)).max() == pytest.approx(problem.L)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: problems.piecewise([0, 0], [-1, 1], 3), "knots"),
        (lambda: problems.piecewise([0, 1], [1, 2], 3), "slopes"),
        (lambda: problems.piecewise([0, 1], [-1, 0, 1], 3), "slopes"),
        (lambda: problems.piecewise([-1, 1], [-1, 1], 0), "gap"),
        (lambda: Problem(np.tanh, [1, np.nan], 1, 1), "x1"),
        (lambda: Problem(np.tanh, [[1]], 1, 1), "x1"),
        (lambda: Problem(np.tanh, [1], 0, 1), "L"),
    ],
)
def test_bad_problems_are_refused(make, name):
    with pytest.raises(InputError, match=f"^{name}:"):
        make()


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_problems_pickle(make):
    problem = make(3)
    assert (pickle.loads(pickle.dumps(problem)).gradient(problem.x1) == problem.gradient(problem.x1)).all()
