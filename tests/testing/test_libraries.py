"""Known faults and limits of real libraries. One that the tests do not install has a stand-in."""

import optax
import pytest
import torch

from bounds.testing import check_optimizer
from tests.testing.faulty import counter, precision
from tests.testing.scripts import fails, run_alone


def finding(factory, check, **keywords):
    return check_optimizer(factory, checks=check, **keywords)[check].finding


@pytest.mark.parametrize("check", ["layout", "gradient-layout", "memory"])
def test_torchs_fused_kernel_ignores_strides(check):
    found = finding("torch.optim:AdamW", check, options={"fused": True})
    assert found.severity == "fault"
    assert isinstance(fails(found.reproducer), AssertionError)
    assert fails(found.reproducer.replace("fused=True", "fused=False")) is None


def test_torchs_fused_sgd_crashes_on_a_late_gradient_which_is_a_note_unless_it_is_chosen():
    for options, severity in [({}, "note"), ({"fused": True}, "fault")]:
        found = finding(torch.optim.SGD, "runs", expect="none", options={"momentum": 0.9, **options})
        assert (found.severity, type(fails(found.reproducer))) == (severity, TypeError)


def test_torchs_adam_has_an_l2_penalty():
    found = finding(torch.optim.Adam, "rule")
    assert (found.severity, found.observed, found.expected) == (
        "fault",
        pytest.approx(0.9),
        pytest.approx(0.81),
    )
    assert "--expect l2 accepts it" in found.message


@pytest.mark.parametrize("check", ["float16-epsilon", "bfloat16-decay", "bfloat16-moments", "shared-state"])
def test_torchs_limits_are_notes(check, device):
    found = finding(torch.optim.AdamW, check, device=device)
    assert found.severity == "note"
    assert isinstance(fails(found.reproducer), AssertionError)


def test_a_clear_refusal_is_a_skip_with_its_message():
    report = check_optimizer(torch.optim.AdamW, options={"capturable": True}, checks="runs")
    assert report.ok
    assert report["runs"].status == "skipped"
    assert "capturable" in report["runs"].detail


def test_optaxs_injected_settings_are_rounded(tmp_path):
    def injected(learning_rate, b1, b2, eps, weight_decay):
        return optax.inject_hyperparams(optax.adamw)(learning_rate, b1, b2, eps, weight_decay=weight_decay)

    found = finding(injected, "bfloat16")
    assert (found.severity, str(found.observed), found.expected) == ("fault", "nan", pytest.approx(0.9))
    assert "rounds beta2 to bfloat16" in found.cause
    assert "AssertionError: observed nan, expected 0.9" in run_alone(found.reproducer, tmp_path).stderr


def test_torchaos_counter_stops_at_256():
    found = finding(counter.CounterInDefaultDtype, "default-dtype")
    assert "After step 257" in found.message
    assert "counter is probably held in bfloat16" in found.cause


def test_kerass_beta2_rounds_to_one():
    assert "rounds beta2 to bfloat16" in finding(precision.Beta2InParameterDtype, "bfloat16").cause
