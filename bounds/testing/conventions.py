"""The rules that the checker knows: those of `statements.rules`, with further conventions as data on top."""

import itertools
from dataclasses import dataclass, replace
from functools import cache

from bounds.errors import InputError
from bounds.statements import THEOREMS, Theorem, rules


@dataclass(frozen=True)
class Convention:
    """One of AdamW's many rules. The defaults are PyTorch's, and `MODIFIERS` has the other values."""

    eps: str = "outside"
    correction: str = "both"
    decay: str = "before"
    momentum: str = "plain"
    amsgrad: str = "no"
    maximize: bool = False
    # These two matter only for complex weights, and when the betas change, so no rule is named after them.
    square: str = "parts"
    masses: str = "powers"
    lead: int = 0
    """How far ahead its step count is. That is no rule, but a common slip."""

    @property
    def rule(self) -> rules.Rule:
        """The stated rule that this one builds on."""
        return rules.Rule("", "", self.eps.startswith("inside"), self.correction != "none")

    @property
    def stated(self) -> rules.Rule | None:
        """The rule of the theorems that this one is, if any. How ε is passed does not change the rule."""
        squared = replace(self, eps="inside") if self.rule.epsilon_inside else self
        return _STATED.get(squared)

    @property
    def theorems(self) -> tuple[Theorem, ...]:
        return tuple(t for t in THEOREMS.values() if t.basis == "proved" and self.stated in t.rules)

    @property
    def name(self) -> str:
        """What `expect` takes: a named rule, with any modifiers after a `+`."""
        spellings = ([name, *more] for name in NAMED if (more := self._beyond(NAMED[name])) is not None)
        words = min(spellings, key=lambda words: (len(words), words[0] != "pytorch"))
        return "+".join(words[1:] if words[0] == "pytorch" and words[1:] else words)

    @property
    def summary(self) -> str:
        differences = [MODIFIERS[name][2] for name in self._beyond(PYTORCH) or ()]
        return "; ".join(differences) or "m̂/(√v̂ + eps) with bias correction, and decoupled decay"

    def _beyond(self, base: "Convention") -> list[str] | None:
        names = [
            n for n, (key, value, _) in MODIFIERS.items() if getattr(self, key) == value != getattr(base, key)
        ]
        return names if _modified(base, names) == self else None


MODIFIERS: dict[str, tuple[str, str | bool, str]] = {
    "eps-first": ("eps", "first", "eps is added before the bias correction"),
    "eps-inside": ("eps", "inside", "eps² is added under the root"),
    "eps-root": ("eps", "inside unsquared", "eps itself is added under the root"),
    "uncorrected": ("correction", "none", "there is no bias correction"),
    "v-uncorrected": ("correction", "m", "only the first moment's bias is corrected"),
    "m-uncorrected": ("correction", "v", "only the second moment's bias is corrected"),
    "decay-after": ("decay", "after", "the decay comes after the update"),
    "l2": ("decay", "l2", "the decay is an L2 penalty in the gradient, not decoupled"),
    "unscaled-decay": ("decay", "unscaled", "the decay is not multiplied by lr"),
    "no-decay": ("decay", "none", "there is no weight decay"),
    "nesterov": ("momentum", "dozat", "the momentum is Nesterov's, as in optax"),
    "nesterov-simple": (
        "momentum",
        "simple",
        "the momentum is Nesterov's, with one correction for both terms",
    ),
    "nesterov-scheduled": ("momentum", "scheduled", "the momentum is Nesterov's, on torch's NAdam schedule"),
    "amsgrad": ("amsgrad", "v", "it divides by the largest v so far (AMSGrad)"),
    "amsgrad-corrected": (
        "amsgrad",
        "corrected",
        "it divides by the largest v̂ so far (AMSGrad, as in optax)",
    ),
    "maximize": ("maximize", True, "it climbs the gradient"),
}


def _modified(base: Convention, names: list[str]) -> Convention:
    return replace(base, **{MODIFIERS[name][0]: MODIFIERS[name][1] for name in names})  # type: ignore[arg-type]


_STATED = {
    Convention("inside" if r.epsilon_inside else "outside", "both" if r.bias_correction else "none"): r
    for r in rules.RULES.values()
}
_OF = {rule: convention for convention, rule in _STATED.items()}
PYTORCH = _OF[rules.PYTORCH]
NAMED = {
    "pytorch": PYTORCH,
    "keras": _modified(PYTORCH, ["eps-first"]),
    "transformers": _modified(PYTORCH, ["eps-first", "decay-after"]),
    "mlx": _OF[rules.EPS_OUTSIDE],
    "theorem": _OF[rules.THEOREM],
    "optax": PYTORCH,
    rules.EPS_OUTSIDE.name: _OF[rules.EPS_OUTSIDE],
}


def expected(text: str) -> Convention | None:
    """The rule that `text` names, or None for "none".

    >>> expected("Keras + amsgrad").name, expected("eps-first+decay-after").name, expected("none")
    ('keras+amsgrad', 'transformers', None)
    """
    words = [word.strip() for word in str(text).lower().replace("_", "-").split("+")]
    if words == ["none"]:
        return None
    base = NAMED[words.pop(0)] if words[0] in NAMED else PYTORCH
    if unknown := [word for word in words if word not in MODIFIERS]:
        raise InputError(
            "expect",
            f"{unknown[0]!r} is not a rule: use none, or one of {', '.join(NAMED)}, "
            f"with any of +{', +'.join(MODIFIERS)}",
        )
    if len({MODIFIERS[word][0] for word in words}) < len(set(words)):
        raise InputError("expect", f"the modifiers in {text!r} contradict each other")
    return _modified(base, words)


def variants(base: Convention, key: str) -> list[Convention]:
    """`base` with each of the values that `MODIFIERS` has for the field `key`."""
    return [_modified(base, [name]) for name, modifier in MODIFIERS.items() if modifier[0] == key]


@cache
def without_decay() -> list[Convention]:
    """Every known rule but for the form of its decay, those nearest to PyTorch's first."""
    keys = dict.fromkeys(key for key, _, _ in MODIFIERS.values() if key != "decay")
    choices = [[None, *(name for name in MODIFIERS if MODIFIERS[name][0] == key)] for key in keys]
    picks = sorted(([name for name in pick if name] for pick in itertools.product(*choices)), key=len)
    return [_modified(PYTORCH, names) for names in picks]
