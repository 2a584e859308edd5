"""`bounds.audit`: read the sources, let the caller's numbers replace theirs, and merge equal groups."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from bounds.auditing.configs import DOMAINS, Config, Draft, Hyperparameters
from bounds.auditing.departures import ONLY_WITH_DECAY, Departure, Kind
from bounds.auditing.documents import Field
from bounds.auditing.results import Audit, Group
from bounds.auditing.sources import gather
from bounds.calculator.inputs import FIELDS
from bounds.calculator.reading import read
from bounds.errors import InputError

_MEASURED = ("d", "L", "gap", "noise_variance", "x1_max")


def audit(
    *sources: Any,
    K: Any = None,
    d: Any = None,
    L: Any = None,
    gap: Any = None,
    noise_variance: Any = None,
    gamma: Any = 1,
    x1_max: Any = None,
    lr: Any = None,
    betas: Any = None,
    beta1: Any = None,
    beta2: Any = None,
    eps: Any = None,
    weight_decay: Any = None,
) -> Audit:
    """Say what the theorems guarantee for a training setup, and where it leaves them.

    The `sources` describe one run. Each is a config file's path, a dict of such a file's contents, a torch
    optimizer, Hugging Face `TrainingArguments`, or a result of `bounds.measure`. A keyword replaces what they
    say. With no source, the settings that you leave out take PyTorch's defaults. Every input of the problem
    is optional: the answer says which would settle what is still unknown.

    >>> result = audit(lr=3e-4, betas=(0.9, 0.95), weight_decay=0.1, L=10)
    >>> result.covered, round(result.max_update, 5)
    (False, 1.16496)
    """
    options = {"lr": lr, "beta1": beta1, "beta2": beta2, "eps": eps, "weight_decay": weight_decay}
    if betas is not None:
        if beta1 is not None or beta2 is not None:
            raise InputError("betas", "already gives beta1 and beta2: leave them out")
        if not isinstance(betas, list | tuple) or len(betas) != 2:
            raise InputError("betas", "must be a pair, such as (0.9, 0.999)")
        options["beta1"], options["beta2"] = betas
    options = {name: value for name, value in options.items() if value is not None}
    given = {"K": K, "d": d, "L": L, "gap": gap, "noise_variance": noise_variance}
    stated = _read(given | {"gamma": 1 if gamma is None else gamma, "x1_max": x1_max})

    flat = [item for source in sources for item in (source if isinstance(source, list | tuple) else [source])]
    measurements = [source for source in flat if _is_measurement(source)]
    if len(measurements) > 1:
        raise InputError("sources", "may include only one measurement")
    config = gather([source for source in flat if not _is_measurement(source)], bool(options))

    known = _read({"K": stated.get("K") or config.count_steps(), "d": config.d}) | stated
    starts = [draft.x1_max for draft in config.groups if draft.x1_max is not None]
    if starts:
        known.setdefault("x1_max", max(starts))
    measured = _read({n: getattr(m, n) for m in measurements for n in _MEASURED if n not in known})
    problem = measured | known
    defaults = {
        n: f.default_of for n, f in config.groups[0].fields.items() if f.default_of and n not in options
    }
    groups = _groups(config, options, problem, own_starts=x1_max is None)
    return Audit(config.tool, groups, problem, defaults, tuple(measured))


def _is_measurement(source: object) -> bool:
    return all(hasattr(source, name) for name in _MEASURED)


def _read(inputs: Mapping[str, object]) -> dict[str, Fraction]:
    return {name: read(name, value, FIELDS[name][1]) for name, value in inputs.items() if value is not None}


def _groups(
    config: Config, options: Mapping[str, object], problem: Mapping[str, Fraction], own_starts: bool
) -> tuple[Group, ...]:
    alike: dict[tuple[Hyperparameters, tuple[Departure, ...]], list[Draft]] = {}
    for draft in config.groups:
        settings = draft.settle(options)
        outside = (*config.departures, *draft.departures)
        outside = tuple(one for one in outside if settings.weight_decay or one.kind not in ONLY_WITH_DECAY)
        alike.setdefault((settings, outside), []).append(draft)
    distinct = len({settings for settings, _ in alike})
    differ = (Departure(Kind.GROUPS, f"{distinct} groups with different settings"),) if distinct > 1 else ()

    groups = []
    for (settings, outside), drafts in alike.items():
        starts = [draft.x1_max for draft in drafts if draft.x1_max is not None and own_starts]
        own = {**problem, "x1_max": max(starts)} if starts else problem
        origins = {name: "given" if name in options else _origin(drafts[0].fields[name]) for name in DOMAINS}
        groups.append(Group(settings, own, outside + differ, origins))
    return tuple(groups)


def _origin(field: Field) -> str:
    return f"{field.default_of}'s default" if field.default_of else f"{field.name} in {field.file}"
