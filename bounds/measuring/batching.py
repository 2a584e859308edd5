"""Number the user's batches, and count the examples in each."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

from bounds.calculator.reading import POSITIVE, Domain, read
from bounds.errors import InputError

SizeOf = Callable[[Any], float]
SEVERAL = Domain("a whole number, at least 2", low=1, whole=True)


class Batch(NamedTuple):
    number: int
    data: Any
    size: float
    """Its number of examples; 1 if the batches do not show it."""


def numbered(batches: Iterable[Any], size_of: SizeOf | None, sizes_needed: bool) -> Iterator[Batch]:
    """Read `batches` once, one at a time. There must be two at least, or no noise could show."""
    if isinstance(batches, Mapping) or not (isinstance(batches, Iterable) or hasattr(batches, "__getitem__")):
        raise InputError("batches", "must be several batches: a list, a DataLoader or a generator")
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
        yield Batch(next(counter), data, sizes.pop() if known else 1)
    if (found := next(counter)) < 2:
        raise InputError(
            "batches", f"found {found}, and noise needs 2; if there is none, pass one batch twice"
        )


def _lengths(data: Any) -> set[float]:
    """The leading dimension of every array in `data`, and the length of every list of texts."""
    if hasattr(data, "shape"):
        return set(data.shape[:1])
    if isinstance(data, list) and data and all(isinstance(part, str) for part in data):
        return {len(data)}
    parts = data.values() if isinstance(data, Mapping) else data if isinstance(data, list | tuple) else ()
    return {length for part in parts for length in _lengths(part)}
