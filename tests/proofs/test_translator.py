"""A theorem is read as it is written, and facts prove only the theorem that they are about."""

import itertools
from dataclasses import replace
from types import SimpleNamespace

import pytest
import sympy

from bounds.statements import THEOREMS, Assumption, rules
from bounds.statements import symbols as s
from proofs import kernel
from proofs.conclusion import conclude
from proofs.lemma import Lemma
from proofs.terms import STEPS, Refused, Span
from proofs.translator import L, Match, claims, conditions, gap, givens, read, run, v_mass, x

BARE = replace(THEOREMS["sgd"], id="bare", choices={}, hypotheses={}, claims=(s.L**2 >= 0,))


def match(facts=(), **changes):
    return Match(replace(BARE, **changes), rules.SGD, (kernel.square(L), kernel.square(x.at(1)), *facts))


@pytest.mark.parametrize(
    "expression",
    [
        *(s.L * 0.5, s.L**0.5, sympy.pi, sympy.I, sympy.oo, sympy.log(s.L), sympy.cbrt(s.L), s.L**s.d),
        *(sympy.Symbol("L", positive=True), sympy.Dummy("L"), s.Harmonic(s.d), s.mean_l1, s.x_max, s.min_l1),
    ],
    ids=str,
)
def test_what_the_kernel_cannot_mean_is_refused(expression):
    with pytest.raises(Refused):
        read(expression)


def test_a_relation_keeps_its_direction_and_strictness():
    written = {"a": s.gap > 1, "b": s.gap >= 1, "c": s.gap < 1, "d": s.gap <= 1}
    given = givens(replace(BARE, hypotheses=written), rules.SGD)
    assert [given[name] for name in written] == [gap > 1, gap >= 1, gap < 1, gap <= 1]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"definitions": {s.T1: s.T1 + 1}}, "in terms of itself"),
        ({"definitions": {s.T1: s.eta + 1}, "choices": {s.eta: s.T1}}, "in terms of itself"),
        ({"definitions": {s.mean_l1: sympy.S.Zero}}, "cannot stand here"),
        ({"definitions": {s.T1: s.mean_l1}}, "cannot stand here"),
        ({"definitions": {s.T1**2: -sympy.S.One}}, "cannot be given a value"),
        ({"definitions": {s.K: sympy.S.Zero}}, "cannot be given a value"),
        ({"choices": {s.x1_max: -sympy.S.One}}, "cannot be given a value"),
        ({"hypotheses": {"small": s.mean_l1 <= 0}}, "cannot stand here"),
        ({"hypotheses": {"different": sympy.Ne(s.L, 0)}}, "not an inequality"),
        ({"hypotheses": {"descent": s.L > 0}}, "same name"),
        ({"claims": (s.x_max <= s.x_last,)}, "two maxima"),
        ({"claims": ()}, "no claim"),
        ({"rules": (rules.PYTORCH,)}, "no claim"),
    ],
)
def test_a_theorem_that_would_be_true_for_no_good_reason_is_refused(changes, cause):
    assert match().used == ()
    with pytest.raises(Refused, match=cause):
        match(**changes)


def test_an_assumption_gives_only_what_follows_from_it():
    def given(*assumptions):
        return set(givens(replace(BARE, assumptions=assumptions), rules.SGD)) - {"x", "start"}

    assert given() == set()
    assert given(Assumption.SMOOTH) == {"Lipschitz", "descent"}
    assert given(Assumption.BOUNDED_BELOW) == {"floor", "initial gap"}
    # A biased g may have a small variance and yet lie far from ∇f.
    assert given(Assumption.BOUNDED_VARIANCE) == {"total variance"}


def test_a_claim_must_be_shown_to_have_a_meaning():
    """The kernel takes 1/0 as 0, so that to it this holds for any gap. A theorem may not lean on that."""
    claim, square = {"claims": (s.gap**-2 >= 0,)}, kernel.square(1 / gap)
    with pytest.raises(Refused, match="sign condition"):
        match([square], **claim)
    assert match([square, kernel.assume(gap > 0)], hypotheses={"gap": s.gap > 0}, **claim).used == ("gap",)


def test_so_must_a_hypothesis_and_the_rule():
    rooted = replace(BARE, hypotheses={"root": sympy.sqrt(s.gap) <= 1})
    assert (gap >= 0).on(STEPS) in conditions(rooted, rules.SGD)
    assert (v_mass > 0).on(STEPS) in conditions(BARE, rules.PYTORCH)


def test_a_maximum_is_bounded_at_every_step_and_in_every_coordinate():
    assert claims(replace(BARE, claims=(s.x_max < s.L,)), rules.SGD) == [(abs(x) < L).on(STEPS)]
    for partial in ((abs(x) < L).on(Span(2, 0)), abs(x) <= L, abs(x.at(1)) < L):
        assert not partial.implies((abs(x) < L).on(STEPS))


def test_facts_do_not_carry_over_to_another_theorem_or_rule(proofs):
    made = [proof.match for some in proofs.values() for proof in some]
    for one, other in itertools.permutations(made, 2):
        with pytest.raises(Refused, match=r"does not assume|is not proved"):
            Match(other.theorem, other.rule, one.facts)


def test_assuming_the_claim_proves_nothing():
    theorem, p = replace(BARE, claims=(s.L <= 0,)), Lemma("Wishful")
    p.suppose("wish", L <= 0)
    with pytest.raises(Refused, match="does not assume"):
        Match(theorem, rules.SGD, (p.lines[0].fact,))
    with pytest.raises(Refused, match="only facts"):
        Match(theorem, rules.SGD, (SimpleNamespace(statement=L <= 0, hypotheses=()),))


def test_a_proof_cannot_choose_the_value_of_the_theorems_variable():
    p = Lemma("A sample value")
    p.have("small", L <= 1, using=[p.let(L, 1)])
    with pytest.raises(Refused, match="a claim of bare is not proved"):
        conclude(replace(BARE, claims=(s.L <= 1,)), rules.SGD, p)


def test_a_class_of_methods_has_no_recurrence():
    with pytest.raises(Refused, match="no recurrence"):
        run(rules.DETERMINISTIC)
