"""No false alarm, on a seed for each. benchmarks/check_alarms.py tries twenty."""

from functools import partial

import optax
import pytest
import torch

from bounds.testing import check_optimizer
from tests.testing import correct


@pytest.mark.parametrize("factory", correct.CORRECT)
def test_a_correct_optimizer_raises_no_alarm(factory):
    report = check_optimizer(factory, effort="quick", seed=correct.CORRECT.index(factory))
    assert (report.faults, report.rule, report["steps"].status) == ((), "pytorch", "passed")


@pytest.mark.parametrize("foreach", [False, True])
def test_torch_raises_no_alarm_and_skips_nothing(foreach, device):
    report = check_optimizer(partial(torch.optim.AdamW, foreach=foreach), device=device)
    assert report.faults == ()
    assert {outcome.status for outcome in report.outcomes} == {"passed", "note"}
    assert "adamw-pytorch" in report.theorems


def test_optax_raises_no_alarm():
    report = check_optimizer(optax.adamw, effort="quick")
    assert (report.faults, report.framework, report.rule) == ((), "optax", "pytorch")
    assert {report[name].status for name in ("long-run", "schedules", "resume", "convergence")} == {"passed"}


@pytest.mark.parametrize("name", ["SGD", "RMSprop", "RAdam", "Adafactor", "Muon"])
def test_any_optimizer_gets_the_checks_that_need_no_reference(name):
    report = check_optimizer(getattr(torch.optim, name), expect="none", effort="quick")
    assert (report.faults, report.rule, report.theorems) == ((), "unknown", ())
    assert {report[check].status for check in ("resume", "groups", "layout", "memory")} == {"passed"}
    assert report["convergence"].detail == "no theorem covers its rule"


@pytest.mark.parametrize(
    ("factory", "check", "status"),
    [
        (correct.ThroughFloat32, "float64", "note"),
        (correct.Double, "float64", "passed"),
        (correct.CorrectedMoments, "changing-betas", "note"),
        (correct.OverwritesGradients, "gradients-kept", "note"),
        (correct.OtherNames, "complex", "note"),
        (correct.MasterWeights, "bfloat16-decay", "passed"),
        (correct.Wide, "bfloat16-moments", "passed"),
        (correct.Wide, "float16-epsilon", "passed"),
        (correct.Fussy, "bfloat16", "skipped"),
        (correct.InNumpy, "bfloat16", "skipped"),
        (correct.Bare, "groups", "skipped"),
    ],
)
def test_notes_and_skips_go_only_to_those_that_earn_them(factory, check, status):
    assert check_optimizer(factory, checks=check, effort="quick")[check].status == status
