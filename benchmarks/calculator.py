"""The calculator beside `import sympy`, and beside the same formulas typed in NumPy."""

import sys
from pathlib import Path

import numpy as np
from timing import duration, process, side_by_side, table

import bounds

BOUNDS = Path(sys.executable).with_name("bounds")
OPTIONS = "-K 73k -d 350M -L 4.2 --gap 6.5 --noise-variance 0.31"
PROBLEM = {"K": 73_000, "d": 350e6, "L": 4.2, "gap": 6.5, "noise_variance": 0.31}
PUBLISHED = ("adamw", "sgd", "sgd-lower", "deterministic-lower")


def ours(ids, **changes):
    result = bounds.compute(**PROBLEM | changes)
    return *result.parameters, *(result.bounds[name].value for name in ids)


def typed_in_numpy(K, d, L, gap, noise_variance):
    scale = L * gap / K
    hat = np.maximum(noise_variance, scale)
    alpha = np.sqrt(scale / hat)
    t2 = np.sqrt(d * scale)
    rate = t2 / (16 * 2**0.5) + (d * d * noise_variance * scale / 2) ** 0.25 / 8
    return (
        alpha,
        1 - alpha,
        np.sqrt(1 - alpha),
        np.sqrt(gap / (4 * K * d * L)),
        hat / d,
        np.sqrt(d / 72) / K**0.75 * (L**3 / (hat * gap)) ** 0.25,
        np.sqrt(K * gap / (d * L)),
        8 * np.sqrt(d) * (hat * scale) ** 0.25 + 30 * t2,
        np.sqrt(d * (2 * scale + 2 * np.sqrt(2 * noise_variance * scale))),
        np.minimum(rate, np.sqrt(d * L * gap) / 4),
        t2,
    )


def processes():
    lines = [f"compute {OPTIONS}", f"compute {OPTIONS} --json", "compute -K 73k -d 350M -L 4.2"]
    lines += ["solve --target 900 " + OPTIONS.removeprefix("-K 73k ")]
    jobs = [process(BOUNDS, *line.split()) for line in lines]
    peer, *times = side_by_side(process(sys.executable, "-c", "import sympy"), *jobs, repeats=11)
    for label, time in zip(("compute", "compute --json", "compute, symbolic", "solve"), times, strict=True):
        yield f"`bounds {label}`", duration(time), f"`import sympy`: {duration(peer)}", f"{time / peer:.2f}"


def calls():
    every = bounds.compute().bounds
    jobs = {
        "the settings and the four published bounds": lambda: ours(PUBLISHED),
        "every bound that needs no tuning": lambda: ours(
            [n for n, b in every.items() if not b.theorem.witnesses]
        ),
        f"all {len(every)} theorems, tuned and confirmed": lambda: ours(every),
    }
    for label, time in zip(jobs, side_by_side(*jobs.values(), repeats=200), strict=True):
        yield f"Scalar call: {label}", duration(time), "", ""


def sweeps():
    random = np.random.default_rng(0)
    steps = np.round(np.geomspace(1, 1e9, 10**6))
    every = {name: np.ceil(value * random.uniform(1, 9, 10**6)) for name, value in PROBLEM.items()}
    for label, changes in {"K": {"K": steps}, "all five inputs": every}.items():
        for mine, theirs in zip(ours(PUBLISHED, **changes), typed_in_numpy(**PROBLEM | changes), strict=True):
            np.testing.assert_allclose(mine, theirs, rtol=1e-7)
        time, peer = side_by_side(
            lambda changes=changes: ours(PUBLISHED, **changes),
            lambda changes=changes: typed_in_numpy(**PROBLEM | changes),
            repeats=15,
        )
        yield (
            f"A million points, over {label}",
            duration(time),
            f"NumPy: {duration(peer)}",
            f"{time / peer:.2f}",
        )
    [time] = side_by_side(lambda: ours(["adamw-general"], K=steps), repeats=1)
    yield "A million points of `adamw-general`, each tuned", duration(time), "", ""


if __name__ == "__main__":
    table(("Job", "Time", "Peer", "Time / peer"), [*processes(), *calls(), *sweeps()])
