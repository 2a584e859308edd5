"""What every framework's adapter does: write a case as a short program, and run that program.

The text that runs is the text of the reproducer, so the two cannot drift apart. It is made of fixed phrases
and numbers alone. The factory and the arrays reach it as objects.
"""

import random
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import signature
from typing import Any, ClassVar

import numpy as np

from bounds.testing.adapters.failures import PROGRAM, classified
from bounds.testing.cases import PADDING, Case, Group, Layout
from bounds.testing.formats import Array

SETTINGS = ("lr", "betas", "eps", "weight_decay")

# The same expressions make a view of `t` in torch and in NumPy, with `pad` in the memory beside it.
_VIEWS = {
    "transposed": "DENSE(t.swapaxes(0, -1)).swapaxes(0, -1)",
    "channels_last": "DENSE(t.swapaxes(1, -1)).swapaxes(1, -1)",
    "strided": "XP.stack([t, pad], -1)[..., 0]",
    "columns": "XP.concatenate([t, pad], -1)[..., : t.shape[-1]]",
    "offset": "XP.stack([pad, t, pad])[1, ...]",
}


@dataclass(frozen=True)
class Adapter(ABC):
    """Shows one optimizer to the checks. `takes` are the settings that its factory accepts."""

    factory: Callable[..., Any]
    device: str = "cpu"
    takes: tuple[str, ...] = SETTINGS

    name: ClassVar[str]
    imports: ClassVar[tuple[str, ...]]
    optional: ClassVar[tuple[str, ...]] = ()
    """The features that an optimizer of this framework may lack without saying so."""

    @abstractmethod
    def helpers(self, case: Case) -> list[str]:
        """The functions that `body` calls, among them `values`, which gives a flat float64 copy."""

    @abstractmethod
    def body(self, case: Case) -> list[str]:
        """Statements that run `case`, from `factory`, `START` and `GRADIENTS`, and return its history."""

    @abstractmethod
    def lacks(self, feature: str) -> str | None:
        """Why this framework, or this optimizer, cannot be given `feature`."""

    def declares(self, option: str) -> bool:
        """Whether the optimizer claims to have `option`, and does not merely swallow it."""
        return option in parameters(self.factory)

    def keeps_in_groups(self, option: str) -> bool:
        """Whether each parameter group has its own value of `option`."""
        return False

    def handles_complex(self) -> bool:
        """Whether it was written with complex weights in mind."""
        return False

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """Silence warnings, and put back the global state that a run may change."""
        python_state, numpy_state = random.getstate(), np.random.get_state()
        random.seed(0)
        np.random.seed(0)
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)

    def program(self, **cases: Case) -> list[str]:
        """The helpers, and one function for each of `cases`."""
        blocks = dict.fromkeys(helper for case in cases.values() for helper in self.helpers(case))
        return [*blocks, *("\n".join([f"def {n}():", *indented(self.body(c))]) for n, c in cases.items())]

    def run(self, case: Case) -> list[Array]:
        """For each tensor, one row for each moment at which `case` records it."""
        rows = [[None if row[0] != row[0] else row for row in tensor.gradients] for tensor in case.tensors]
        namespace = {"factory": self.factory, "START": [t.start for t in case.tensors], "GRADIENTS": rows}
        exec(compile("\n".join([*self.imports, *self.program(run=case)]), PROGRAM, "exec"), namespace)
        try:
            history = namespace["run"]()  # type: ignore[operator]
            return [np.array(frames) for frames in zip(*history, strict=True)]
        except Exception as error:
            raise classified(error, case) from error

    def keywords(self, group: Group, options: Mapping[str, bool], **spelled: str) -> str:
        """The settings as a torch optimizer takes them, and the options."""
        values = {"betas": (group.beta1, group.beta2), **group._asdict(), **spelled}
        given = {name: values[name] for name in self.takes} | dict(options)
        return ", ".join(f"{name}={value}" for name, value in given.items())


def parameters(factory: Callable[..., Any]) -> list[str]:
    """The names in the factory's signature."""
    try:
        return list(signature(factory).parameters)
    except ValueError:  # a compiled function may have none to show
        return []


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def gradient(case: Case, index: int, weights: str) -> str:
    """An expression for one gradient's values at `step`."""
    row = f"GRADIENTS[{index}][step]"
    if case.quadratic:
        L, sigma = case.quadratic
        noise = f"{sigma} * rng.choice([-1, 1], {case.tensors[index].size})"
        return f"{L} * values({weights}) + {row} + {noise}"
    return f"np.negative({row})" if case.negated else row


def noise_source(case: Case) -> list[str]:
    return [f"rng = np.random.default_rng({case.seed})"] if case.quadratic else []


def laid_out(expression: str, layout: Layout) -> str:
    return expression if layout == "dense" else f"{layout}({expression})"


def view_helpers(case: Case, library: str, dense: str) -> list[str]:
    used = {each for t in case.tensors for each in (t.layout, t.gradient_layout, t.resumed_layout)}
    pad = f"    pad = XP.full_like(t, {PADDING})\n"
    helpers = [f"def {n}(t):\n{pad * ('pad' in v)}    return {v}" for n, v in _VIEWS.items() if n in used]
    return [re.sub(r"DENSE(\(.*?\)\))", dense, helper.replace("XP", library)) for helper in helpers]
