import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

import bounds
from bounds import InputError
from bounds.runs import METHODS, NOISES, PROBLEMS, Problem, problems, running, simulate, two_point
from bounds.statements import CONVERGENCE


def test_the_default_run(where):
    result = bounds.run(problem="quadratic", noise="rademacher", K=20_000, d=8, replicas=64, seed=0, **where)
    poster = bounds.compute(K=20_000, d=8, L=1, gap=1, noise_variance=1, x1_max=0)
    assert result.verdict == "within"
    assert result.mean_l1 == pytest.approx(0.16, abs=0.005)
    assert result.frozen_l1 == pytest.approx(4)
    assert result.job.settings == poster.settings
    assert result.bound == poster.bounds[result.theorem].value < poster.bounds["adamw-sharp"].value


@pytest.mark.parametrize("problem", ["quadratic", "ill-conditioned", "rotated", "non-convex"])
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("rule", METHODS)
def test_every_problem_noise_and_rule(problem, noise, rule):
    result = bounds.run(
        problem, noise, K=200_000, d=2, replicas=32, rule=rule, noise_variance=0.1 * (noise != "none")
    )
    assert (result.verdict, result.rule, result.problem, result.noise) == ("within", rule, problem, noise)


@pytest.mark.parametrize("theorem", CONVERGENCE, ids=lambda theorem: theorem.id)
def test_every_theorem_can_be_picked(theorem):
    sizes = {"K": 20_000, "d": 2, "L": 1, "gap": 1, "noise_variance": 1e-5}
    result = bounds.run(**sizes, theorem=theorem.id)
    assert (result.theorem, result.basis, result.job.rule) == (theorem.id, theorem.basis, theorem.rules[0])
    assert result.bound == bounds.compute(**sizes, x1_max=0).bounds[theorem.id].value
    assert result.verdict == "within"


@pytest.mark.parametrize("K", [1, 7, 1000, 12_345])
@pytest.mark.parametrize("variance", [0, 0.3, 700])
@pytest.mark.parametrize("gamma", [1, 0.3])
@pytest.mark.parametrize("power", [1, 0.5])
def test_the_theorems_edges_typed_in_floats_are_covered(K, variance, gamma, power):
    d, L, gap = 3, 1.7, 0.6
    floored = max(variance, L * gap / (K * gamma**2))
    theta = 1 - min(gamma, math.sqrt(L * gap / (K * floored))) if variance else 1 - gamma
    edges = {
        "lr": math.sqrt(gap / (4 * K * d * L)),
        "beta1": theta,
        "beta2": theta**power,
        "eps": math.sqrt(floored / d),
        "weight_decay": math.sqrt(d / 72) / K**0.75 * (L**3 / (floored * gap)) ** 0.25,
        "x1_max": math.sqrt(K * gap / (d * L)),
    }
    if 0 < theta < 1e-9:  # rounding has left no digit of θ = 0
        edges |= {"beta2": 0}
    sizes = {"K": K, "d": d, "L": L, "gap": gap, "noise_variance": variance, "gamma": gamma, "replicas": 2}
    assert bounds.run(**sizes, **edges, theorem="adamw").theorem == "adamw"
    for name in ("lr", "weight_decay", "x1_max"):
        beyond = bounds.run(**sizes, **{**edges, name: edges[name] * (1 + 1e-12)}, theorem="adamw")
        assert beyond.verdict == "not-covered"


def test_own_settings_are_run_and_judged():
    own = {"lr": 1e-3, "beta1": 0.9, "beta2": 0.999, "weight_decay": 0, "rule": "pytorch"}
    covered = bounds.run(K=10**5, d=2, noise_variance=0.01, eps=0.1, **own)
    assert covered.job.settings == pytest.approx((1e-3, 0.1, 0.001, 0.01, 0))
    assert (covered.theorem, covered.verdict) == ("adamw-pytorch-general", "within")
    usual = bounds.run(K=1000, d=2, eps=1e-8, **own)
    assert (usual.theorem, usual.bound, usual.verdict) == (None, None, "not-covered")
    assert "step condition" in usual.reason


def test_sgd_is_covered_only_at_its_tuned_step():
    tuned = bounds.run(K=20_000, d=2, rule="sgd")
    assert tuned.job.settings.lr == pytest.approx(0.01)
    assert bounds.run(K=20_000, d=2, rule="sgd", lr=0.01).bound == tuned.bound
    diverged = bounds.run(K=20_000, d=2, rule="sgd", lr=3)
    assert (diverged.verdict, diverged.to_dict()["mean_l1"]) == ("not-covered", None)
    assert "diverged" in repr(diverged)


def test_runs_that_show_nothing_say_so():
    assert bounds.run(K=50, d=2).verdict == "vacuous"
    few = bounds.run(K=20_000, d=2, replicas=3)
    assert few.verdict == "inconclusive"
    assert bounds.run(K=20_000, d=2, replicas=few.replicas_needed).verdict == "within"
    assert bounds.run("toy", K=1000).verdict == "not-covered"


def test_a_weight_beyond_the_theorems_limit_is_a_violation(monkeypatch):
    def strayed(job, *arguments):
        return replace(simulate(job, *arguments), max_abs_x=0.5 / job.settings.weight_decay)

    monkeypatch.setattr(running, "simulate", strayed)
    assert bounds.run(K=20_000, d=1, theorem="adamw").verdict == "within"
    assert bounds.run(K=20_000, d=1, theorem="adamw-sharp").verdict == "violated"


def test_problems_and_noises_bring_their_own_numbers():
    result = bounds.run(problems.ramp(2, 3, 4, slope=2), two_point(0.1, variance=0.5), K=10**5)
    assert (result.d, result.L, result.gap, result.noise_variance, result.verdict) == (2, 3, 4, 0.5, "within")


def fails_on_the_way(x):
    if x[0] < 0.9:
        raise ValueError
    return x


@pytest.mark.parametrize(
    ("gradient", "backend", "message"),
    [
        (lambda x: 9 * x, "numba", "its L or its gap is too small"),
        (lambda x: x[:1], "numba", "one number for each"),
        (lambda x: x[:1], "torch", "a tensor of the shape"),
        (lambda x: np.fromstring(x), "numba", "Numba cannot compile"),
        (lambda x: np.eye(2) @ x, "torch", "fails on torch's tensors"),
        (fails_on_the_way, "numba", "its gradient failed"),
    ],
)
def test_a_faulty_own_problem_gets_no_verdict(gradient, backend, message):
    with pytest.raises(InputError, match=message):
        bounds.run(Problem(gradient, [1, 1], L=1, gap=1), K=1000, backend=backend)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_results_pickle_and_have_their_json_keys_as_attributes(problem):
    result = bounds.run(problem, K=100, d=1)
    copy = pickle.loads(pickle.dumps(result))
    assert {key: getattr(copy, key) for key in result.to_dict()} == result.to_dict()
    assert (simulate(copy.job).metric == result.metric).all()
    assert result.verdict in result._repr_html_()


def test_the_plot_shows_the_run_and_the_bound():
    from matplotlib.figure import Figure

    result = bounds.run(K=20_000, d=2)
    ends = [line.get_ydata()[-1] for line in result.plot(Figure().subplots()).lines]
    assert ends == pytest.approx([result.mean_l1, result.frozen_l1, result.bound, result.bound])
