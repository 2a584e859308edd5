"""Each rule accepts its proper use, and refuses its classic misuse."""

import copy
import dataclasses
import itertools
import pickle
from fractions import Fraction
from math import inf
from pathlib import Path
from types import SimpleNamespace

import pytest

import proofs
from proofs import kernel
from proofs.kernel import NEGATION, Fact, algebra, assume
from proofs.terms import (
    ALWAYS,
    FIXED,
    NOW,
    ONE,
    STEPS,
    ZERO,
    Atom,
    Index,
    K,
    Reach,
    Refused,
    Span,
    Statement,
    d,
    k,
    mean,
    recurrence,
    sqrt,
    sum_i,
    sum_k,
    variable,
)
from proofs.translator import a, g, m, variance, x, xi

p, q = variable("p"), variable("q")
y = variable("y", Reach(on_k=True))
TRUSTED = {"kernel.py", "terms.py", "translator.py"}


def refused(cause):
    return pytest.raises(Refused, match=cause)


def test_a_multiplier_needs_a_known_sign():
    fact = assume(p >= 0)
    assert algebra(q**2 * p >= 0, [(1, NEGATION), (1, kernel.square(q), fact)]).hypotheses == {p >= 0}
    for claim, weight in ((q * p >= 0, q), (-p >= 0, -1), ((1 + q) * p >= 0, 1 + q)):
        with refused("not known to be positive"):
            algebra(claim, [(1, NEGATION), (weight, fact)])
    with refused("not known to be positive"):
        algebra(p >= 0, [(0, NEGATION)])


def test_only_an_equation_takes_any_multiplier_and_it_is_never_strict():
    zero = assume(p.equals(0))
    assert algebra(q * p >= 0, [(1, NEGATION), (q, zero)]).relation == "≥"
    with refused("strictly positive"):
        algebra(q >= 0, [(1, NEGATION, zero), (q, zero)])


@pytest.mark.parametrize(
    ("claim", "certificate", "cause"),
    [
        (p**2 > 0, [(1, NEGATION), (1, kernel.square(p))], "strictly positive"),
        (q >= 0, [(1, NEGATION, assume(p >= 0)), (1, assume(p * q >= 0))], "strictly positive"),
        (p >= 0, [], "strictly positive"),
        (p >= 1, [(1, NEGATION), (1, assume(p >= 0))], "add up"),
        (p >= Fraction(1, 10**400), [(1, NEGATION), (1, assume(p >= 0))], "add up"),
        (p.equals(0), [(1, NEGATION), (1, assume(p > 0))], "use equate"),
        (p**2 / 2 >= 0, [(1, NEGATION), (0.5, kernel.square(p))], "not exact"),
        (p**2 >= 0, [(True, NEGATION), (1, kernel.square(p))], "not exact"),
    ],
    ids=["strict", "cancel 0", "empty", "wrong", "nearly right", "equation", "float", "bool"],
)
def test_a_bad_certificate(claim, certificate, cause):
    with refused(cause):
        algebra(claim, certificate)


def test_a_conclusion_holds_only_where_its_premises_do():
    early, late = assume((y >= 0).on(Span(0, -1))), assume((y >= 1).on(Span(2, 3)))
    assert algebra(2 * y >= 1, [(1, NEGATION), (1, early), (1, late)]).span == Span(2, -1)
    assert kernel.equate(early, assume((y <= 0).on(STEPS))).span == Span(1, -1)
    with refused("two halves"):
        kernel.equate(early, late)


def test_a_denominator_may_not_be_zero():
    assert p * (1 / p) != ONE
    assert kernel.reciprocal(assume(p > 0)).statement == (p / p).equals(1)
    for doubtful in (p >= 0, p.equals(0)):
        with refused("may be zero"):
            kernel.reciprocal(assume(doubtful))


def test_a_root_is_squared_only_where_its_radicand_is_not_negative():
    assert sqrt(p) ** 2 != p
    assert sqrt(p**2) != p
    fact = kernel.root_square(assume((y >= 0).on(STEPS)))
    assert (fact.span, fact.hypotheses) == (STEPS, {(y >= 0).on(STEPS)})


