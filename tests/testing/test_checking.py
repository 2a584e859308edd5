import random

import jax
import numpy as np
import optax
import pytest
import torch

from bounds.errors import InputError
from bounds.testing import check_optimizer, drawing, parametrize_with_checks
from tests.testing.faulty import epsilon, options
from tests.testing.plain import Plain
from tests.testing.scripts import run_alone


def global_state():
    return (
        torch.get_default_dtype(),
        torch.get_num_threads(),
        torch.is_grad_enabled(),
        torch.get_rng_state().tolist(),
        np.random.get_state()[1].tolist(),
        np.geterr(),
        random.getstate(),
        jax.config.read("jax_enable_x64"),
    )


class Meddles(Plain):
    def step(self, closure=None):
        torch.set_num_threads(3)
        torch.rand(1), np.random.rand(), random.random()
        return super().step(closure)


def test_global_state_is_left_as_it_was():
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            before = global_state()
            assert check_optimizer(Meddles, checks="combinations closure", effort="quick", seed=71).ok
            assert check_optimizer(optax.adamw, checks="runs", dtypes="float64", effort="quick").ok
            assert global_state() == before
    finally:
        torch.set_default_dtype(torch.float32)


def test_a_seed_gives_the_same_report_and_another_seed_other_cases():
    first = check_optimizer(epsilon.UpdateClipped, checks="epsilon", seed=5)
    drawing.draw_cases.cache_clear()
    assert check_optimizer(epsilon.UpdateClipped, checks="epsilon", seed=5) == first
    space = drawing.Space(dtypes=("float32",))
    one, other = ([case.groups for case in drawing.draw_cases(space, 10, seed)] for seed in (5, 6))
    assert one != other


class Raises(Plain):
    def decay(self, x, s):
        return {}["decay"]


class GivesNan(Plain):
    def decay(self, x, s):
        x.fill_(torch.nan)


@pytest.mark.parametrize(("factory", "words"), [(Raises, "raises KeyError: 'decay'"), (GivesNan, "is nan")])
@pytest.mark.parametrize("expect", ["pytorch", "none"])
def test_a_broken_optimizer_gets_a_finding_and_reasoned_skips(factory, words, expect):
    report = check_optimizer(factory, expect=expect, effort="quick")
    assert words in report["runs"].finding.message
    assert all(outcome.detail for outcome in report.outcomes if outcome.status == "skipped")
    passed = {outcome.check for outcome in report.outcomes if outcome.status == "passed"}
    assert passed == ({"memory", "gradients-kept"} if factory is GivesNan else set())


def test_an_expected_failure_does_not_fail_and_a_stale_one_is_named():
    excuses = {"closure": "not written yet", "groups": "once broken"}
    report = check_optimizer(options.ClosureLast, checks=excuses, expected_failures=excuses)
    assert report.ok
    assert (report["closure"].status, report["closure"].detail) == ("expected fault", "not written yet")
    assert report["groups"].detail == "it was expected to fail (once broken), and did not"


def test_only_the_chosen_dtypes_are_used():
    seen = set()

    class Watches(Plain):
        def update(self, p, s, state):
            seen.add(p.dtype)
            super().update(p, s, state)

    report = check_optimizer(Watches, dtypes=[torch.bfloat16], checks="combinations float16 resume")
    assert (report.ok, seen, report["float16"].status) == (True, {torch.bfloat16}, "skipped")


def test_effort_and_time_decide_how_many_cases_are_drawn():
    quick, thorough, hurried = (
        check_optimizer(Plain, checks="groups", **keywords)["groups"]
        for keywords in ({"effort": "quick"}, {"effort": "thorough"}, {"effort": "quick", "seconds": 1e-9})
    )
    assert hurried.cases < quick.cases < thorough.cases
    assert "time budget" in hurried.detail


def test_a_code_path_that_is_switched_off_is_not_tried():
    def fused_crashes(params, fused=False, **settings):
        return Raises(params, **settings) if fused else Plain(params, **settings)

    assert not check_optimizer(fused_crashes, checks="code-paths").ok
    assert check_optimizer(fused_crashes, checks="code-paths", options={"fused": False}).ok


def test_a_built_optimizer_is_refused():
    with pytest.raises(InputError, match="not a built AdamW"):
        check_optimizer(torch.optim.AdamW([torch.ones(1)]))


def test_a_reproducer_carries_what_cannot_be_imported(tmp_path):
    excess = 1.01

    def update(m, v, eps):
        return excess * m / (np.sqrt(v) + eps)

    def step(x, g, state, lr, betas, eps, weight_decay):
        return x - lr * update(g, g * g, eps)

    (found,) = check_optimizer(step, checks="rule").faults
    assert f"AssertionError: observed {found.observed}" in run_alone(found.reproducer, tmp_path).stderr


def test_a_report_escapes_the_optimizers_words():
    class Rude(Plain):
        def step(self):
            raise KeyError("<script>\x1b[2J")

    report = check_optimizer(Rude, checks="runs")
    assert "&lt;script&gt;" in report._repr_html_()
    assert "<script>" in repr(report)
    assert "\x1b" not in repr(report) + report.faults[0].reproducer


@parametrize_with_checks([Plain, "torch.optim:AdamW"], checks=["decay", "closure"], effort="quick")
def test_the_checks_are_pytest_parameters(factory, check):
    check(factory)


@pytest.mark.parametrize(
    ("keywords", "ending", "words"),
    [
        ({}, AssertionError, "To reproduce it"),
        ({"expected_failures": lambda factory: {"closure": "known"}}, pytest.xfail.Exception, "known"),
        ({"checks": "steps", "expect": "none"}, pytest.skip.Exception, "no rule is expected"),
    ],
)
def test_a_parameter_ends_as_its_check_does(keywords, ending, words):
    mark = parametrize_with_checks([options.ClosureLast], **{"checks": "closure", **keywords})
    factory, check = mark.args[1][-1].values
    with pytest.raises(ending, match=words):
        check(factory)
