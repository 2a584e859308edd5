import pytest
import torch
from pytest import approx

import bounds
from bounds.measuring import curvature
from tests.measuring.known import Quadratic, call


@pytest.mark.parametrize(
    "curvatures",
    [
        torch.tensor([3.0]),
        torch.tensor([1.0, -4.0]),
        torch.tensor([-2.0, 2.0, 1.0]),
        torch.full((50,), 7.0),
        torch.eye(50)[0],
        torch.linspace(-10, 9, 3000),
        torch.linspace(0, 1e-12, 300),
        torch.linspace(0, 1e12, 300),
        torch.zeros(20),
    ],
    ids=["one", "negative", "tie", "identity", "rank one", "dense", "tiny", "huge", "flat"],
)
def test_L_is_the_largest_absolute_eigenvalue(curvatures):
    d = len(curvatures)
    found = bounds.measure(Quadratic(curvatures, torch.ones(d)), call, [torch.zeros(1, d)] * 2)
    assert approx(float(curvatures.abs().max()), rel=curvature.TOLERANCE, abs=0) == found.L
    assert abs(found.L - float(curvatures.abs().max())) <= found.L_uncertainty <= found.L / 500


def test_hessians_are_averaged_and_not_their_eigenvalues():
    def loss(model, curvatures):
        return (curvatures[0] * model.x**2).sum() / 2

    batches = [torch.tensor([[6.0, 0.0, 1.0]]), torch.tensor([[0.0, 4.0, 1.0]])]
    found = bounds.measure(Quadratic(None, torch.ones(3)), loss, batches)
    assert (found.L, found.L_uncertainty) == approx((3, 3), rel=1e-5)


def test_a_model_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(curvature, "LARGEST_D", 2)
    with pytest.raises(bounds.InputError, match="has 3 trainable weights"):
        bounds.measure(Quadratic(torch.ones(3), torch.ones(3)), call, [torch.zeros(1, 3)] * 2)
