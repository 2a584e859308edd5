"""`check_optimizer`: read what the user asks for, run the checks, and gather the report."""

import time
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from functools import partial
from typing import Any

from bounds.calculator.reading import MOMENTUM, POSITIVE, WHOLE, choose, read
from bounds.errors import InputError
from bounds.testing import conventions, loading, quoting
from bounds.testing.adapters import adapter_for
from bounds.testing.adapters.base import SETTINGS
from bounds.testing.checks import CHECKS
from bounds.testing.checks.check import EFFORTS, Check
from bounds.testing.formats import DTYPES
from bounds.testing.report import Report
from bounds.testing.running import Runner, excused
from bounds.testing.subject import Subject, acquainted

Factory = Callable[..., Any] | str
SECONDS = 150
"""The time budget at the default effort."""

_VARIED = (*SETTINGS, "learning_rate", "b1", "b2")
_ALIASES = {"fp32": "float32", "fp64": "float64", "bf16": "bfloat16", "fp16": "float16", "half": "float16"}


def check_optimizer(
    factory: Factory,
    *,
    expect: str = "pytorch",
    options: Mapping[str, Any] | None = None,
    checks: Iterable[str] | str | None = None,
    expected_failures: Mapping[str, str] | None = None,
    dtypes: Iterable[Any] | str | None = None,
    device: Any = "cpu",
    tolerance: Any = 0,
    effort: str = "default",
    seconds: Any = None,
    seed: Any = 0,
    framework: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Report:
    """Find out which rule an optimizer follows, and look for faults in it.

    `factory` is called as `torch.optim.AdamW` is, or as `optax.adamw` is, or is a NumPy function
    `step(x, g, state, lr=, betas=, eps=, weight_decay=)`. It may be named as "module:name" or "path.py:name".
    `options` are further keywords for it.

    `expect` names the rule that it should follow, or is "none". `checks` are names of checks or of their
    sections, and `expected_failures` gives a reason for each check that is known to fail. `tolerance` is for
    quantised state: how far a stored moment may be off, as a share of the largest in its tensor. Fixed
    examples always run, and drawn cases stop when a budget of `seconds` is spent.

    >>> def signed(x, g, state, lr, **ignored):
    ...     return x - lr * (1.0 * (g > 0) - (g < 0))
    >>> report = check_optimizer(signed, checks="rule")
    >>> report.ok, report.rule, report.theorems
    (False, 'unknown', ())
    """
    chosen, excuses = selected(checks), read_excuses(expected_failures)
    effort = choose("effort", effort, {name: name for name in EFFORTS})
    budget = SECONDS * EFFORTS[effort] if seconds is None else float(read("seconds", seconds, POSITIVE))
    seed, tolerance = int(read("seed", seed, WHOLE)), float(read("tolerance", tolerance, MOMENTUM))
    rule, formats = conventions.expected(expect), _read_dtypes(dtypes)
    built, source = _configured(factory, options or {})
    adapter = adapter_for(built, framework, str(device))
    configured = isinstance(built, partial) or dtypes is not None or adapter.device != "cpu"
    with adapter.isolated():
        subject = acquainted(Subject(adapter, rule, formats, tolerance))
        runner, outcomes = Runner(subject, source, effort, seed, configured), []
        end = time.monotonic() + budget
        for done, check in enumerate(chosen):
            progress(done / len(chosen))
            share = max(3 * (end - time.monotonic()) / (len(chosen) - done + 2), budget / len(CHECKS))
            outcomes.append(excused(runner.outcome(check, share), excuses.get(check.name)))
        found = subject.rule
    return Report(
        optimizer=label(factory, options),
        framework=adapter.name,
        rule=found.name if found else "unknown",
        rule_summary=found.summary if found else "none that the checker knows",
        expected=rule.name if rule else "none",
        theorems=tuple(theorem.id for theorem in found.theorems) if found else (),
        seed=seed,
        outcomes=tuple(outcomes),
    )


def selected(names: Iterable[str] | str | None) -> list[Check]:
    """The named checks and sections. The stepwise ones use whichever rule was found, so `rule` comes too."""
    if names is None:
        return list(CHECKS.values())
    words = [
        _known("checks", word, [*CHECKS, *(c.section for c in CHECKS.values())]) for word in _words(names)
    ]
    if not words:
        raise InputError("checks", "names no check")
    chosen = [check for check in CHECKS.values() if check.name in words or check.section in words]
    needs_rule = any(check.section == "stepwise" for check in chosen)
    return [check for check in CHECKS.values() if check in chosen or (needs_rule and check.name == "rule")]


def read_excuses(given: Mapping[str, str] | None) -> dict[str, str]:
    if not isinstance(given or {}, Mapping) or not all(
        str(reason).strip() for reason in (given or {}).values()
    ):
        raise InputError("expected_failures", "needs a reason for each check that is expected to fail")
    return {_known("expected_failures", name, CHECKS): str(reason) for name, reason in (given or {}).items()}


def label(factory: Factory, options: Mapping[str, Any] | None = None) -> str:
    """A short name for reports and for test ids."""
    if isinstance(factory, partial):
        return label(factory.func, {**factory.keywords, **(options or {})})
    name = factory if isinstance(factory, str) else getattr(factory, "__name__", type(factory).__name__)
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in options.items())})" if options else name


def _configured(factory: Factory, options: Mapping[str, Any]) -> tuple[Callable[..., Any], str]:
    """The factory with its options, and the source that gives the same."""
    for name in options:
        if name in _VARIED:
            raise InputError("options", f"{name} cannot be fixed: the checks vary it")
        if not str(name).isidentifier():
            raise InputError("options", f"{name!r} is not the name of a keyword")
    built, source = loading.load(factory) if isinstance(factory, str) else (factory, None)
    if options and callable(built):
        built = partial(built, **options)
    return built, quoting.source(built, source)


def _read_dtypes(given: Iterable[Any] | str | None) -> tuple[str, ...]:
    if given is None:
        return DTYPES
    names = (word.removeprefix("torch.") for word in _words(given))
    wanted = {_known("dtypes", _ALIASES.get(name, name), DTYPES) for name in names}
    if not wanted - {"complex64"}:
        raise InputError("dtypes", f"must include one of {', '.join(DTYPES[:-1])}")
    return tuple(dtype for dtype in DTYPES if dtype in wanted)


def _words(given: Any) -> list[str]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str | type) else [given]
    return [word for item in items for word in str(getattr(item, "__name__", item)).replace(",", " ").split()]


def _known(argument: str, word: str, names: Iterable[str]) -> str:
    names, spelled = list(dict.fromkeys(names)), str(word).strip().lower().replace("_", "-")
    if spelled in names:
        return spelled
    near = get_close_matches(spelled, names, 1)
    hint = f"did you mean {near[0]}?" if near else f"choose from {', '.join(names)}"
    raise InputError(argument, f"{word!r} is not known: {hint}")
