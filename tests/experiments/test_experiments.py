import matplotlib.pyplot as plt
import pytest
import torch
from pytest import approx

import bounds
from bounds.display import experiments as display
from bounds.experiments.hybrid import stall, trial
from bounds.experiments.poster import DecayLimit, poster_limits, record
from bounds.experiments.tasks import Size, digits, language, pydoc_text
from bounds.experiments.training import train, validation_loss

TINY = Size(width=16, layers=1, heads=2, feed_forward=16, context=8, batch_size=4)
TEXT = pydoc_text()[:2000]


def test_the_hybrid_stalls_where_adamw_converges():
    curves = stall()
    assert set(curves["HybridOrthoAdamW"]) == {4} and curves["AdamW"][-1] < 0.01
    plt.close(display.plot_stall(curves))


def test_the_two_trials_differ_by_the_projection_alone():
    plain, unprojected, projected = (
        trial(language(TINY, text=TEXT), name, 30, seed=0, threshold=threshold)
        for name, threshold in (("AdamW", 16), ("HybridOrthoAdamW", 17), ("HybridOrthoAdamW", 16))
    )
    assert list(plain.validation) == list(range(3, 31, 3)) and plain.loss < plain.validation[3]
    assert plain.validation == unprojected.validation and plain.change == unprojected.change
    assert plain.change != projected.change
    assert f"{projected.loss:.4f}" in display.trials_table([plain, projected]).text()
    plt.close(display.plot_trials([plain], [projected]))


def test_the_model_predicts_the_next_token_of_unseen_text():
    task = language(TINY, text=TEXT)
    inputs, targets = (torch.cat(parts) for parts in zip(task.training, task.validation, strict=True))
    assert inputs.flatten().tolist() == list(TEXT.encode())[: inputs.numel()]
    assert targets.flatten().tolist() == list(TEXT.encode())[1 : inputs.numel() + 1]
    with pytest.raises(bounds.InputError, match="text: has 5 tokens"):
        language(TINY, text="short")


def test_accumulating_two_batches_is_one_of_twice_the_size():
    def final(size, accumulate):
        task = language(Size(16, 1, 2, 16, 8, size), text=TEXT)
        list(train(task, torch.optim.SGD(task.model.parameters(), 0.5), 3, 0, accumulate))
        return validation_loss(task)

    assert final(4, 2) == approx(final(8, 1), rel=1e-5)


def test_a_hugging_face_model_in_bfloat16_measures_as_its_float32_copy():
    task = language(TINY, text=TEXT)
    batches = task.split(task.validation)[:3]
    half = bounds.measure(task.model.bfloat16(), task.loss, batches)
    assert half == bounds.measure(task.model.float(), task.loss, batches)


def test_the_digits_are_learnt_and_recorded():
    records = record(digits(), 60, records=2, whole=True).records
    assert [r.step for r in records] == [0, 30, 60] and records[-1].loss < records[0].loss / 2


def test_the_posters_table():
    assert [round(row.poster_figure, 2) for row in poster_limits(L=10, gap=8)] == [1.75, 2.33, 3.33]
    reference = DecayLimit(K=50_000, d=124_000_000, L=10, gap=8, noise_variance=0.0124)
    assert poster_limits(L=10, gap=8)[2].limit == approx(reference.limit) == approx(3.932685)
    assert display.decay_table([reference]).text().split()[-2:] == ["3.33", "3.93"]
