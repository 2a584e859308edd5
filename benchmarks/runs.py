"""`bounds.run` beside a jitted JAX scan and a fused torch loop, its scaling, and its start-up."""

import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from peers import fused_torch, jax_scan
from timing import duration, once, process, side_by_side, table

import bounds

BOUNDS = Path(sys.executable).with_name("bounds")
SEEDS = [f"--seed={seed}" for seed in range(100)]
AGAINST_JAX = [  # problem, noise, d, replicas, K, dtype
    ("quadratic", "rademacher", 8, 64, 400_000, "float64"),
    ("quadratic", "rademacher", 8, 64, 400_000, "float32"),
    ("quadratic", "none", 30, 100, 60_000, "float64"),
    ("quadratic", "gaussian", 1, 5000, 20_000, "float64"),
    ("ill-conditioned", "unequal", 10**7, 1, 20, "float64"),
    ("ill-conditioned", "spikes", 10**5, 4, 500, "float64"),
    ("non-convex", "heavy-tailed", 100, 40, 50_000, "float64"),
    ("ramp", "spikes", 300, 16, 50_000, "float64"),
    ("ramp", "rademacher", 1, 1, 4_000_000, "float64"),
]
AGAINST_TORCH = [(1, 1, 200_000), (8, 64, 200_000), (100, 100, 50_000), (10**7, 1, 60), (100, 100, 3000)]


def work(d, replicas, K):
    return f"d = {d:g}, {replicas} × {K:g} steps".replace("e+0", "e")


def against_jax():
    for problem, noise, d, replicas, K, dtype in AGAINST_JAX:
        ours = partial(bounds.run, problem, noise, K=K, d=d, replicas=replicas, dtype=dtype)
        result = ours()
        peers = [jax_scan(result.job, threads) for threads in (1, os.cpu_count())]
        np.testing.assert_allclose(peers[1]().mean(), result.mean_l1, rtol=0.01)
        time, *others = side_by_side(ours, *peers, repeats=3)
        job = f"`{problem}`, `{noise}`, {work(d, replicas, K)}" + ", float32" * (dtype == "float32")
        yield (
            job,
            duration(time),
            f"{K * d * replicas / time / 1e9:.2g}",
            *(f"{t / time:.1f}×" for t in others),
        )


def against_torch():
    for d, replicas, K in AGAINST_TORCH:
        run = partial(bounds.run, "quadratic", "rademacher", K=K, d=d, replicas=replicas, rule="pytorch")
        jobs = (run, partial(run, backend="torch"), fused_torch(run().job))
        np.testing.assert_allclose(jobs[2]().mean(), run().mean_l1, rtol=0.2 if d == 1 else 0.01)
        numba, torch, fused = side_by_side(*jobs, repeats=1)
        yield work(d, replicas, K), duration(fused), f"{fused / numba:.0f}×", f"{torch / fused:.2f}"


def scaling():
    for problem in ("quadratic", "rotated"):
        for name, small in {"K": 20_000, "d": 10**6, "replicas": 1000}.items():
            sizes = {"K": 100, "d": 1000, "replicas": 1 if name == "d" else 8} | {name: small}
            jobs = (partial(bounds.run, problem, **sizes | {name: factor * small}) for factor in (1, 10))
            before, after = side_by_side(*jobs, repeats=3)
            yield f"`{problem}`, {name} from {small:g}", duration(before), f"{after / before:.1f}×"


def processes():
    command = (BOUNDS, "run", "-K", "20000", "-d", "8")
    sweep = (BOUNDS, "sweep", *command[2:], *SEEDS)
    with TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        yield "The first `bounds run -K 20000 -d 8`, which compiles", duration(once(process(*command)))
        later, torch = side_by_side(process(*command), process(*command, "--backend", "torch"), repeats=3)
        yield "Each later one", duration(later)
        yield "The same with `--backend torch`", duration(torch)
        yield "`bounds sweep` of 100 such runs", duration(once(process(*sweep)))
        yield "`bounds search`", duration(once(process(BOUNDS, "search")))


if __name__ == "__main__":
    table(
        ("Job", "Time", "10⁹ updates a second", "Faster than one scan", "Than a scan a core"), against_jax()
    )
    table(("Job", "Fused loop", "Numba is faster by", "torch backend / fused"), against_torch())
    table(("Ten times the work", "Time before", "Time grows by"), scaling())
    table(("Process", "Time"), processes())
