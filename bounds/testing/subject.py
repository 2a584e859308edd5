"""The optimizer under test, and what has been learned of it: how to call it, what it lacks, and its rule."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from bounds.errors import InputError
from bounds.testing import conventions, patterns
from bounds.testing.adapters.base import SETTINGS, Adapter
from bounds.testing.adapters.failures import Crash, Refusal
from bounds.testing.cases import Case, Change, Group, Tensor
from bounds.testing.conventions import Convention
from bounds.testing.drawing import added_at
from bounds.testing.features import FEATURES, PATH_OPTIONS, RULE_OPTIONS
from bounds.testing.formats import Array
from bounds.testing.mismatches import departure

# At these settings, each known rule is many bfloat16 roundings away from every other.
TELLING = Group(lr=0.3, beta1=0.7, beta2=0.8, eps=0.2, weight_decay=0.9)


@dataclass
class Subject:
    """`dtypes` are those that may be tried, and the first is the usual one."""

    adapter: Adapter
    expected: Convention | None
    dtypes: tuple[str, ...]
    tolerance: float = 0.0
    _lacking: dict[str, str | None] = field(default_factory=dict)

    @property
    def dtype(self) -> str:
        return self.dtypes[0]

    @property
    def stands_in_for_torch(self) -> bool:
        """Whether it is held to the whole of torch.optim.AdamW's interface, and not only to a rule."""
        return self.adapter.name == "torch" and self.expected == conventions.PYTORCH

    @cached_property
    def probes(self) -> list[Case]:
        """The cases that tell the rules apart: with no decay, with decay, on other shapes, and in a surge."""
        shapes: list[list[tuple[int, ...]]] = [
            [patterns.MATRIX],
            [patterns.MATRIX],
            [patterns.VECTOR, patterns.LARGE],
        ]
        groups = [TELLING._replace(weight_decay=0.0), TELLING, TELLING]
        cases = [_probe(self.dtype, group, *each) for group, each in zip(groups, shapes, strict=True)]
        surge = cases[0].tensors[0].gradients[:1] * 4.0 ** np.c_[-3:2]
        return [*cases, cases[1].each(gradients=surge)]

    @cached_property
    def rule(self) -> Convention | None:
        """The known rule that the weights follow on the probes, if there is one."""
        runs = []
        for case in self.probes:
            try:
                runs.append((case, self.adapter.run(case)))
            except Refusal:
                continue
            except Crash:
                return None

        def fits(rule: Convention, runs: list[tuple[Case, list[Array]]]) -> bool:
            return not any(departure(rule, case, history, self.tolerance) for case, history in runs)

        if len(runs) < 2:
            return None
        if self.expected and fits(self.expected, runs):
            return self.expected
        bases = (rule for rule in conventions.without_decay() if fits(rule, runs[:1]))
        rules = (rule for base in bases for rule in [base, *conventions.variants(base, "decay")])
        return next((rule for rule in rules if fits(rule, runs)), None)

    def lacks(self, feature: str) -> str | None:
        """Why `feature` cannot be tried, if it cannot."""
        if feature not in self._lacking:
            self._lacking[feature] = self.adapter.lacks(feature) or self._objection(feature)
        return self._lacking[feature]

    def has_other_path(self, option: str) -> bool:
        """Whether `option` picks a code path to try. None is, if the user has chosen one."""
        chosen = any(map(self._fixed.get, PATH_OPTIONS))
        return not chosen and self.adapter.declares(option) and not self.lacks(option)

    def fitted(self, case: Case) -> Case:
        """`case` without the features that the optimizer lacks."""
        for name, feature in FEATURES.items():
            if feature.present(case) and self.lacks(name):
                case = feature.removed(case)
        # torch's capturable path divides by lr. As with `fused` on views, it counts only if it is chosen.
        idle = any(not case.settings(group)[:, 0].all() for group in range(len(case.groups)))
        return FEATURES["capturable"].removed(case) if idle else case

    def rounds_at_random(self, dtype: str) -> bool:
        """Whether equal weights, given equal gradients, come apart. An odd size's tail would round apart."""
        tensor = Tensor(np.array([0.7]), np.array([[1.3], [-0.6], [0.9]]), patterns.LARGE, dtype)
        return bool(np.ptp(self.adapter.run(Case((tensor,), (TELLING,)))[0], axis=1).any())

    @property
    def _fixed(self) -> dict[str, Any]:
        return getattr(self.adapter.factory, "keywords", {})

    def _objection(self, feature: str) -> str | None:
        if feature in PATH_OPTIONS and self._fixed.get(feature) is False:
            return f"{feature} is switched off"
        plain = self.probes[1]
        tensor = plain.tensors[0]
        two = Case((tensor, replace(tensor, group=1)), (TELLING, TELLING))
        trials = {
            **{name: replace(plain, options={name: True}) for name in (*RULE_OPTIONS, *PATH_OPTIONS)},
            "groups": two.without_steps(0, two.steps),
            "added group": added_at(two, 1),
            "changing lr": replace(plain, changes=(Change(1, 0, "lr", 0.1),)),
            "tensor lr": replace(plain, tensor_lr=True),
            "closure": replace(plain, closure="passed"),
            "scaler": replace(plain, scaler="step"),
        }
        try:
            if feature in trials:
                self.adapter.run(trials[feature])
        except Refusal as refusal:
            return str(refusal)
        except Crash as crash:
            if (
                crash.miscalled
                and feature in ("closure", *RULE_OPTIONS, *PATH_OPTIONS)
                and "argument" in str(crash)
            ):
                return f"it does not take {feature}"
            return str(crash) if crash.miscalled or feature in self.adapter.optional else None
        return None


def acquainted(subject: Subject) -> Subject:
    """`subject` with the most settings that its factory takes, and a dtype that it accepts put first.

    Only with no rule expected is a setting dropped for any error: other optimizers give `eps` or `betas`
    other types.
    """
    callable_as: list[Adapter] = []
    for takes in (each for size in range(len(SETTINGS), -1, -1) for each in combinations(SETTINGS, size)):
        adapter = replace(subject.adapter, takes=takes)
        try:
            if dtype := next((each for each in subject.dtypes if _accepts(adapter, each)), None):
                return replace(
                    subject, adapter=adapter, dtypes=tuple(dict.fromkeys([dtype, *subject.dtypes]))
                )
        except Crash as crash:
            if crash.miscalled:
                complaint = str(crash)
                continue
        callable_as.append(adapter)
        if subject.expected:
            break
    if not callable_as:
        raise InputError("factory", f"cannot be used as a {subject.adapter.name} optimizer: {complaint}")
    return replace(subject, adapter=callable_as[0])


def _accepts(adapter: Adapter, dtype: str) -> bool:
    try:
        adapter.run(_probe(dtype, TELLING, patterns.MATRIX))
    except Refusal:
        return False
    return True


def _probe(dtype: str, group: Group, *shapes: tuple[int, ...]) -> Case:
    rng = np.random.default_rng(0)
    tensors = [patterns.tensor(rng, 5, group, shape, "calm", dtype) for shape in shapes]
    fading = np.where(np.arange(patterns.COLUMNS) % 2, 1, 0.2 ** np.arange(5)[:, None])
    return Case(tuple(replace(t, gradients=t.gradients * fading) for t in tensors), (group,))
