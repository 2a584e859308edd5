import matplotlib.pyplot as plt
import pytest
import torch
from pytest import approx

import bounds
from bounds.display import experiments as display
from bounds.experiments.hybrid import compare, stall
from bounds.experiments.memory import peak_bytes
from bounds.experiments.poster import DecayLimit, poster_limits, record
from bounds.experiments.tasks import Size, digits, language, pydoc_text
from bounds.experiments.training import train, validation_loss

TINY = Size(width=16, layers=1, heads=2, feed_forward=16, context=8, batch_size=4)
TEXT = pydoc_text()[:2000]


def test_the_hybrid_stalls_where_adamw_converges():
    curves = stall()
    assert set(curves["HybridOrthoAdamW"]) == {4} and curves["AdamW"][-1] < 0.01
    plt.close(display.plot_stall(curves))


def tiny(seed):
    return language(TINY, seed, TEXT)


def test_with_nothing_to_project_the_two_optimizers_train_alike():
    shares = []
    found = compare(tiny, 20, seeds=2, threshold=17, progress=shares.append)
    for plain, hybrid in zip(found.plain, found.hybrid, strict=True):
        assert list(plain.validation) == list(range(2, 21, 2)) and plain.loss < plain.validation[2]
        assert plain.validation == hybrid.validation and plain.peak_bytes == hybrid.peak_bytes
    assert found.plain[0].loss != found.plain[1].loss
    assert shares == approx([k / 80 for k in range(1, 81)])


def test_the_projection_changes_the_run():
    found = compare(tiny, 30, seeds=1, threshold=16)
    (plain,), (hybrid,) = found.plain, found.hybrid
    assert plain.largest_singular_value[30] != hybrid.largest_singular_value[30]
    assert hybrid.peak_bytes > 4 * 4 * hybrid.d  # weights, gradients and two moments, in float32
    assert f"{hybrid.loss:.4f}" in str(found) and f"{plain.loss:.4f}" in found._repr_html_()
    plt.close(found.plot())


def test_the_peak_counts_what_autograd_keeps_and_each_storage_once():
    x = torch.ones(1000, requires_grad=True)
    assert peak_bytes(lambda: x.exp().exp().exp(), held=[x, x[:10]]) == 4 * 4000
    assert peak_bytes(lambda: x.detach().exp().exp().exp(), held=[x]) == 3 * 4000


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
