import copy
import io

import pytest
import torch
from torch import nn

from bounds import InputError
from bounds.optim import HybridOrthoAdamW

SHAPES = {
    "attn_q": (6, 6),
    "attn_k": (4, 6),
    "attn_small": (3, 6),
    "attn_bias": (6,),
    "mlp": (6, 6),
    "embed": (9, 6),
}
RATES = dict(zip(SHAPES, [3e-4] * 4 + [2e-4, 1e-4], strict=True))
CUDA = pytest.param(
    "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
)


def model(device="cpu"):
    torch.manual_seed(0)
    return nn.ParameterDict({name: torch.randn(shape).double() for name, shape in SHAPES.items()}).to(device)


def backward(weights, k):
    weights.zero_grad()
    loss = sum((k * W).sin().sum() for W in weights.values())
    loss.backward()
    return loss


def advance(weights, optimizer, steps):
    for k in steps:
        backward(weights, k)
        optimizer.step()


@pytest.mark.parametrize("device", ["cpu", CUDA])
@pytest.mark.parametrize("options", [{}, {"foreach": True}, {"fused": True}, {"project": False}], ids=str)
def test_it_is_adamw_on_the_projected_gradient(options, device):
    ours, theirs = model(device), model(device)
    advance(ours, HybridOrthoAdamW(ours.named_parameters(), threshold=4, warmup=5, **options), range(1, 9))
    reference = torch.optim.AdamW([{"params": theirs[name]} for name in SHAPES], weight_decay=0.1)
    for k in range(1, 9):
        backward(theirs, k)
        for group, name in zip(reference.param_groups, SHAPES, strict=True):
            group["lr"] = RATES[name] * min(1, k / 5) ** 2
            if name in ("attn_q", "attn_k") and options.get("project", True):
                W, G = theirs[name].detach(), theirs[name].grad
                G -= 0.5 * W @ (W.T @ G + G.T @ W)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=1e-13)


def test_the_defaults_are_the_sources():
    sides = {"attn_a": (128, 128), "attn_b": (127, 200), "mlp": (128, 128), "norm": (4,)}
    optimizer = HybridOrthoAdamW([(name, nn.Parameter(torch.zeros(shape))) for name, shape in sides.items()])
    assert [(g["lr"], g["warmup"], g["weight_decay"]) for g in optimizer.param_groups] == [
        (lr, 100, 0.1) for lr in (3e-4, 2e-4, 1e-4)
    ]
    assert [W.shape for W in optimizer.projected()] == [(128, 128)]


@pytest.mark.parametrize("how", ["state_dict", "deepcopy"])
def test_it_resumes_in_the_middle_of_the_warm_up(how):
    weights = model()
    optimizer = HybridOrthoAdamW(weights.named_parameters(), threshold=4, warmup=6)
    advance(weights, optimizer, [1, 2, 3])
    later, resumed = copy.deepcopy((weights, optimizer))
    if how == "state_dict":
        torch.save(optimizer.state_dict(), file := io.BytesIO())
        resumed = HybridOrthoAdamW(later.named_parameters())
        resumed.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    advance(weights, optimizer, range(4, 9))
    advance(later, resumed, range(4, 9))
    torch.testing.assert_close(later.state_dict(), weights.state_dict(), rtol=0, atol=0)


def test_closures_hooks_gradients_and_schedulers():
    weights, calls = model(), []
    torch.optim.AdamW(weights.parameters())  # this wraps the parent's step in hooks too
    optimizer = HybridOrthoAdamW(weights.named_parameters(), threshold=0)
    schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)
    optimizer.register_step_post_hook(lambda *_: calls.append(1))
    before = weights["attn_q"].detach().clone()
    assert optimizer.step(lambda: backward(weights, 1)).requires_grad
    schedule.step()
    assert torch.equal(weights["attn_q"].grad, before.cos()) and not torch.equal(weights["attn_q"], before)
    assert calls == [1] and optimizer.param_groups[0]["lr"] == 1.5e-4


def test_roles_and_rates_can_be_overridden():
    weights = model()

    def layout(optimizer):
        return [(g["role"], g["lr"], len(g["params"])) for g in optimizer.param_groups]

    optimizer = HybridOrthoAdamW(
        weights.named_parameters(),
        {"other": 0.5},
        role=lambda name: "attention" if name == "mlp" else "other",
    )
    assert layout(optimizer) == [("attention", 3e-4, 1), ("other", 0.5, 5)]
    optimizer = HybridOrthoAdamW([{"params": weights["embed"], "role": "attention", "lr": 0.25}], lr=0.5)
    optimizer.add_param_group({"params": [(name, weights[name]) for name in ("mlp", "attn_q")]})
    assert layout(optimizer) == [("attention", 0.25, 1), ("attention", 0.5, 1), ("feed_forward", 0.5, 1)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"params": model().parameters()}, r"pass model.named_parameters\(\)"),
        ({"params": nn.Linear(2, 2).named_parameters()}, "no name looks like an attention layer's"),
        ({"lr": {"ffn": 1e-3}}, "lr: 'ffn' is not one of attention, feed_forward, other"),
        ({"lr": {"attention": -1}}, "lr: must be zero or positive"),
        ({"role": "attn"}, "role: 'attn' is not one of"),
        ({"warmup": 0.1}, "warmup: must be a whole number"),
        ({"capturable": True}, "not supported"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        HybridOrthoAdamW(**{"params": model().named_parameters()} | change)


def test_without_the_projection_the_checker_passes_it_as_pytorchs_rule(cli):
    outcome = cli("check bounds.optim:hybrid_factory --option project=False --effort quick --json")
    assert (outcome.status, outcome.json["rule"]) == (0, "pytorch")
    assert "adamw-pytorch" in outcome.json["theorems"]


def test_with_the_projection_the_checker_finds_another_rule_and_claims_no_theorem(cli):
    outcome = cli("check bounds.optim:hybrid_factory --effort quick --json")
    assert (outcome.status, outcome.json["rule"], outcome.json["theorems"]) == (1, "unknown", [])
    assert [found["check"] for found in outcome.json["findings"] if found["severity"] == "fault"] == ["rule"]
