"""The optimizer classes that the audit knows, whether a file names one or the caller passes one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bounds.auditing.configs import ADAM, ADAMW, departure
from bounds.auditing.departures import Departure, Kind
from bounds.auditing.documents import Document


class Known(NamedTuple):
    defaults: Mapping[str, object]
    decoupled: bool = True
    quantised: bool = False


_CLASSES = {
    "torch": {"AdamW": Known(ADAMW), "Adam": Known(ADAM, decoupled=False)},
    "bitsandbytes": {
        **dict.fromkeys(("AdamW", "AdamW32bit", "PagedAdamW", "PagedAdamW32bit"), Known(ADAMW)),
        **dict.fromkeys(("AdamW8bit", "PagedAdamW8bit"), Known(ADAMW, quantised=True)),
        **dict.fromkeys(("Adam8bit", "PagedAdam8bit"), Known(ADAM, quantised=True)),
    },
    "torchao": dict.fromkeys(("AdamW8bit", "AdamW4bit", "AdamWFp8"), Known(ADAMW, quantised=True)),
}


def find(path: str) -> Known | None:
    """The class at a dotted path, judged by its package and its name. Nothing is imported."""
    return _CLASSES.get(path.partition(".")[0], {}).get(path.rpartition(".")[2])


def variants(get: Document, prefix: str, known: Known, name: str) -> Iterator[Departure]:
    """What the class, and the arguments under `prefix`, change in the rule."""
    if known.quantised or get(f"{prefix}optim_bits").text() == "8":
        yield Departure(Kind.QUANTISED, f"Low-bit optimizer state ({name})")
    if not (known.decoupled or get(f"{prefix}decoupled_weight_decay").flag()):
        yield Departure(Kind.COUPLED, f"Adam ({name})")
    if (amsgrad := get(f"{prefix}amsgrad")).flag():
        yield departure(Kind.AMSGRAD, "AMSGrad", amsgrad)
