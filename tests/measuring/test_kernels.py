import pytest
import torch
from pytest import approx
from torch.autograd.function import once_differentiable

import bounds
from tests.measuring.known import dense_L, regression, split


class Cube(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(context, gradient):
        return 3 * context.saved_tensors[0] ** 2 * gradient


class MarkedCube(Cube):
    backward = staticmethod(once_differentiable(Cube.backward))


class FusedCube(Cube):
    """It works out its slope on the way forward, as a fused cross-entropy does."""

    @staticmethod
    def forward(context, x):
        context.slope = 3 * x**2
        return x**3

    @staticmethod
    def backward(context, gradient):
        return context.slope * gradient


def loss_through(cube):
    return lambda model, batch: (cube(model(batch[0])) - batch[1]).square().mean()


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.bfloat16])
def test_a_custom_operation_with_a_second_derivative_is_measured(dtype):
    model, inputs, targets = regression(dtype=dtype)
    found = bounds.measure(model, loss_through(Cube.apply), split(inputs, targets, 32))
    loss = loss_through(lambda x: x**3)(model.double(), (inputs.double(), targets.double()))
    assert approx(dense_L(model, loss), rel=1e-3) == found.L


@pytest.mark.parametrize("kernel", [MarkedCube, FusedCube])
def test_one_without_is_refused_by_name_and_can_still_be_recorded(kernel):
    model, inputs, targets = regression(dtype=torch.float32)
    arguments = model, loss_through(kernel.apply), split(inputs, targets, 32)
    with pytest.raises(bounds.InputError, match=f"second derivative through {kernel.__name__}"):
        bounds.measure(*arguments)
    assert bounds.Recorder(*arguments, torch.optim.AdamW(model.parameters())).records[0].noise_variance > 0


def test_a_backward_hook_is_no_custom_kernel(monkeypatch):
    monkeypatch.setattr("bounds.measuring.kernels._STEPS", ())  # any comparison would now fail
    model, inputs, targets = regression()
    model.register_full_backward_hook(lambda *_: None)
    assert bounds.measure(model, loss_through(torch.tanh), split(inputs.requires_grad_(), targets, 32)).L > 0
