"""The rule is told from the weights alone. Each is written out here, apart from the checker's reference."""

from functools import partial

import numpy as np
import optax
import pytest
import torch

from bounds.errors import InputError
from bounds.testing import check_optimizer, conventions
from tests.testing.plain import Plain


def step(x, g, state, lr, betas, eps, weight_decay, *, form):
    k = state["k"] = state.get("k", 0) + 1
    m = state["m"] = betas[0] * state.get("m", 0) + (1 - betas[0]) * g
    v = state["v"] = betas[1] * state.get("v", 0) + (1 - betas[1]) * g * g
    return FORMS[form](x, m, v, 1 - betas[0] ** k, 1 - betas[1] ** k, lr, eps, 1 - lr * weight_decay)


FORMS = {
    "keras": lambda x, m, v, c1, c2, lr, eps, kept: kept * x - lr * c2**0.5 / c1 * m / (v**0.5 + eps),
    "transformers": lambda x, m, v, c1, c2, lr, eps, kept: (
        kept * (x - lr * c2**0.5 / c1 * m / (v**0.5 + eps))
    ),
    "mlx": lambda x, m, v, c1, c2, lr, eps, kept: kept * x - lr * m / (v**0.5 + eps),
    "theorem": lambda x, m, v, c1, c2, lr, eps, kept: kept * x - lr * m / (v + eps**2) ** 0.5,
    "eps-root": lambda x, m, v, c1, c2, lr, eps, kept: kept * x - lr * m / c1 / (v / c2 + eps) ** 0.5,
    "v-uncorrected": lambda x, m, v, c1, c2, lr, eps, kept: kept * x - lr * m / c1 / (v**0.5 + eps),
}
RULES = {
    **{form: partial(step, form=form) for form in FORMS},
    "l2": torch.optim.Adam,
    "amsgrad": partial(torch.optim.AdamW, amsgrad=True),
    "maximize": partial(torch.optim.AdamW, maximize=True),
    "nesterov-scheduled": partial(torch.optim.NAdam, decoupled_weight_decay=True),
    "nesterov": optax.nadamw,
    "no-decay+amsgrad-corrected": optax.amsgrad,
}


@pytest.mark.parametrize("name", RULES)
def test_another_rule_is_a_fault_that_names_what_accepts_it(name):
    report = check_optimizer(RULES[name], checks="rule")
    assert (report.ok, report.rule) == (False, name)
    assert f"--expect {name} accepts it" in report.faults[0].message
    accepted = check_optimizer(RULES[name], expect=name, checks="steps", effort="quick")
    assert [outcome.status for outcome in accepted.outcomes] == ["passed", "passed"]


@pytest.mark.parametrize(("name", "theorem"), [("theorem", "adamw"), ("mlx", "adamw-eps-outside")])
def test_a_rule_keeps_to_its_theorems(name, theorem):
    report = check_optimizer(RULES[name], expect=name, checks="theory")
    assert theorem in report.theorems
    assert "adamw-pytorch" not in report.theorems
    assert [outcome.status for outcome in report.outcomes] == ["passed"] * 3


def test_no_theorem_is_claimed_for_a_rule_that_has_none():
    report = check_optimizer(RULES["keras"], expect="keras", checks="theory")
    assert report.theorems == ()
    assert {(each.status, each.detail) for each in report.outcomes} == {
        ("skipped", "no theorem covers its rule")
    }


def test_clipping_by_the_updates_size_is_not_taken_for_pytorchs_rule():
    class Stable(Plain):
        def move(self, x, u, s):
            super().move(x, u / (s.ratio.square().mean().sqrt().clamp(min=1)), s)

        def average(self, m, v, g, s):
            super().average(m, v, g, s)
            s.ratio = g / self.denominator(v, self.corrections(s)[1], s)

    assert check_optimizer(Stable, expect="none", checks="runs").rule == "unknown"


def test_narrow_moments_pass_at_the_tolerance_that_is_suggested():
    def narrow(x, g, state, **settings):
        state |= {name: state[name].astype(np.float16).astype(np.float32) for name in "mv" if name in state}
        return step(x, g, state, **settings, form="mlx")

    check = partial(check_optimizer, narrow, expect="mlx", checks="rule")
    assert "--tolerance 0.001 allows it" in check().faults[0].cause
    assert check(tolerance=0.001).ok


def test_every_rules_name_reads_back():
    assert all(conventions.expected(rule.name) == rule for rule in conventions.without_decay())


@pytest.mark.parametrize("text", ["adam", "", "l2+no-decay"])
def test_an_unknown_rule_is_refused(text):
    with pytest.raises(InputError, match="expect"):
        conventions.expected(text)