def induct(first=0, base=None, rate=p >= 0, step=None, span=STEPS):
    base, step = y.at(first) >= 0 if base is None else base, y >= p * y.at(k - 1) if step is None else step
    return kernel.induction(y, first, assume(base), assume(rate), assume(step.on(span)))


def test_induction_reaches_as_far_as_its_step():
    assert induct().statement == (y >= 0).on(Span(0, 0))
    assert induct(rate=(p >= 0).on(Span(1, -2))).span == Span(0, -2)
    assert len(induct().hypotheses) == 3


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        ({"base": ONE >= 0}, "base case is not"),
        ({"base": y.at(1) >= 0}, "base case is not"),
        ({"base": (y.at(0) >= 0).on(Span(5, 0))}, "base case is not"),
        ({"span": Span(2, 0)}, "straight after"),
        ({"rate": (p >= 0).on(Span(2))}, "straight after"),
        ({"rate": p <= 0}, "step is not"),
        ({"step": y >= p * y.at(k + 1)}, "step is not"),
        ({"step": y >= p * y.at(k - 2)}, "step is not"),
        ({"first": Fraction(0)}, "whole ends"),
    ],
)
def test_a_bad_induction(misuse, cause):
    with refused(cause):
        induct(**misuse)


def test_an_index_is_accepted_exactly_when_it_is_in_range_for_every_K():
    for first, last, n in itertools.product((-inf, 0, 1, 2), (-1, 0, 1, inf), range(-2, 4)):
        fact = assume((y >= 0).on(Span(first, last)))
        assert kernel.instantiate(fact, Index("k", n)).span == Span(first - n, last - n)
        for base, slope in (("", 0), ("K", 1)):
            if all(first <= slope * steps + n <= steps + last for steps in range(1, 9)):
                assert kernel.instantiate(fact, Index(base, n)).statement == (y.at(slope * K + n) >= 0)
            else:
                with refused("outside"):
                    kernel.instantiate(fact, Index(base, n))


def test_a_sum_needs_every_step():
    assert kernel.linear("sum_k", assume((y > 0).on(STEPS))).statement == (sum_k(y) >= 0)
    assert kernel.linear("mean", assume((x >= 0).on(STEPS))).span == STEPS
    for span in (Span(2, 0), Span(1, -1)):
        with refused("every k from 1 to K"):
            kernel.linear("sum_k", assume((y >= 0).on(span)))


@pytest.mark.parametrize(
    ("operator", "intruder"), [(sum_k, k), (sum_k, y), (sum_i, variance), (mean, x.at(1)), (mean, sum_k(x))]
)
def test_a_sum_cannot_capture_a_variable(operator, intruder):
    """Σ p is K·p for a number p. With k put for p, that would say that Σ k = K·k."""
    with refused("cannot depend"):
        kernel.substitute(kernel.square(operator(p * x)), p, intruder)


def test_substitution_changes_the_hypotheses_too():
    fact = kernel.substitute(assume(y.at(k + 1) >= p), y, k * q)
    assert {fact.statement} == fact.hypotheses == {(k + 1) * q >= p}


@pytest.mark.parametrize(
    ("old", "new"), [(K, ZERO), (d, ZERO), (k, ONE), (y.at(1), p), (2 * p, q), (sqrt(p), q)]
)
def test_only_a_free_variable_is_replaced(old, new):
    with refused("cannot be replaced|not a variable"):
        kernel.substitute(kernel.counting()[0], old, new)


@pytest.mark.parametrize("h", [ONE, a, x * m.at(k - 1), sum_i(x), mean(g), recurrence(0, p, g).at(k - 1)])
def test_the_noise_is_unbiased_against_the_past(h):
    assert kernel.unbiased(xi, h).hypotheses == {Statement(xi, "centred", STEPS)}


