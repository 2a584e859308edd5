"""Each backend, step for step, against optimizers that share no code with it."""

from dataclasses import replace

import jax
import mpmath
import numpy as np
import optax
import pytest
import torch

from bounds.runs import NOISES, Job, Problem, problems, simulate, toy
from bounds.statements.rules import EPS_OUTSIDE, PYTORCH, SGD, THEOREM, Settings

LR, THETA, BETA, EPS, DECAY = 0.01, 0.9, 0.97, 0.05, 0.3
SETTINGS = Settings(LR, 1 - THETA, 1 - BETA, EPS**2, DECAY)
JOB = Job(problems.non_convex(3, x1=0.5), NOISES["rademacher"], THEOREM, SETTINGS, K=151, replicas=2, seed=7)


def follow(job, step):
    """The trace that `job` should give, if `step(x, g)` is the next x."""
    x, d = np.tile(job.problem.x1, (job.replicas, 1)), job.problem.d
    l1, path, largest = [], [], 0
    for draws in job.noise.draws(job.K, job.lanes, job.seed):
        exact, largest = job.problem.gradient(x), max(largest, abs(x).max())
        x = step(x, exact + (job.noise.sigma(d) + job.noise.relative * exact) * draws.reshape(x.shape))
        l1.append(abs(exact).sum(axis=1))
        path.append(x[:, 0])
    means = np.cumsum(l1, axis=0)[job.steps - 1] / job.steps[:, None]
    return means, np.array(path)[job.steps - 1], x[0], largest


def assert_follows(job, step, where, tolerance=1e-11):
    trace = simulate(job, **where)
    for found, due in zip((trace.l1, trace.x, trace.x_last, trace.max_abs_x), follow(job, step), strict=True):
        np.testing.assert_allclose(found, due, rtol=tolerance, atol=tolerance)


def with_torch(job):
    weights = torch.zeros(job.replicas, job.problem.d, dtype=torch.float64)
    optimizer = torch.optim.AdamW([weights], LR, (THETA, BETA), EPS, DECAY)

    def step(x, g):
        weights.copy_(torch.tensor(x))
        weights.grad = torch.tensor(g)
        optimizer.step()
        return weights.numpy().copy()

    return step


def with_mpmath(inside):
    m = v = 0

    @mpmath.workdps(50)
    def step(x, g):
        nonlocal m, v
        g, root = g * np.array(mpmath.mpf(1)), np.vectorize(mpmath.sqrt)
        m, v = THETA * m + (1 - THETA) * g, BETA * v + (1 - BETA) * g**2
        return (1 - DECAY * LR) * x - LR * m / (root(v + EPS**2) if inside else root(v) + EPS)

    return step


def test_pytorchs_rule_is_torchs_adamw(where):
    job = replace(JOB, rule=PYTORCH, checkpoints=20)
    assert_follows(job, with_torch(job), where)


def test_pytorchs_rule_is_optaxs_adamw(where):
    adamw, state = optax.adamw(LR, THETA, BETA, EPS, weight_decay=DECAY), None

    def step(x, g):
        nonlocal state
        with jax.enable_x64():
            updates, state = adamw.update(g, state or adamw.init(x), x)
            return x + np.asarray(updates)

    assert_follows(replace(JOB, rule=PYTORCH), step, where)


@pytest.mark.parametrize(("rule", "inside"), [(THEOREM, True), (EPS_OUTSIDE, False)])
def test_the_other_rules_match_a_run_at_50_digits(rule, inside, where):
    job = replace(JOB, rule=rule, problem=problems.quadratic(3, x1=0.5))
    trace, due = simulate(job, **where), follow(job, with_mpmath(inside))
    np.testing.assert_allclose(trace.l1, due[0].astype(float), rtol=1e-12)
    np.testing.assert_allclose(trace.x_last, due[2].astype(float), rtol=1e-12)


def test_sgd(where):
    assert_follows(replace(JOB, rule=SGD), lambda x, g: x - LR * g, where)


@pytest.mark.parametrize("noise", [*NOISES.values(), toy.NOISE], ids=lambda noise: noise.name)
def test_every_backend_sees_the_same_noise(noise, where):
    job = replace(JOB, noise=noise, rule=PYTORCH, K=400, replicas=30)
    assert_follows(job, with_torch(job), where, tolerance=2e-6)


SHAPES = [(1, 1, 1), (1, 1, 1301), (700, 1, 9), (37, 23, 300), (1, 777, 5), (3, 4099, 700)]


@pytest.mark.parametrize(("replicas", "d", "K"), SHAPES)
@pytest.mark.parametrize("make", [problems.ill_conditioned, problems.rotated])
def test_blocks_and_tasks_may_cut_anywhere(make, replicas, d, K, where):
    job = Job(make(d), NOISES["spikes"], PYTORCH, SETTINGS, K, replicas, checkpoints=9)
    assert_follows(job, with_torch(job), where, tolerance=1e-9)


@pytest.mark.parametrize(
    "problem",
    [problems.ramp(5, slope=0.3), problems.piecewise([-1, 0, 0.3, 1], [-1, 0.5, -0.2, 2], [-2, 0.4, 3])],
    ids=lambda problem: problem.name,
)
def test_clipped_problems(problem, where):
    job = replace(JOB, problem=problem, rule=PYTORCH)
    assert_follows(job, with_torch(job), where)


@pytest.mark.parametrize(
    ("gradient", "separable"), [(lambda x: x / (1 + x * x), True), (lambda x: x + x.sum() / 3, False)]
)
def test_a_users_own_problem(gradient, separable, where):
    own = Problem(gradient, [1.0, -2.0, 3.0], L=2, gap=9, separable=separable)
    job = replace(JOB, problem=own, rule=PYTORCH, replicas=5)
    by_row = replace(job, problem=replace(own, gradient=lambda x: np.apply_along_axis(gradient, -1, x)))
    np.testing.assert_allclose(simulate(job, **where).l1, follow(by_row, with_torch(job))[0], rtol=1e-11)


def test_each_replica_may_have_its_own_decay(where):
    both = simulate(replace(JOB, settings=SETTINGS._replace(weight_decay=np.array([0, 2]))), **where)
    for replica, decay in enumerate([0, 2]):
        alone = simulate(replace(JOB, settings=SETTINGS._replace(weight_decay=decay)), **where)
        assert both.metric[replica] == alone.metric[replica]


def test_float32_stays_near_float64_over_a_long_sum(where):
    job = replace(JOB, K=2_000_000 if where["backend"] == "numba" else 2000)
    single, double = simulate(replace(job, dtype="float32"), **where), simulate(job, **where)
    assert single.metric == pytest.approx(double.metric, rel=1e-5)
    assert (single.metric != double.metric).all()


@pytest.mark.parametrize(("replicas", "d"), [(1, 70_001), (9001, 7)])
def test_the_thread_count_changes_no_digit(replicas, d, where):
    job = Job(problems.ill_conditioned(d), NOISES["gaussian"], PYTORCH, SETTINGS, 120, replicas)
    one, three = (simulate(job, threads=threads, **where) for threads in (1, 3))
    assert (one.l1 == three.l1).all()
    assert (one.x_last == three.x_last).all()


def test_seeds_and_replicas_differ_and_more_replicas_extend_fewer(where):
    few, more = (simulate(replace(JOB, replicas=replicas), **where).metric for replicas in (2, 9))
    reseeded = simulate(replace(JOB, seed=8), **where).metric
    assert few == pytest.approx(more[:2], rel=1e-13)
    assert len({*more, *reseeded}) == 11
