"""`bounds.run`: an optimizer on a problem, against the bound that covers it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bounds.calculator.computing import compute
from bounds.calculator.reading import COUNT, NON_NEGATIVE, WHOLE, choose, read
from bounds.errors import InputError
from bounds.runs import toy
from bounds.runs.coverage import cover
from bounds.runs.jobs import Job, Progress, check_memory, simulate
from bounds.runs.named import PROBLEMS, Setup
from bounds.runs.noise import NOISES, Noise
from bounds.runs.problems import Problem
from bounds.runs.results import RunResult
from bounds.statements import CONVERGENCE, Theorem, rules

METHODS: dict[str, rules.Rule | rules.Method] = {**rules.RULES, rules.SGD.name: rules.SGD}
_CHECKPOINTS, _MOST_RECORDS = 60, 10**6


def run(
    problem: str | Problem = "quadratic",
    noise: str | Noise | None = None,
    *,
    K: Any,
    d: Any = None,
    replicas: Any = 64,
    seed: Any = 0,
    L: Any = None,
    gap: Any = None,
    noise_variance: Any = None,
    gamma: Any = 1,
    rule: str | None = None,
    theorem: str | None = None,
    lr: Any = None,
    beta1: Any = None,
    beta2: Any = None,
    eps: Any = None,
    epsilon: Any = None,
    weight_decay: Any = None,
    x1_max: Any = None,
    backend: str = "numba",
    device: str = "cpu",
    dtype: str = "float64",
    threads: Any = None,
    progress: Progress | None = None,
) -> RunResult:
    """Run `replicas` independent runs of K steps, and judge them against a bound.

    A named problem is built from `d`, `L` and `gap`, with every weight starting at `x1_max` (by default 0).
    `L`, `gap` and `noise_variance` are 1 by default, and the noise is Gaussian. A `Problem` or a `Noise`
    brings its own numbers.

    `rule` is "theorem" (the default), "eps-outside", "pytorch" or "sgd". It runs at the poster's settings,
    with β = √θ and λ at its limit, except for those that you give, as in `bounds.compute`. The bound is that
    of `theorem`, or else the tightest that covers the run.

    >>> result = run("quadratic", "rademacher", K=20_000, d=8)
    >>> result.verdict, round(result.mean_l1, 2)
    ('within', 0.16)
    """
    steps, count = int(read("K", K, COUNT)), int(read("replicas", replicas, COUNT))
    picked, method = pick(theorem, rule, CONVERGENCE)
    shape = {"d": d, "L": L, "gap": gap, "x1_max": x1_max}
    setup = _set_up(problem, noise, steps, gamma, noise_variance, _given(shape))
    own = _given({"lr": lr, "beta1": beta1, "beta2": beta2, "eps": eps, "epsilon": epsilon})
    own |= _given({"weight_decay": weight_decay})
    if eps is not None and epsilon is not None:
        raise InputError("eps", "is the square root of epsilon: give only one of the two")
    if method != rules.SGD:
        own = {name: x for name, x in setup.settings.items() if name != "epsilon" or eps is None} | own
    coverage = cover(setup.problem, setup.noise, method, picked, steps, gamma, own)

    seed, checkpoints = int(read("seed", seed, WHOLE)), min(_CHECKPOINTS, 2 + _MOST_RECORDS // count)
    job = Job(setup.problem, setup.noise, method, coverage.settings, steps, count, seed, dtype, checkpoints)
    threads = None if threads is None else int(read("threads", threads, COUNT))
    trace = simulate(job, backend, device, threads, progress)
    verdict, bound = coverage.verdict(trace), coverage.bound
    name, value = (bound.theorem.id, bound.value) if bound else (None, None)
    return RunResult(
        job, trace, backend, device, name, value, verdict.word, verdict.reason, verdict.replicas_needed
    )


def pick(
    theorem: str | None, rule: str | None, among: Sequence[Theorem]
) -> tuple[Theorem | None, rules.Rule | rules.Method]:
    """The theorem that is named, if any, and the rule: the one that is named, or else that theorem's."""
    picked = None if theorem is None else choose("theorem", theorem, {t.id: t for t in among})
    usual = picked.rules[0] if picked else rules.THEOREM
    method = usual if rule is None else choose("rule", rule, METHODS)
    if picked and method not in picked.rules:
        raise InputError("theorem", f"{picked.id} is about the rule {usual.name}, not {method.name}")
    return picked, method


def _set_up(
    problem: str | Problem,
    noise: str | Noise | None,
    K: int,
    gamma: Any,
    variance: Any,
    shape: dict[str, Any],
) -> Setup:
    law = noise if noise is None or isinstance(noise, Noise) else choose("noise", noise, NOISES)
    if variance is None:
        variance = law.variance if law else 1
    elif read("noise_variance", variance, NON_NEGATIVE) and law == NOISES["none"]:
        raise InputError("noise_variance", "must be 0 if the noise is none")
    if isinstance(problem, Problem):
        _check_agrees(problem, shape)
        return Setup(problem, replace(law or Setup.noise, variance=variance))
    build = choose("problem", problem, PROBLEMS)
    if build is PROBLEMS["toy"]:
        _check_agrees(toy.PROBLEM, shape)
        if law or variance != 1:
            raise InputError("noise" if law else "noise_variance", "the toy problem has a noise of its own")
        return build(compute(K=K), None)
    if "d" not in shape:
        raise InputError("d", "is needed to build the problem")
    d, x1 = int(read("d", shape["d"], COUNT)), shape.get("x1_max")
    check_memory("d", 64 * d)
    L, gap = (float(read(name, shape.get(name, 1))) for name in ("L", "gap"))
    variance = float(read("noise_variance", variance, NON_NEGATIVE))
    calculation = compute(K=K, d=d, L=L, gap=gap, noise_variance=variance, gamma=read("gamma", gamma))
    setup = build(calculation, None if x1 is None else float(read("x1_max", x1, NON_NEGATIVE)))
    return replace(setup, noise=replace(law or setup.noise, variance=variance))


def _check_agrees(problem: Problem, shape: Mapping[str, Any]) -> None:
    for name, value in shape.items():
        if float(read(name, value)) != getattr(problem, name):
            raise InputError(name, f"is {getattr(problem, name):g} in this problem: leave it out")


def _given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}
