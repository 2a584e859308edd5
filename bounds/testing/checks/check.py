"""A named check: the cases that it runs, and the judge of each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple
from zlib import crc32

import numpy as np

from bounds.testing import patterns
from bounds.testing.adapters.failures import Crash
from bounds.testing.cases import Case, Group
from bounds.testing.drawing import FLOAT16_EPS, Space, draw_cases
from bounds.testing.features import PATH_OPTIONS
from bounds.testing.mismatches import Mismatch
from bounds.testing.subject import Subject

Section = Literal["identity", "stepwise", "invariants", "theory"]
Judge = Callable[[Subject, Case], Mismatch | None]

EFFORTS = {"quick": 0.25, "default": 1, "thorough": 10}
"""How many cases Hypothesis draws, as a multiple of the default."""

USUAL = Group(eps=FLOAT16_EPS, weight_decay=0.1)
"""Most examples share these settings and a few shapes, since some optimizers compile for each new one."""
_LONGEST_REPEAT = 400  # steps


class Kit(NamedTuple):
    """What a check builds its examples with."""

    subject: Subject
    rng: np.random.Generator
    thorough: bool

    def case(
        self,
        *tensors: dict[str, Any],
        steps: int = 6,
        groups: tuple[Group, ...] = (USUAL,),
        texture: patterns.Texture = "varied",
        dtype: str | None = None,
        **fields: Any,
    ) -> Case:
        """Each of `tensors` has arguments for `patterns.tensor`. With none, there is one matrix."""
        shared: dict[str, Any] = {"texture": texture, "dtype": dtype or self.subject.dtype}
        made = (
            patterns.tensor(self.rng, steps, groups[each.get("group", 0)], **(shared | each))
            for each in tensors or [{}]
        )
        return Case(tuple(made), groups, **fields)


@dataclass(frozen=True)
class Check:
    """It runs `examples`, and then `count` cases from `space` at the default effort."""

    name: str
    section: Section
    summary: str
    judge: Judge
    examples: Callable[[Kit], list[Case]]
    space: Space | None = None
    count: int = 12
    needs: tuple[str, ...] = ()
    """Features, of which the optimizer must have one."""
    shrinks: bool = True
    paths: tuple[str, ...] = PATH_OPTIONS
    """The code paths on which its examples run once more, unless the effort is quick."""

    def chosen(self, subject: Subject, effort: str, seed: int) -> list[Case]:
        cases = self.examples(Kit(subject, np.random.default_rng(self._seed(seed)), effort == "thorough"))
        cases = [case for case in cases if all(tensor.dtype in subject.dtypes for tensor in case.tensors)]
        again = [c for c in cases if c.steps <= _LONGEST_REPEAT and not c.options.keys() & PATH_OPTIONS]
        paths = [name for name in self.paths if again and effort != "quick" and subject.has_other_path(name)]
        return cases + [
            replace(case, options={**case.options, name: True}) for name in paths for case in again
        ]

    def drawn(self, subject: Subject, effort: str, seed: int) -> Iterator[Case]:
        if self.space:
            dtypes = tuple(each for each in self.space.dtypes or [subject.dtype] if each in subject.dtypes)
            count = round(self.count * EFFORTS[effort])
            yield from (
                draw_cases(replace(self.space, dtypes=dtypes), count, self._seed(seed)) if dtypes else ()
            )

    def verdict(self, subject: Subject, case: Case) -> Mismatch | None:
        """What the judge says, with a crash as one more kind of mismatch. It may raise `Refusal`."""
        try:
            return self.judge(subject, case)
        except Crash as crash:
            return Mismatch(case, error=str(crash))

    def _seed(self, seed: int) -> int:
        return seed << 32 | crc32(self.name.encode())
