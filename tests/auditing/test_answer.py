"""The limits, the hypotheses, the bound, the remedies and the recipe."""

import math
import random

import pytest

import bounds
from tests.auditing.helpers import PROBLEM, TAME, by_name

SETTINGS = {"lr": 1e-5, "beta1": 0.9, "beta2": 0.999, "eps": 0.01, "weight_decay": 0}


@pytest.mark.parametrize(
    ("betas", "R"), [((0.9, 0.999), 7.27029), ((0.9, 0.99), 2.34521), ((0.9, 0.95), 1.16496), ((0, 0), 1)]
)
def test_the_largest_update(betas, R):
    assert bounds.audit(betas=betas).max_update == pytest.approx(R, abs=1e-5)


@pytest.mark.parametrize("change", [{"betas": (0.9, 0.8)}, {"betas": (0.9, 0.81)}, {"eps": 0}])
def test_no_limit_is_shown_where_update_size_does_not_apply(change):
    result = bounds.audit(**change, **PROBLEM, x1_max=1)
    assert (result.max_update, result.limits.max_weight, result.covered) == (None, None, False)
    assert "Nothing is proved" in repr(result)


def test_the_largest_weight():
    def limits(**changes):
        arguments = {"lr": 0.01, "betas": (0, 0), "weight_decay": 0.5, "K": 100, "x1_max": 1}
        return bounds.audit(**arguments | changes).limits

    assert limits().max_weight == pytest.approx(2 - 0.995**100)
    assert (limits().ceiling, limits(x1_max=7).max_weight) == (2, 7)
    assert (limits(weight_decay=0).max_weight, limits(weight_decay=0).ceiling) == (2, None)
    assert (limits(x1_max=None).max_weight, limits(x1_max=None).max_growth) == (None, 1)
    assert (limits(weight_decay=900, K=1e9).max_weight, limits(weight_decay=300).max_step) == (None, 0.01)


def test_the_limits_hold_for_the_old_adamw_of_transformers():
    """It adds eps before it corrects the bias, and decays after the step."""
    config = TAME | {"optim": "adamw_hf", "learning_rate": 0.05, "adam_beta1": 0.5, "adam_beta2": 0.9}
    limit = bounds.audit(config, weight_decay=0.5, K=200, x1_max=0).limits.max_decayed_weight
    x = m = v = 0
    for k in range(1, 201):
        m, v = 0.5 * m + 0.5 * 1.8**k, 0.9 * v + 0.1 * 1.8 ** (2 * k)
        x = (1 - 0.05 * 0.5) * (x + 0.05 * math.sqrt(1 - 0.9**k) / (1 - 0.5**k) * m / (math.sqrt(v) + 0.01))
    assert 0.9 * limit < x <= limit


def test_weights_that_are_exempt_from_decay_only_have_the_drift():
    config = TAME | {"learning_rate": 0.01, "adam_beta1": 0, "adam_beta2": 0, "weight_decay": 0.5}
    limits = bounds.audit(config, K=100, x1_max=1).limits
    assert (limits.max_weight, limits.max_decayed_weight) == (2, pytest.approx(2 - 0.995**100))


@pytest.mark.parametrize(
    ("change", "covered", "has_R", "has_weight"),
    [
        ({}, True, True, True),
        ({"use_peft": True}, True, True, True),
        ({"deepspeed": "elsewhere.json"}, None, True, True),
        ({"max_grad_norm": 1}, False, True, True),
        ({"lr_scheduler_type": "cosine"}, False, True, True),
        ({"weight_decay": 1e-3}, False, True, True),
        ({"embedding_lr": 1}, False, True, False),
        ({"optim": "adamw_8bit"}, False, False, False),
    ],
)
def test_a_departure_takes_away_exactly_what_it_voids(change, covered, has_R, has_weight):
    result = bounds.audit(TAME | change, **PROBLEM, x1_max=1)
    assert result.groups[0].hypotheses_hold
    assert (result.covered, result.bound is not None) == (covered, covered is True)
    assert (result.max_update is not None, result.limits.max_weight is not None) == (has_R, has_weight)


def test_the_bound_is_the_calculators():
    bound = bounds.audit(**SETTINGS, **PROBLEM).bound
    assert bound.value == bounds.compute(**SETTINGS, **PROBLEM).bounds["adamw-pytorch-general"].value
    assert (bound.theorem, bound.basis, bound.vacuous) == ("adamw-pytorch-general", "proved", False)
    assert bounds.audit(**SETTINGS, **PROBLEM | {"K": 100}).bound.vacuous


def test_each_hypothesis_needs_only_its_own_inputs():
    def judge(**inputs):
        result = bounds.audit(**SETTINGS | inputs)
        return result.covered, result.wants

    assert judge() == (None, ("L",))
    assert judge(L=99.9) == (True, ("K", "d", "gap", "noise_variance"))
    assert judge(L=100) == (False, ())  # 0.1 + 0.9·0.1²/0.1² = 1
    assert judge(L=1, weight_decay=0.1) == (None, ("K", "x1_max"))
    assert judge(weight_decay=0.1, x1_max=10) == (False, ())
    assert judge(weight_decay=0.1, K=1e6) == (False, ())


