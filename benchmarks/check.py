"""A default `bounds check`, with and without faults to shrink. No other tool does this job."""

from functools import partial
from itertools import count

import torch
from timing import duration, side_by_side, table

from bounds.testing import check_optimizer


class CountsInFloat16(torch.optim.AdamW):
    """Its fault takes 2049 steps to show, so it is among the slowest to shrink."""

    def step(self, closure=None):
        for state in self.state.values():
            state["step"] = state["step"].half()
        return super().step(closure)


ROWS = [
    ("torch.optim.AdamW", torch.optim.AdamW, True, "10 s"),
    ("the same with fused=True: faults of layout", partial(torch.optim.AdamW, fused=True), False, "30 s"),
    ("the same with a float16 step counter", CountsInFloat16, False, "30 s"),
]


def job(factory, ok, seeds):
    """Each run has a new seed, since the cases drawn for a seed are kept."""
    assert check_optimizer(factory, seed=next(seeds)).ok == ok


seeds = count()
times = side_by_side(*(partial(job, factory, ok, seeds) for _, factory, ok, _ in ROWS), repeats=1)
table(
    ["Optimizer", "A default check, imports aside", "Target"],
    [(name, duration(time), target) for (name, *_, target), time in zip(ROWS, times, strict=True)],
)
