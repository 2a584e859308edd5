"""Number the user's batches, count the examples in each, and copy them."""

import copy
from collections import UserDict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from itertools import count
from typing import Any, NamedTuple

from torch import Tensor
from torch.utils._pytree import tree_map_only
from torch.utils.data import Dataset, IterableDataset

from bounds.calculator.reading import POSITIVE, Domain, read
from bounds.errors import InputError

SizeOf = Callable[[Any], float]
SEVERAL = Domain("a whole number, at least 2", low=1, whole=True)


class Batch(NamedTuple):
    number: int
    data: Any
    size: float
    """Its number of examples; 1 if the batches do not show it."""
    counted: bool
    """Whether they do."""


def numbered(batches: Iterable[Any], size_of: SizeOf | None, sizes_needed: bool) -> Iterator[Batch]:
    """Read `batches` once, one at a time. There must be two at least, or no noise could show."""
    if isinstance(batches, Mapping) or not (isinstance(batches, Iterable) or hasattr(batches, "__getitem__")):
        raise InputError("batches", "must be several batches: a list, a DataLoader or a generator")
    if isinstance(batches, Dataset) and not isinstance(batches, IterableDataset):
        raise InputError("batches", "a Dataset holds single examples: wrap it in a DataLoader")
    counter, shown = count(), set()
    for data in batches:
        sizes = {float(read("size_of", size_of(data), POSITIVE))} if size_of else _lengths(data)
        shown.add(known := len(sizes) == 1)
        if len(shown) > 1 or (sizes_needed and not known):
            raise InputError(
                "size_of", "a batch has no single leading dimension: say how to count its examples"
            )
        if sizes == {0}:
            raise InputError("batches", "one of them is empty")
        yield Batch(next(counter), fresh(data), sizes.pop() if known else 1, known)
    if (found := next(counter)) < 2:
        raise InputError(
            "batches", f"found {found}, and noise needs 2; if there is none, pass one batch twice"
        )


def fresh(data: Any) -> Any:
    """A copy of a batch. A generator may refill its tensors, and a loss may pop its labels or scale them."""
    if isinstance(data, UserDict):  # as Hugging Face's batches are
        data = copy.copy(data)
        data.update(fresh(dict(data)))
        return data
    if is_dataclass(data):
        data = copy.copy(data)
        for name, part in _fields(data).items():
            object.__setattr__(data, name, fresh(part))
        return data
    return tree_map_only(Tensor, Tensor.clone, data)


def _fields(data: Any) -> dict[str, Any]:
    return {field.name: getattr(data, field.name) for field in fields(data)}


def _lengths(data: Any) -> set[float]:
    """The leading dimension of every array in `data`, and the length of every list of texts."""
    if hasattr(data, "shape"):
        return set(data.shape[:1])
    if isinstance(data, list) and data and all(isinstance(part, str) for part in data):
        return {len(data)}
    if is_dataclass(data):
        data = _fields(data)
    parts = data.values() if isinstance(data, Mapping) else data if isinstance(data, list | tuple) else ()
    return {length for part in parts for length in _lengths(part)}
