"""The numbers in a case: starting weights, and gradients with a story in each column."""

from typing import Any, Literal

import numpy as np

from bounds.testing.cases import Group, Tensor

Texture = Literal["calm", "varied", "wide", "near eps", "huge", "zero", "pausing", "negative", "phases"]

COLUMNS = 61  # a prime, so that no wrong stride or block size lands on an equal value
MATRIX, VECTOR, LARGE = (7, 9), (COLUMNS,), (128, 128)


def tensor(
    rng: np.random.Generator,
    steps: int,
    settings: Group,
    shape: tuple[int, ...] = MATRIX,
    texture: Texture = "varied",
    dtype: str = "float32",
    **fields: Any,
) -> Tensor:
    """A parameter whose numbers suit its `settings` and `dtype`."""
    start = _signed(rng, (COLUMNS,))
    if texture != "calm":
        # A small weight shows an error in the update, and a large one shows an error in the decay.
        start *= rng.choice([0, 0, settings.lr, 1, 1, 1000 if texture == "wide" else 30], COLUMNS)
    gradients = _gradients(rng, steps, texture, settings.eps or 1e-8, narrow=dtype == "float16")
    if texture == "phases":
        start *= gradients[0] != 0
    return Tensor(start, gradients, shape, dtype, **fields)


def _gradients(rng: np.random.Generator, steps: int, texture: Texture, eps: float, narrow: bool) -> Any:
    g = _signed(rng, (steps, COLUMNS))
    if texture == "calm":
        return g
    if texture == "phases":
        return _phases(rng, steps)
    k, turn = np.arange(steps)[:, None], rng.integers(0, max(steps, 1), COLUMNS)
    stories = [
        g,
        abs(g),
        g[:1] + 0 * g,
        g * (rng.random(g.shape) < 0.5),
        g * (k >= turn),
        g * (k <= turn),
        g * 0.3 ** np.minimum(k, 5),
        0 * g,
    ]
    g = np.choose(rng.permutation(COLUMNS) % len(stories), stories) + 0.0
    most = 2 if narrow else 12
    if texture == "wide":
        least = -4 if narrow else np.log10(eps) - 4
        scales = 10 ** rng.uniform(least, most, (2, COLUMNS))
        return g * np.where((k >= turn) & (rng.random(COLUMNS) < 0.5), *scales)
    if texture == "near eps" and not narrow:
        return g * eps * 10 ** rng.uniform(-1, 1, COLUMNS)
    if texture == "huge":
        return g * 10 ** (most / 2)
    if texture in ("zero", "pausing"):
        return g * ((k % 2 == rng.integers(2)) & (texture == "pausing")) + 0.0
    return 4 * (0.0 - abs(g) if texture == "negative" else g)


def _phases(rng: np.random.Generator, steps: int) -> Any:
    """For long runs: gradients that hold for a while, and columns that are zero until a late step.

    The moments of such a column are exact when it wakes. So even in half precision, where the errors of a
    long run swamp everything else, its first move shows the step count.
    """
    edges = np.unique([0, 1, 2, *(steps * np.array([0.02, 0.1, 0.3, 0.5, 0.7, 0.9])).astype(int), steps - 2])
    levels = 4 * _signed(rng, (len(edges), COLUMNS))
    wakes = np.where(np.arange(COLUMNS) % 2, np.arange(COLUMNS) // 2 % len(edges), 0)
    levels *= (np.arange(len(edges))[:, None] >= wakes) & (rng.random(levels.shape) < 0.85)
    return levels[np.searchsorted(edges, np.arange(steps), "right") - 1] + 0.0


def _signed(rng: np.random.Generator, shape: tuple[int, ...]) -> Any:
    return rng.choice([-1.0, 1.0], shape) * rng.uniform(0.2, 2, shape)
