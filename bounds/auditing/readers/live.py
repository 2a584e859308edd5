"""A torch optimizer in memory. It is only read, and torch is not imported here."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from bounds.auditing import configs
from bounds.auditing.configs import Config, Draft
from bounds.auditing.departures import Departure, Kind
from bounds.auditing.documents import Document
from bounds.auditing.readers import classes
from bounds.calculator.reading import read
from bounds.errors import InputError


def config(optimizer: Any) -> Config:
    if type(optimizer).__name__ == "AcceleratedOptimizer":
        optimizer = optimizer.optimizer
    name = f"{type(optimizer).__module__}.{type(optimizer).__name__}"
    known = classes.find(name)
    if known is None:
        raise InputError(
            "optimizer",
            f"{name} is not an AdamW that the audit knows: if `bounds check` finds that it runs "
            "PyTorch's rule, pass its lr, betas, eps and weight_decay instead",
        )
    groups, d = [], 0
    for number, group in enumerate(optimizer.param_groups):
        weights = [weight for weight in group["params"] if weight.requires_grad and weight.numel()]
        if not weights:
            continue
        d += sum(weight.numel() * (1 + weight.is_complex()) for weight in weights)
        get = Document(f"optimizer.param_groups[{number}]", {key: _plain(group[key]) for key in group})
        # Under a scheduler `lr` is only the current value. OneCycleLR climbs from initial_lr to max_lr.
        lr = max(filter(None, map(get, ("initial_lr", "max_lr", "lr"))), key=lambda rate: rate.number())
        found = configs.fields(lr, get("betas").pair(), get("eps"), get("weight_decay"), {}, name)
        departures = (*classes.variants(get, "", known, name), *_departures(get, optimizer, weights))
        groups.append(Draft(found, departures, None if any(optimizer.state.values()) else _largest(weights)))
    if not groups:
        raise InputError("optimizer", "has no weight that requires a gradient")
    unseen = Departure(Kind.UNSEEN, "An optimizer does not show clipping, or an lr that the loop changes")
    return Config(name, tuple(groups), (unseen,), d=d)


def _plain(value: Any) -> Any:
    """torch also takes lr and the betas as tensors."""
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _departures(get: Document, optimizer: Any, weights: list[Any]) -> Iterator[Departure]:
    if get("max_momentum"):
        yield Departure(Kind.CHANGED_STATE, "A schedule that cycles momentum (the group has max_momentum)")
    elif get("initial_lr"):
        yield Departure(Kind.SCHEDULE, "A schedule (the group has initial_lr)")
    if any(weight.element_size() == 2 for weight in weights):
        yield Departure(Kind.ROUNDING, "16-bit weights and state")
    if getattr(getattr(optimizer, "args", None), "optim_bits", 32) == 8:
        yield Departure(Kind.QUANTISED, "Low-bit optimizer state (optim_bits = 8)")


def _largest(weights: list[Any]) -> Fraction | None:
    if any(weight.is_meta for weight in weights):
        return None
    return max(read("the largest weight", weight.detach().norm(float("inf")).item()) for weight in weights)
