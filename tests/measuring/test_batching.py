from collections import UserDict

import numpy as np
import pytest
import torch

from bounds import InputError
from bounds.measuring.batching import numbered


def sizes(batches, size_of=None, needed=False):
    return [batch.size for batch in numbered(batches, size_of, needed)]


@pytest.mark.parametrize(
    "batch",
    [
        torch.ones(3, 5),
        np.ones((3, 5)),
        [torch.ones(3, 5), torch.ones(3), torch.tensor(7)],
        UserDict(input_ids=torch.ones(3, 5), nested={"labels": torch.ones(3)}, task="text"),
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
