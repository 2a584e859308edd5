"""Live objects; and the limits, held against what torch really does."""

import pytest

import bounds
from bounds.auditing.configs import ADAM, ADAMW
from tests.auditing.helpers import CONFIGS, PROBLEM, TAME, kinds

torch = pytest.importorskip("torch")
schedulers = torch.optim.lr_scheduler


def weights(*values, dtype=torch.float64):
    return torch.nn.Parameter(torch.tensor(values, dtype=dtype))


@pytest.mark.parametrize(("kind", "table"), [(torch.optim.AdamW, ADAMW), (torch.optim.Adam, ADAM)])
def test_the_defaults_are_torchs(kind, table):
    assert bounds.audit(kind([weights(1)])).hyperparameters == bounds.audit(**table).hyperparameters


def test_each_group_is_audited_and_equal_groups_merge():
    frozen = weights(9, 9).requires_grad_(False)
    groups = [{"params": [weights(1, -2), frozen]}, {"params": [weights(3)], "betas": (0.5, 0.99)}]
    groups += [{"params": [weights(-2.5)]}, {"params": [], "lr": 5}]
    result = bounds.audit(torch.optim.AdamW(groups, betas=(0.9, 0.95), eps=1), K=10, L=1)
    assert [group.problem["x1_max"] for group in result.groups] == [2.5, 3]
    assert (result.problem["d"], kinds(result)) == (4, {"GROUPS"})
    assert result.max_update == result.groups[1].limits.max_update > result.limits.max_update
    assert all(group.hypotheses_hold for group in result.groups)
    assert (result.covered, result.bound) == (False, None)
    assert "group 2" in repr(result) and result.to_dict()["max_update"] == result.max_update


def test_under_a_scheduler_the_lr_is_the_peak():
    optimizer = torch.optim.AdamW([weights(1)], lr=0.1)
    schedulers.LambdaLR(optimizer, lambda k: k / 100)
    result = bounds.audit(optimizer)
    assert (optimizer.param_groups[0]["lr"], result.hyperparameters.lr, kinds(result)) == (
        0,
        0.1,
        {"SCHEDULE"},
    )
    for cycle_momentum in (False, True):
        optimizer = torch.optim.AdamW([weights(1)])
        schedulers.OneCycleLR(optimizer, max_lr=0.5, total_steps=10, cycle_momentum=cycle_momentum)
        result = bounds.audit(optimizer)
        assert (result.hyperparameters.lr, result.max_update is None) == (0.5, cycle_momentum)


def test_the_start_is_unknown_once_the_optimizer_has_stepped():
    x = weights(2)
    optimizer = torch.optim.AdamW([x], lr=torch.tensor(0.25), betas=(torch.tensor(0.5), torch.tensor(0.75)))
    assert bounds.audit(optimizer).problem["x1_max"] == 2
    x.grad = torch.ones_like(x)
    optimizer.step()
    result = bounds.audit(optimizer)
    assert "x1_max" not in result.problem and result.hyperparameters[:2] == (0.25, (0.5, 0.75))


def test_other_optimizers_are_refused_even_if_they_subclass_adamw():
    hybrid = bounds.optim.HybridOrthoAdamW([("attn.weight", torch.nn.Linear(2, 2).weight)])
    for optimizer in (hybrid, torch.optim.SGD([weights(1)])):
        with pytest.raises(bounds.InputError, match=type(optimizer).__name__):
            bounds.audit(optimizer)


def test_variants_of_torchs_own():
    def outside(kind, dtype=torch.float32, **options):
        return kinds(bounds.audit(kind([weights(1, dtype=dtype)], **options)))

    assert outside(torch.optim.Adam, weight_decay=0.1) == {"COUPLED"}
    assert outside(torch.optim.Adam) == set()
    assert outside(torch.optim.AdamW, amsgrad=True) == {"AMSGRAD"}
    assert outside(torch.optim.AdamW, torch.bfloat16) == {"ROUNDING"}


def climb(optimizer, x, K, scheduler=None, spike=False):
    """The largest weight and the longest step, under gradients that grow at the rate that attains R."""
    theta, beta = optimizer.param_groups[0]["betas"]
    largest = longest = 0
    for k in range(K):
        before = x.item()
        x.grad = torch.full_like(x, -((beta / theta) ** k) * (1e3 if spike and k == 5 else 1))
        optimizer.step()
        if scheduler:
            scheduler.step()
        largest, longest = max(largest, abs(x.item())), max(longest, abs(x.item() - before))
    return largest, longest


@pytest.mark.parametrize("start", [0.5, 50.0])
@pytest.mark.parametrize("case", ["plain", "no decay", "amsgrad", "schedule", "l2"])
def test_torch_stays_within_the_limits_and_comes_near_them(case, start):
    x, K = weights(start), 300
    kind = torch.optim.Adam if case == "l2" else torch.optim.AdamW
    decay = 0 if case == "no decay" else 0.5
    optimizer = kind([x], lr=0.05, betas=(0.5, 0.9), weight_decay=decay, amsgrad=case == "amsgrad")
    scheduler = (
        schedulers.LambdaLR(optimizer, lambda k: min(k / 20, 1, (K - k) / 50)) if case == "schedule" else None
    )
    limits = bounds.audit(optimizer, K=K).limits
    largest, longest = climb(optimizer, x, K, scheduler, spike=case == "amsgrad")
    assert 0.9 * limits.max_weight < largest <= limits.max_weight
    assert limits.basis == ("tested" if case in ("amsgrad", "schedule") else "proved")
    if case in ("no decay", "l2"):
        assert longest == pytest.approx(limits.max_step, rel=1e-9)


def test_a_measurement_makes_the_answer_an_estimate():
    torch.manual_seed(0)
    model = torch.nn.Linear(3, 1)
    batches = [torch.randn(8, 3) for _ in range(4)]
    measured = bounds.measure(model, lambda model, batch: model(batch).square().mean(), batches)
    optimizer = torch.optim.AdamW(model.parameters(), eps=1)
    result = bounds.audit(optimizer, measured, K=1000, gap=2)
    assert (result.estimated, result.bound.basis) == (("L", "noise_variance"), "estimated")
    assert (float(result.problem["L"]), result.problem["gap"]) == (measured.L, 2)
    assert "rests on estimates" in repr(result)


def test_the_recipe_runs_as_pasted_and_is_covered():
    model = torch.nn.Linear(4, 4)
    problem = PROBLEM | {"d": 20}
    recipe = bounds.audit(torch.optim.AdamW(model.parameters()), **problem).recipe
    again = bounds.audit(eval(recipe.code), **problem)
    assert again.hyperparameters.weight_decay > 0 and again.bound == recipe.bound


def test_training_arguments_live_and_saved_have_the_same_defaults_as_a_bare_file(tmp_path):
    transformers = pytest.importorskip("transformers")
    arguments = transformers.TrainingArguments(tmp_path)
    (tmp_path / "args.json").write_text(arguments.to_json_string())
    for source in (arguments, tmp_path / "args.json", {"num_train_epochs": 3}):
        result = bounds.audit(source)
        assert result.hyperparameters == bounds.audit(arguments).hyperparameters
        assert (kinds(result), "K" in result.problem) == ({"SCHEDULE", "CLIPPING"}, False)
    assert bounds.audit(arguments, CONFIGS / "deepspeed_auto.json").hyperparameters.lr == 5e-5
    assert bounds.audit(transformers.TrainingArguments(tmp_path, **TAME), **PROBLEM).bound