@pytest.mark.parametrize(
    "h",
    [
        *(xi, m, x.at(k + 1), x.at(2), x.at(K), 1 / (1 + sqrt(g)), sum_i(g), sum_k(x)),
        *(recurrence(0, 1, g), recurrence(0, g, 1), recurrence(g.at(3), 1, 0).at(k - 1)),
    ],
)
def test_the_noise_is_not_unbiased_against_what_depends_on_it(h):
    with refused("may depend on the noise"):
        kernel.unbiased(xi, h)


def test_the_noise_cannot_be_brought_in_afterwards():
    with refused("cannot depend"):
        kernel.substitute(kernel.unbiased(xi, x), x, xi)
    with refused("a fact says"):
        assume(Statement(xi, "centred", STEPS))


def test_a_hypothesis_goes_only_when_it_is_proved():
    needed = (y > 0).on(STEPS)
    assert kernel.discharge(assume(needed), needed, assume(y > 0)).hypotheses == {y > 0}
    assert kernel.discharge(assume(needed), needed, assume(needed)).hypotheses == {needed}
    for weaker in (y >= 0, (y > 0).on(Span(2, 0)), p > 0):
        with refused("not a proof"):
            kernel.discharge(assume(needed), needed, assume(weaker))


def test_cases_cover_everything_and_concern_one_number():
    def given(condition):
        return algebra(ONE >= 0, [(1, NEGATION), (1,), (1, assume(condition), assume(ZERO >= 0))])

    assert kernel.cases(p, given(p > 0), given(p <= 0)).hypotheses == {ZERO >= 0}
    assert kernel.cases(p, given(p > 0), given(p < 0)).hypotheses == {ZERO >= 0, p < 0}
    assert kernel.cases(p, given(p <= 0), given(p > 0)).hypotheses == {ZERO >= 0, p <= 0, p > 0}
    with refused("different things"):
        kernel.cases(p, assume(p > 0), assume(p <= 0))
    for varying in (y, variance, x.at(1)):
        with refused("one number"):
            kernel.cases(varying, given(varying > 0), given(varying <= 0))


def test_a_definition_brings_no_contradiction():
    count = recurrence(0, 1, 1)
    assert kernel.unfold(count).span == Span(first=1)
    assert kernel.start(count).span == ALWAYS
    assert count != recurrence(1, 1, 1)
    for other in (y, count.at(k + 1), 2 * count):
        with refused("not a recurrence"):
            kernel.unfold(other)
    with refused("cannot depend on k"):
        recurrence(y, 1, 0)


def test_an_atom_cannot_be_made_by_hand():
    """One that counted 0, 1, 2, … but said that it did not depend on k would give 0 = 1."""
    (atom,) = recurrence(0, 1, 1).atoms
    with refused("only the kernel"):
        Atom("recurrence", (ZERO, ONE, ONE), NOW, "", FIXED)
    with refused("only the kernel"):
        dataclasses.replace(atom, declared=FIXED)


def test_a_fact_cannot_be_made_or_changed_by_hand():
    fact, false = kernel.square(p), ONE <= 0
    for forge in (
        lambda: Fact(false, frozenset(), (), ()),
        lambda: dataclasses.replace(fact, statement=false),
    ):
        with refused("only the kernel"):
            forge()
    with refused("only the kernel"):
        copy.copy(fact)
    with pytest.raises(TypeError):
        pickle.dumps(fact)
    with pytest.raises(dataclasses.FrozenInstanceError):
        fact.hypotheses = frozenset()
    with pytest.raises(TypeError):
        fact.term.coefficients[()] = -1
    with refused("not a fact"):
        algebra(false, [(1, NEGATION), (1, SimpleNamespace(statement=false, hypotheses=frozenset()))])


def test_no_other_file_reaches_into_the_kernel():
    sources = {path.name: path.read_text("utf-8") for path in Path(proofs.__file__).parent.rglob("*.py")}
    for private in ("_fact(", "object.__new__", "object.__setattr__", "kernel._", "terms._", "__dict__"):
        assert {name for name in sources if private in sources[name]} <= TRUSTED
    assert sum(len(sources[name].splitlines()) for name in TRUSTED) <= 800
