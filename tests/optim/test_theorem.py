import copy

import numpy as np
import pytest
import torch

import bounds
from bounds import InputError
from bounds.optim.theorem import TheoremAdamW

SIZES = {"K": 500, "d": 4, "L": 1, "gap": 1}


def descend(optimizer, weights, steps):
    for _ in range(steps):
        optimizer.zero_grad()
        (weights - 1).abs().pow(2).sum().backward()
        optimizer.step()


def test_one_step_by_hand():
    x = torch.tensor([2.0], dtype=torch.float64, requires_grad=True)
    descend(TheoremAdamW([x], lr=0.1, betas=(0.5, 0.75), eps=3**0.5, weight_decay=0.2), x, 1)
    assert x.item() == pytest.approx((1 - 0.2 * 0.1) * 2 - 0.1 * 1 / (1 + 3) ** 0.5, rel=1e-15)


@pytest.mark.parametrize("variance", [1, 0])
def test_from_a_result_it_takes_the_steps_of_a_run(variance):
    run = bounds.run(noise="rademacher", **SIZES, noise_variance=variance, replicas=1)
    x = torch.zeros(4, dtype=torch.float64, requires_grad=True)
    optimizer = TheoremAdamW.from_result([x], bounds.compute(**SIZES, noise_variance=variance))
    for draws in run.job.noise.draws(500, 4):
        x.grad = torch.tensor(run.job.problem.gradient(x.detach().numpy()) + variance / 2 * draws)
        optimizer.step()
    np.testing.assert_allclose(x.detach(), run.trace.x_last, rtol=1e-10)


@pytest.mark.parametrize(("weights", "name"), [(torch.zeros(5), "d"), (torch.full((4,), 99.0), "x1_max")])
def test_weights_that_the_result_is_not_about_get_a_warning(weights, name):
    with pytest.warns(UserWarning, match=f"pass that {name} "):
        TheoremAdamW.from_result([weights], bounds.compute(**SIZES, noise_variance=1))


@pytest.mark.parametrize("variance", [None, [1, 2]])
def test_a_result_must_be_at_one_point(variance):
    with pytest.raises(InputError, match="result"):
        TheoremAdamW.from_result([torch.zeros(4)], bounds.compute(**SIZES, noise_variance=variance))


def test_it_resumes_from_a_state_dict():
    x = torch.zeros(3, requires_grad=True)
    descend(first := TheoremAdamW([x], lr=0.05), x, 5)
    y = x.detach().clone().requires_grad_()
    (second := TheoremAdamW([y])).load_state_dict(copy.deepcopy(first.state_dict()))
    descend(first, x, 5)
    descend(second, y, 5)
    assert torch.equal(x, y)


def test_groups_schedulers_closures_and_missing_gradients():
    x, y, unused = (torch.ones(1, requires_grad=True) for _ in range(3))
    optimizer = TheoremAdamW([{"params": [x, unused]}, {"params": [y], "lr": 0.2}], 0.1, (0, 0), 0, 0)
    torch.optim.lr_scheduler.ConstantLR(optimizer, 0.5)

    def closure():
        (loss := x + y).backward()
        return loss

    assert optimizer.step(closure) == 2
    assert [x.item(), y.item(), unused.item()] == pytest.approx([0.95, 0.9, 1])


def test_a_complex_weight_is_two_real_ones():
    z, pair = torch.tensor([1 + 2j]), torch.tensor([[1.0, 2.0]])
    z.grad, pair.grad = torch.tensor([3 - 1j]), torch.tensor([[3.0, -1.0]])
    TheoremAdamW([z, pair]).step()
    assert torch.equal(torch.view_as_real(z), pair)


@pytest.mark.parametrize(
    ("dtype", "options", "message"),
    [
        (torch.bfloat16, {}, "float32 would do"),
        (torch.float16, {"betas": (0.9, 0.9)}, "float32 would do"),
        (torch.float32, {"betas": (1 - 1e-9, 1 - 1e-9)}, "float64 would do"),
        (torch.float32, {"betas": (0.9, 1)}, "betas: must be in"),
        (torch.float32, {"lr": -1}, "lr: must be"),
    ],
)
def test_refusals(dtype, options, message):
    with pytest.raises(InputError, match=message):
        TheoremAdamW([torch.zeros(1, dtype=dtype)], **options)
