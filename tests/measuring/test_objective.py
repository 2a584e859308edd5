import copy
import random
from collections import UserDict

import numpy as np
import pytest
import torch
from pytest import approx
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint

import bounds
from tests.measuring.known import dense_L, mse, regression, regression_L, split


def twice(*shape):
    torch.manual_seed(1)
    return [(torch.randn(shape), torch.randn(shape))] * 2


def test_tied_frozen_and_unused_parameters():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(3, 3), nn.Tanh(), nn.Linear(3, 3))
    model[2].weight = model[0].weight
    model[0].bias.requires_grad_(False).fill_(2)
    model.unused = nn.Parameter(torch.zeros(4))
    batches = twice(8, 3)
    found = bounds.measure(model, mse, batches)
    assert found.d == 9 + 3 + 4 and found.x1_max < 1
    assert approx(dense_L(model, mse(model, batches[0])), rel=1e-3) == found.L
    assert model[2].weight is model[0].weight


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("fails", [False, True])
def test_nothing_is_left_changed(dtype, fails):
    model = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3), nn.Dropout(0.5), nn.Linear(3, 3)).to(dtype)
    model[0].weight.grad = gradient = torch.ones(3, 3, dtype=dtype)
    batches, tensors = twice(8, 3), model.state_dict(keep_vars=True)
    values, states = (
        copy.deepcopy(tensors),
        (torch.get_rng_state(), random.getstate(), np.random.get_state()[1:3]),
    )

    def loss(model, batch):
        return mse(model, batch) * (1 + random.random() + np.random.rand()) / (not fails)

    if fails:
        with pytest.raises(bounds.InputError):
            bounds.measure(model, loss, batches)
    else:
        with torch.no_grad():
            assert bounds.measure(model, loss, batches).noise_variance > 0
    for name, tensor in model.state_dict(keep_vars=True).items():
        assert tensor is tensors[name] and torch.equal(tensor, values[name])
    assert model.training and model[3].weight.grad is None
    assert model[0].weight.grad is gradient and gradient.eq(1).all()
    assert torch.equal(torch.get_rng_state(), states[0]) and random.getstate() == states[1]
    np.testing.assert_equal(np.random.get_state()[1:3], states[2])


def test_lanczos_sees_the_same_dropout_masks_at_each_product():
    linear, inputs, targets = regression(16)
    model, seen = nn.Sequential(nn.Dropout(0.5), linear), []
    model[0].register_forward_hook(lambda module, given, dropped: seen.append(dropped))
    found = bounds.measure(model, mse, [(inputs, targets)] * 2)
    assert torch.equal(seen.pop(0), seen[0])  # the first batch is also searched for custom kernels
    assert not torch.equal(seen[0], seen[1]) and found.noise_variance > 0
    assert len(seen) > 4 and all(torch.equal(a, b) for a, b in zip(seen, seen[2:], strict=False))
    assert approx(regression_L(torch.cat(seen[:2])), rel=1e-6) == found.L


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_is_measured_in_single(dtype):
    model, inputs, targets = regression(dtype=torch.float32)
    model, inputs = model.to(dtype), inputs.to(dtype)

    def loss(model, batch):
        return 1e-9 * mse(model, (batch[0].to(dtype), batch[1].half()))

    assert (
        approx(1e-9 * regression_L(inputs), rel=1e-5, abs=0)
        == bounds.measure(model, loss, split(inputs, targets, 32)).L
    )


def test_fused_attention():
    torch.manual_seed(0)
    model = nn.TransformerEncoderLayer(4, 2, 4, dropout=0, batch_first=True).eval()
    batches = twice(2, 5, 4)
    with sdpa_kernel(SDPBackend.MATH):
        expected = dense_L(model, mse(model, batches[0]))
    assert approx(expected, rel=1e-3) == bounds.measure(model, mse, batches).L


def test_a_recurrent_layer():
    torch.manual_seed(0)
    model, batches = nn.LSTM(2, 2, batch_first=True), twice(3, 4, 2)

    def loss(model, batch):
        return (model(batch[0])[0] - batch[1]).square().mean()

    assert approx(dense_L(model, loss(model, batches[0])), rel=1e-3) == bounds.measure(model, loss, batches).L


def test_sparse_gradients():
    batches = [(torch.tensor([0, 0, 0, 2]), torch.zeros(4, 1))] * 2
    assert approx(2 * 3 / 4, rel=1e-3) == bounds.measure(nn.Embedding(5, 1, sparse=True), mse, batches).L


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda():
    linear, inputs, targets = regression()
    model, batches = nn.Sequential(nn.Dropout(0.5), linear).cuda(), split(inputs.cuda(), targets.cuda(), 32)
    state = torch.cuda.get_rng_state()
    assert approx(bounds.measure(model, mse, batches).L) == bounds.measure(model, mse, batches).L
    assert approx(regression_L(inputs), rel=1e-6) == bounds.measure(model.eval(), mse, batches).L
    assert torch.equal(torch.cuda.get_rng_state(), state)


def test_a_loss_may_hold_half_precision_parameters_itself():
    model, inputs, targets = regression(dtype=torch.float32)
    (weight,) = model.bfloat16().parameters()
    found = bounds.measure(model, lambda m, b: mse(m, b) + 3 * weight.square().sum(), [(inputs, targets)] * 2)
    assert approx(regression_L(inputs) + 6, rel=1e-5) == found.L


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_it_may_be_called_in_inference_mode(dtype):
    model, inputs, targets = regression(dtype=dtype)
    with torch.inference_mode():
        found = bounds.measure(model, mse, split(inputs, targets, 32))
    assert approx(regression_L(inputs), rel=1e-5) == found.L


@pytest.mark.parametrize("container", [dict, UserDict])
def test_a_loss_may_consume_its_batch(container):
    model, inputs, targets = regression()
    batches = [container(x=x, y=y) for x, y in split(inputs, targets, 32)]
    found = bounds.measure(
        model, lambda model, batch: mse(model, (batch["x"].div_(2), batch.pop("y"))), batches
    )
    assert approx(regression_L(inputs) / 4, rel=1e-6) == found.L


def test_a_compiled_model():
    model, inputs, targets = regression()
    found = bounds.measure(torch.compile(model, backend="aot_eager"), mse, split(inputs, targets, 32))
    assert approx(regression_L(inputs), rel=1e-6) == found.L


def test_half_precision_under_autocast_and_checkpointing():
    linear, inputs, targets = regression(dtype=torch.float32)

    def loss(model, batch):
        with torch.autocast("cpu", dtype=torch.bfloat16):
            return checkpoint(lambda: (model(batch[0]) - batch[1]).square().mean(), use_reentrant=False)

    found = bounds.measure(linear.bfloat16(), loss, split(inputs, targets, 32))
    assert approx(regression_L(inputs), rel=0.01) == found.L
    assert torch.get_autocast_dtype("cpu") == torch.bfloat16
