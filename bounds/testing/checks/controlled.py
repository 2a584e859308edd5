"""What the checks that need no reference share: mild cases, each compared with a control."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bounds.testing.cases import Case
from bounds.testing.checks.check import USUAL, Check, Judge, Kit
from bounds.testing.checks.judges import against_control
from bounds.testing.drawing import MILD, Space
from bounds.testing.features import FEATURES, RULE_OPTIONS

OTHER = USUAL._replace(lr=0.03, beta1=0.6, beta2=0.7, eps=0.1, weight_decay=0.5)
TWO = (USUAL, OTHER)
invariant = partial(Check, section="invariants")
mild = partial(Space, settings=MILD, textures=("calm",), steps=(3, 6, 2, 12))


def calm(kit: Kit) -> Callable[..., Case]:
    return partial(kit.case, texture="calm")


def unchanged_by(feature: str) -> Judge:
    return lambda subject, case: against_control(subject, case, FEATURES[feature].removed(case))


def noted(judge: Judge, cause: str) -> Judge:
    return lambda subject, case: (
        (found := judge(subject, case)) and replace(found, severity="note", cause=cause)
    )


def with_options(kit: Kit, *cases: Case) -> list[Case]:
    """`cases`, and the first of them again with each option that changes the rule."""
    names = [name for name in RULE_OPTIONS if not kit.subject.lacks(name)]
    return [*cases, *(replace(cases[0], options={name: True}) for name in names)]
