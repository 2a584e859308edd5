import subprocess
import sys
import weakref

import pytest
import torch
from pytest import approx
from torch.utils.data import DataLoader, TensorDataset

import bounds
from tests.measuring.known import Quadratic, call, mse, noise, regression, regression_L, split


def test_least_squares_in_closed_form_with_unequal_batches():
    model, inputs, targets = regression()
    found = bounds.measure(model, mse, split(inputs, targets, [50, 3, 30, 13]), whole=True, floor=0.25)
    residuals = (model(inputs) - targets).detach()
    gradient = 2 * inputs.T @ residuals / len(inputs)
    assert approx(regression_L(inputs), rel=1e-6) == found.L
    assert found.gap == approx(float(residuals.square().mean()) - 0.25)
    assert found.l1_over_l2 == approx(float(gradient.abs().sum() / gradient.norm()))
    assert (found.d, found.x1_max) == (6, model.weight.abs().max().item())
    assert (found.batches, found.batch_size, found.basis) == (4, 50, "estimated")
    names = ["L", "gap", "noise_variance", "noise_l1", "l1_over_l2"]
    assert {type(getattr(found, name + tail)) for name in names for tail in ("", "_uncertainty")} == {float}


def test_noise_is_the_sample_variance_rescaled_to_the_training_batch():
    model, inputs, targets = regression(24)
    each = 2 * inputs * (model(inputs) - targets).detach()
    found = bounds.measure(model, mse, split(inputs, targets, 1), batch_size=8)
    assert found.noise_variance == approx(float(each.var(0).sum()) / 8)
    assert found.batch_size == 8


def test_a_generator_gives_what_a_list_gives():
    model, inputs, targets = regression()
    batches = split(inputs, targets, 8)
    assert bounds.measure(model, mse, iter(batches), curvature_batches=3) == bounds.measure(
        model, mse, batches, curvature_batches=3
    )


def test_a_shuffling_loader_is_one_operator_and_keeps_its_order():
    model, inputs, targets = regression()
    own = torch.Generator().manual_seed(1)
    before = own.get_state()
    loader = DataLoader(TensorDataset(inputs, targets), 20, shuffle=True, generator=own)
    assert approx(regression_L(inputs), rel=1e-6) == bounds.measure(model, mse, loader).L
    assert torch.equal(own.get_state(), before)


def test_a_direction_from_few_batches_bounds_L_from_below_within_its_uncertainty():
    model, inputs, targets = regression(400, 20)
    found = bounds.measure(model, mse, split(inputs, targets, 10), curvature_batches=2)
    assert found.L < regression_L(inputs) < found.L + found.L_uncertainty


def test_an_endless_stream_is_cut_and_not_kept():
    alive, most = weakref.WeakSet(), 0

    class Marker:
        """Every copy of a batch holds this too."""

    def endless():
        nonlocal most
        while True:
            alive.add(marker := Marker())
            most = max(most, len(alive))
            yield torch.randn(2, 3), marker

    model = Quadratic(torch.ones(3), torch.ones(3))
    found = bounds.measure(
        model, lambda m, batch: m(batch[0]), endless(), max_batches=60, curvature_batches=2
    )
    assert found.batches == 60 and 2 < most <= 6


def test_progress_rises_to_one():
    model, inputs, targets = regression()
    shares = []
    bounds.measure(model, mse, split(inputs, targets, 8), progress=shares.append)
    assert shares == sorted(shares) and 0 < shares[0] < 0.1 and shares[-1] == 1


def test_it_goes_into_compute_and_says_what_it_is():
    found = bounds.measure(Quadratic(torch.arange(5.0), torch.ones(5)), call, noise(torch.ones(5), [4] * 8))
    result = bounds.compute(found, K=10_000)
    typed = bounds.compute(K=10_000, d=5, L=found.L, gap=5, noise_variance=found.noise_variance)
    assert result.estimated and result.bounds["adamw"].value == typed.bounds["adamw"].value
    assert "from below" in str(found) and "Estimated from 8 batches" in found._repr_html_()


def test_it_goes_into_audit():
    model = Quadratic(torch.arange(5.0), torch.ones(5))
    found = bounds.measure(model, call, noise(torch.ones(5), [4] * 8))
    assert bounds.audit(torch.optim.AdamW(model.parameters()), found, K=1000).covered is False
    assert bounds.audit(torch.optim.AdamW(model.parameters(), 1e-4, eps=0.1), found, K=1000).covered


def test_the_report_says_when_the_ratio_is_lost_in_the_noise():
    batches = [torch.ones(1, 5), -torch.ones(1, 5)]
    weak, strong = (
        bounds.measure(Quadratic(1, slope * torch.ones(5)), call, batches) for slope in (0.1, 100)
    )
    assert "lost in the noise" in str(weak) and "lost in the noise" not in str(strong)


def test_no_batch_size_is_reported_when_the_batches_show_none():
    found = bounds.measure(Quadratic(1, torch.ones(2)), lambda model, n: model(n * torch.ones(1, 2)), [0, 1])
    assert found.batch_size is None and "for one of these batches" in str(found)


ROWS = [torch.ones(2, 3)] * 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"batches": []}, "batches: found 0"),
        ({"batches": ROWS[:1]}, "batches: found 1"),
        ({"batches": {"input_ids": ROWS[0]}}, "batches: must be several"),
        ({"batches": TensorDataset(ROWS[0])}, "batches: .* wrap it in a DataLoader"),
        ({"loss_fn": torch.nn.MSELoss()}, "loss_fn: must be a function such as"),
        ({"batches": [torch.ones(0, 3)] * 2}, "batches: one of them is empty"),
        ({"loss_fn": lambda model, batch: model(batch).item()}, "loss_fn: must return .* not float"),
        ({"loss_fn": lambda model, batch: model.x}, r"loss_fn: must return .* not shape \(3,\)"),
        ({"loss_fn": lambda model, batch: model(batch).detach()}, "loss_fn: the loss does not depend"),
        ({"loss_fn": lambda model, batch: model(batch) / 0}, "loss_fn: returned inf on batch 0"),
        ({"loss_fn": lambda model, batch: model.x.sqrt().sum()}, "loss_fn: .* derivative that is not finite"),
        ({"model": torch.nn.ReLU()}, "model: has no trainable"),
        ({"model": torch.nn.LazyLinear(1)}, "model: has a lazy"),
        ({"model": [torch.ones(1)]}, "model: must be a torch.nn.Module"),
        ({"floor": 6}, "floor: is 6, but the mean loss is already lower, at 5"),
        ({"batch_size": 0}, "batch_size: must be a whole number"),
        ({"max_batches": 1}, "max_batches: must be a whole number, at least 2"),
        ({"max_batches": 2, "whole": True}, "max_batches: is 2, and the whole training set has more"),
    ],
)
def test_bad_input_is_named(change, message):
    arguments = {"model": Quadratic(torch.ones(3), torch.ones(3)), "loss_fn": call, "batches": ROWS}
    with pytest.raises(bounds.InputError, match=message):
        bounds.measure(**arguments | change)


@pytest.mark.parametrize("name", ["measure", "Recorder", "optim"])
def test_without_torch_it_names_the_extra(name):
    code = f"import sys; sys.modules['torch'] = None; import bounds; bounds.{name}"
    assert (
        'pip install ".[torch]"'
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
