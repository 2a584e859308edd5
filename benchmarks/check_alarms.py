"""Count the false alarms of `bounds check` on correct optimizers, over 20 seeds. It takes about 45 minutes.

Run it from the repository's root, as `python -m benchmarks.check_alarms`. To check other optimizers in place
of these, name them: `python -m benchmarks.check_alarms timm.optim:AdamWLegacy`.
"""

import sys
from functools import partial

import torch

from benchmarks.timing import table
from bounds.testing import check_optimizer
from bounds.testing.checking import label
from tests.testing.correct import CORRECT

SEEDS = range(20)
LIBRARIES = [*(partial(torch.optim.AdamW, foreach=on) for on in (False, True)), "optax:adamw"]


def row(factory):
    reports = [check_optimizer(factory, seed=seed, seconds=3600) for seed in SEEDS]
    alarms = [f"{fault.check} at seed {report.seed}" for report in reports for fault in report.faults]
    cases = sum(outcome.cases for report in reports for outcome in report.outcomes)
    return label(factory), len(reports), cases, ", ".join(alarms) or "none"


if __name__ == "__main__":
    table(["Optimizer", "Seeds", "Cases", "False alarms"], map(row, sys.argv[1:] or [*LIBRARIES, *CORRECT]))
