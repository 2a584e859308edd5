"""Whatever is marked as proved has a proof that checks, and the proof breaks if anything in it is changed."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

from bounds.statements import THEOREMS, Assumption, symbols
from proofs import kernel, library
from proofs.kernel import NEGATION
from proofs.report import check, check_all
from proofs.terms import ZERO, Refused, term
from proofs.translator import ASSUMED, Match

MARKED = {theorem.id: theorem for theorem in library.marked_proved()}


@pytest.mark.parametrize("name", [name for name in THEOREMS if THEOREMS[name].basis == "proved"])
def test_a_statement_marked_proved_has_a_proof_for_each_of_its_rules(name):
    theorem = THEOREMS[name]
    matches = [proof.match for proof in library.prove(theorem)]
    assert all(type(match) is Match and match.theorem is theorem for match in matches)
    assert tuple(match.rule for match in matches) == theorem.rules


def test_no_proof_is_left_without_its_mark():
    assert set(library.LAST_LEMMA) == set(MARKED)


@pytest.mark.parametrize(
    "stale",
    [
        replace(THEOREMS["sgd-lower"], basis="proved"),
        replace(THEOREMS["adamw"], claims=(symbols.mean_l1 <= symbols.T1,)),
        replace(THEOREMS["adamw"], rules=THEOREMS["update-size"].rules),
        replace(THEOREMS["adamw"], rules=()),
    ],
    ids=["no proof", "another claim", "more rules", "no rule"],
)
def test_a_stale_mark_is_noticed(stale, monkeypatch, cli):
    monkeypatch.setitem(THEOREMS, stale.id, stale)
    assert [outcome.theorem for outcome in check_all().outcomes if not outcome.proved] == [stale]
    outcome = cli("prove")
    assert (outcome.status, f"{stale.id}: NOT PROVED" in outcome.out) == (1, True)


def test_every_step_checks_again_from_its_recorded_reason(facts):
    for fact in facts:
        rule, *arguments = fact.reason
        assert getattr(kernel, rule.__name__) is rule
        again = rule(*arguments)
        made = [(new.statement, new.hypotheses) for new in (again if rule is kernel.counting else [again])]
        assert (fact.statement, fact.hypotheses) in made


def mutants(claim, certificate):
    """The claim made a hair stronger; and each product that is not zero dropped, reweighted or cut short."""
    yield replace(claim, term=claim.term - Fraction(1, 10**30)), certificate
    for n, (weight, *factors) in enumerate(certificate):
        values = [claim.term if factor is NEGATION else factor.term for factor in factors]
        if ZERO not in (term(weight), *values):
            changes = [[], [(weight * Fraction(1001, 1000), *factors)], [(-weight, *factors)]]
            if values and values[-1] not in (term(1), term(-1)):
                changes.append([(weight, *factors[:-1])])
            yield from ((claim, (*certificate[:n], *new, *certificate[n + 1 :])) for new in changes)


def test_every_certificate_breaks_under_every_mutation(facts):
    certificates = [fact.reason[1:] for fact in facts if fact.reason[0] is kernel.algebra]
    survivors, count = [], 0
    for mutant in (mutant for pair in certificates for mutant in mutants(*pair)):
        count += 1
        with suppress(Refused):
            survivors.append(kernel.algebra(*mutant))
    print(f"{count} mutants of {len(certificates)} certificates")
    assert survivors == []
    assert count > 3 * len(certificates) > 0


def without(theorem, name):
    """The theorem less that hypothesis, definition or choice, or less an assumption that gives it."""
    if name in ASSUMED:
        return [replace(theorem, assumptions=tuple(set(Assumption) - {one})) for one in ASSUMED[name][0]]
    return [
        replace(theorem, **{field: {key: value for key, value in items.items() if str(key) != name}})
        for field in ("hypotheses", "definitions", "choices")
        if name in map(str, items := getattr(theorem, field))
    ]


@pytest.mark.parametrize("name", MARKED)
def test_dropping_a_hypothesis_that_is_used_breaks_the_proof(name, proofs):
    for match in (proof.match for proof in proofs[name]):
        weakened = [theorem for used in match.used for theorem in without(match.theorem, used)]
        assert len(weakened) >= 5
        for theorem in weakened:
            with pytest.raises(Refused, match="does not assume"):
                replace(match, theorem=theorem)


@pytest.mark.parametrize(
    "loosened",
    [
        {"beta ceiling": symbols.beta < 1},
        {"decay limit": symbols.decay <= 1},
        {"gamma at most 1": symbols.gamma <= 2},
    ],
    ids=lambda change: next(iter(change)),
)
def test_the_library_says_which_hypothesis_it_misses(loosened):
    sharp = THEOREMS["adamw-sharp"]
    outcome = check(replace(sharp, hypotheses={**sharp.hypotheses, **loosened}))
    assert not outcome.proved
    assert "adamw-sharp does not give" in str(outcome.failure)


@pytest.mark.parametrize("name", MARKED)
def test_the_facts_prove_no_smaller_bound(name, proofs):
    match = proofs[name][0].match
    for n, claim in enumerate(match.theorem.claims):
        claims = list(match.theorem.claims)
        claims[n] = claim.func(claim.lhs, claim.rhs * sympy.Rational(999, 1000))
        with pytest.raises(Refused, match="a claim of"):
            replace(match, theorem=replace(match.theorem, claims=tuple(claims)))