def test_the_factor_is_how_far_the_setting_has_to_move():
    result = bounds.audit(lr=3e-4, L=10, K=1000, x1_max=200)
    found = by_name(result.hypotheses)
    assert found["step condition"].factor == pytest.approx(3e6)
    assert found["decay condition"].factor == pytest.approx(0.01 * (200 + 999 * 3e-4 * 7.27029))
    assert result.groups[0].max_L == pytest.approx(10 / 3e6)


def test_two_conditions_can_hold_apart_and_fail_together():
    result = bounds.audit(**SETTINGS | {"weight_decay": 0.8}, L=80, K=1, x1_max=1)
    assert [one.name for one in result.hypotheses if not one.holds] == ["step and decay together"]
    assert result.covered is False


def test_the_published_hypotheses():
    found = by_name(bounds.audit(lr=3e-4, weight_decay=10, **PROBLEM).groups[0].published_hypotheses)
    assert found["beta floor"].holds
    assert found["beta ceiling"].factor == pytest.approx((1 - math.sqrt(0.9)) / 0.001)
    assert found["decay limit"].factor == pytest.approx(10 / 3.932685)
    assert found["prescribed lr"].limit == pytest.approx(1.796053e-7)
    assert (found["start limit"].holds, found["start limit"].wants) == (None, ("x1_max",))
    exact = {"K": 4, "d": 1, "L": 1, "gap": 1, "noise_variance": 1, "x1_max": 0}
    group = bounds.audit(lr=0.25, betas=(0.5, 0.5), eps=1, weight_decay=0, **exact).groups[0]
    assert all(one.holds for one in group.published_hypotheses)


def near_the_edge(seed):
    draw = random.Random(seed)
    settings = {
        "lr": 10 ** draw.uniform(-4, -2.5),
        "beta1": draw.choice([0, 0.5, 0.9, 0.99]),
        "beta2": draw.choice([0, 0.7, 0.95, 0.999]),
        "eps": 0.01,
        "weight_decay": draw.choice([0, 0.05, 0.2, 0.5]),
    }
    return settings, {"K": 1000, "L": 1, "x1_max": 0.5}


@pytest.mark.parametrize("seed", range(30))
def test_a_remedy_is_covered_and_no_nearer_value_is(seed):
    settings, problem = near_the_edge(seed)
    result = bounds.audit(**settings, **problem)
    assert result.covered == all(one.holds for one in result.hypotheses) == (not result.remedies)
    for remedy in result.remedies:
        name, now = remedy.setting, settings[remedy.setting]

        def covered(value, name=name):
            return bounds.audit(**settings | {name: value}, **problem).covered

        if remedy.value is None:
            betas = [0, *(1 - 0.8**n for n in range(1, 40))]
            assert not any(map(covered, betas if "beta" in name else [10.0**n for n in range(-20, 9, 2)]))
        else:
            assert covered(remedy.value)
            rung = 0.021 * (1 - remedy.value if "beta" in name else remedy.value)
            assert abs(now - remedy.value) < rung or not covered(
                remedy.value + math.copysign(rung, now - remedy.value)
            )


def test_a_remedy_says_what_it_still_depends_on():
    lr, *_, decay = bounds.audit(lr=1e-3, betas=(0, 0), weight_decay=1, K=2001).remedies
    assert (lr.value, lr.wants, decay.value) == (4.99e-4, ("L", "x1_max"), 0.499)


@pytest.mark.parametrize("seed", range(30))
def test_the_recipe_is_covered_when_audited_in_turn(seed):
    draw = random.Random(seed)
    problem = {name: 10 ** draw.uniform(-4, 4) for name in ("L", "gap")}
    problem |= {"K": 10 ** draw.randrange(13), "d": 10 ** draw.randrange(12), "gamma": draw.choice([1, 0.1])}
    problem |= {"noise_variance": draw.choice([0, 1e-3, 1, 1e4]), "x1_max": draw.choice([None, 0, 0.01, 1e3])}
    recipe = bounds.audit(lr=1, **problem).recipe
    again = bounds.audit(**recipe.hyperparameters._asdict(), **problem)
    assert again.covered and again.bound == recipe.bound


def test_the_recipe_is_the_posters_and_decays_only_from_a_small_start():
    lr, betas, eps, decay = bounds.audit(lr=1, **PROBLEM, x1_max=0.01).recipe.hyperparameters
    assert (lr, betas, eps, decay) == (1.796053e-7, (0.6407894, 0.8004932), 1e-5, 3.932685)
    assert bounds.audit(lr=1, **PROBLEM, x1_max=0.02).recipe.hyperparameters.weight_decay == 0


def test_no_recipe_is_given_that_floats_cannot_hold():
    result = bounds.audit(lr=1, **PROBLEM | {"K": 1e40})
    assert result.recipe is None and "Floats cannot hold" in repr(result)
