"""The search for witnesses is not trusted: when it errs, the kernel proves nothing."""

from dataclasses import replace
from fractions import Fraction

import pytest

from proofs import constants
from proofs.report import check_constants
from tests.proofs.test_real_runs import CASES, world_of


def test_an_estimate_that_is_too_hopeful_proves_nothing(monkeypatch):
    honest = constants.best
    monkeypatch.setattr(constants, "best", lambda root: replace(honest(root), bound=0))
    monkeypatch.setattr(constants, "_MOST_SPLITS", 4)
    (outcome,) = check_constants(Fraction(3, 2), Fraction(30)).outcomes
    assert not outcome.proved
    assert "could not be shown" in str(outcome.failure)


def test_a_proof_by_cases_rests_on_no_case():
    (proof,) = check_constants(Fraction(6), Fraction(4)).outcomes[0].proofs
    assert any(line.kind == "cases" and len(line.why) > 1 for line in proof.lemma.all_lines)
    world, _ = world_of(proof, CASES["noisy, at the limits"])
    assert all(world.holds(said) for fact in proof.match.facts for said in (fact.statement, *fact.hypotheses))


@pytest.mark.parametrize("root", [Fraction(1), Fraction(1, 2), Fraction(1, 10), Fraction(1, 10**30)])
def test_the_best_estimate_lies_between_the_hard_ramp_and_the_sharp_bound(root):
    assert 1.78 < constants.best(root).bound <= 3 + 6.5 * root
