from collections import UserDict
from dataclasses import dataclass

import numpy as np
import pytest
import torch

from bounds import InputError
from bounds.measuring.batching import numbered


@dataclass(frozen=True)
class Pair:
    inputs: torch.Tensor
    targets: torch.Tensor


def sizes(batches, size_of=None, needed=False):
    return [batch.size for batch in numbered(batches, size_of, needed)]


@pytest.mark.parametrize(
    "batch",
    [
        torch.ones(3, 5),
        np.ones((3, 5)),
        [torch.ones(3, 5), torch.ones(3), torch.tensor(7)],
        UserDict(input_ids=torch.ones(3, 5), nested={"labels": torch.ones(3)}, task="text"),
        Pair(torch.ones(3, 5), torch.ones(3)),
        ["one", "two", "three"],
    ],
)
def test_examples_are_counted_in_the_usual_containers(batch):
    assert sizes([batch, batch], needed=True) == [3, 3]


def test_batches_that_show_no_size_count_as_equal_unless_a_size_is_needed():
    graph = (torch.ones(9, 4), torch.ones(2, 30))
    assert sizes([graph, graph]) == sizes([0, 1]) == [1, 1]
    assert sizes([graph, graph], lambda batch: len(batch[0]), needed=True) == [9, 9]
    for batches, needed in (([graph, graph], True), ([graph, torch.ones(3)], False)):
        with pytest.raises(InputError, match="size_of"):
            sizes(batches, needed=needed)


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda x: [x], lambda b: b[0]),
        (lambda x: UserDict(x=x), lambda b: b["x"]),
        (lambda x: Pair(x, x), lambda b: b.inputs),
    ],
)
def test_a_generator_may_refill_one_tensor(wrap, unwrap):
    buffer = torch.zeros(1)
    kept = list(numbered((wrap(buffer.fill_(n)) for n in range(3)), None, False))
    assert [unwrap(batch.data).item() for batch in kept] == [0, 1, 2]
