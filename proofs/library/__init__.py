"""The proofs. A function that returns a lemma is cached, so each lemma is checked once for all its uses."""

from collections.abc import Callable

from bounds.statements import THEOREMS, Theorem
from bounds.statements.rules import Rule
from proofs.conclusion import Proof, conclude
from proofs.lemma import Lemma
from proofs.library import corollaries, corrected, sgd, uncorrected, updates
from proofs.terms import require

LAST_LEMMA: dict[str, Callable[[], Lemma]] = {
    "update-size": updates.update_size,
    "iterate-drift": updates.iterates,
    "iterate-bound": updates.decayed_iterates,
    "adamw-general": uncorrected.general,
    "adamw-pytorch-general": corrected.general,
    "adamw-sharp": corollaries.sharp,
    "adamw": corollaries.published,
    "adamw-low-noise": corollaries.low_noise,
    "adamw-eps-outside": corollaries.eps_outside,
    "adamw-pytorch": corollaries.pytorch,
    "sgd": sgd.tuned,
    "frozen": sgd.frozen,
}


def marked_proved() -> list[Theorem]:
    """Every statement that is marked as proved, in an order in which each builds on those before it."""
    order = {name: place for place, name in enumerate(LAST_LEMMA)}
    theorems = [theorem for theorem in (*THEOREMS.values(), sgd.FROZEN) if theorem.basis == "proved"]
    return sorted(theorems, key=lambda theorem: order.get(theorem.id, len(order)))


def prove(theorem: Theorem) -> list[Proof]:
    """One proof for each of the theorem's rules. Raises `Refused` if any does not check."""
    require(theorem.id in LAST_LEMMA and bool(theorem.rules), f"there is no proof of {theorem.id}")
    last = LAST_LEMMA[theorem.id]()
    return [
        conclude(theorem, rule, *([updates.adamw(rule)] if isinstance(rule, Rule) else []), last)
        for rule in theorem.rules
    ]
