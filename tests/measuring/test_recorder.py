import math

import matplotlib.pyplot as plt
import pytest
import torch
from pytest import approx
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import bounds
from tests.measuring.known import Quadratic, call, mse, noise, regression, split


def test_recording_does_not_change_the_run():
    def train(recorded):
        _, inputs, targets = regression(dtype=torch.float32)
        model = nn.Sequential(nn.Linear(6, 6), nn.BatchNorm1d(6), nn.Dropout(0.3), nn.Linear(6, 1))
        loader = DataLoader(TensorDataset(inputs, targets), 16, shuffle=True)
        optimizer = torch.optim.AdamW(model.parameters())
        recorder = bounds.Recorder(model, mse, loader, optimizer, every=2) if recorded else None
        for batch in loader:
            mse(model, batch).backward()
            optimizer.step()
            if recorder:
                recorder.step()
            optimizer.zero_grad()
        return model.state_dict(), recorder

    (plain, _), (watched, recorder) = train(False), train(True)
    torch.testing.assert_close(watched, plain, rtol=0, atol=0)
    assert [record.step for record in recorder.records] == [0, 2, 4, 6]


def test_records_follow_the_true_gradient_from_a_one_shot_iterator():
    model, sigma = Quadratic(torch.ones(400), torch.ones(400)), torch.full((400,), 0.1)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.25)
    recorder = bounds.Recorder(model, call, noise(sigma, [4] * 99), optimizer, every=1, batch_size=2)
    model.x.data[100:] = -1
    recorder.step()
    first, second = recorder.records
    assert (first.l1_over_l2, second.l1_over_l2) == approx((20, 10), rel=0.01)
    assert second.noise_variance / second.d == approx(0.1**2 / 2, rel=0.05)
    assert (first.x_max, second.x_max, second.weight_decay) == (0, 1, 0.25)


@pytest.mark.parametrize(
    ("decays", "expected"), [((0.1, 0), (2, 0.1)), ((0.1, 0.05), (5, 0.05)), ((0, 0), (5, 0))]
)
def test_the_plot_shows_the_group_nearest_its_limit(decays, expected):
    _, inputs, targets = regression(dtype=torch.float32)
    model = nn.Linear(6, 1)
    nn.init.constant_(model.weight, 2), nn.init.constant_(model.bias, -5)
    groups = [{"params": [p], "weight_decay": w} for p, w in zip(model.parameters(), decays, strict=True)]
    recorder = bounds.Recorder(model, mse, split(inputs, targets, 4), torch.optim.AdamW(groups), whole=True)
    (record,), figure = recorder.records, recorder.plot()
    assert (record.x_max, record.weight_decay) == expected
    assert record.loss == approx(mse(model, (inputs, targets)).item())
    drawn = [[line.get_ydata()[0] for line in ax.lines] for ax in figure.axes]
    plt.close(figure)
    assert drawn[:2] == [[record.l1_over_l2, math.sqrt(7)], [record.noise_variance / 7]]
    assert drawn[2] == ([expected[0], 1 / expected[1]] if expected[1] else [expected[0]])


def test_a_diverged_run_is_recorded_and_not_stopped():
    model, inputs, targets = regression()
    recorder = bounds.Recorder(
        model, mse, split(inputs, targets, 8), torch.optim.AdamW(model.parameters()), every=1
    )
    model.weight.data.fill_(math.nan)
    recorder.step()
    assert math.isnan(recorder.records[1].noise_variance)
    plt.close(recorder.plot())
