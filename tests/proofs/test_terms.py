"""A term's normal form has the value of the formula that was typed, and knows what it depends on."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy

from proofs import kernel, terms
from proofs.terms import Index, K, Reach, Refused, Span, Term, k, maximum, recurrence, sqrt, term, variable
from proofs.translator import AFTER_DRAW, F, L, a, g, m_mass, variance, x, xi
from tests.proofs.worlds import inverse, root, sample_world

y = variable("y", AFTER_DRAW)
VALUE_OF_Y = g * x.at(k - 1) - k
WORLD = sample_world(y=VALUE_OF_Y)


def formula(rng, depth):
    """A random term, and its value at each k, worked out with no normal form."""
    if depth == 0:
        leaf = rng.choice([x, g, a, F, L, y, y, m_mass, variance, k, K, term(Fraction(-3, 2))])
        return leaf, lambda n: WORLD.value(leaf, n)
    (p, u), (q, w) = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    shift = rng.randrange(-2, 3)

    def recurred(n):
        return u(n) * recurred(n - 1) + w(n) if n > 0 else w(1)

    return rng.choice(
        [
            lambda: (p - q, lambda n: u(n) - w(n)),
            lambda: (p * q, lambda n: u(n) * w(n)),
            lambda: (p / q, lambda n: u(n) * inverse(w(n))),
            lambda: (sqrt(p), lambda n: root(u(n))),
            lambda: (maximum(p, q), lambda n: np.maximum(u(n), w(n))),
            lambda: (terms.mean(p * q), lambda n: WORLD.mean(u(n) * w(n))),
            lambda: (terms.sum_i(p * q), lambda n: WORLD.sum_i(u(n) * w(n))),
            lambda: (terms.sum_k(p * q), lambda n: sum(u(j) * w(j) for j in (1, 2, 3))),
            lambda: (p.at(k + shift), lambda n: u(n + shift)),
            lambda: (p.at(K + shift), lambda n: u(3 + shift)),
            lambda: (p.at(shift), lambda n: u(shift)),
            lambda: (recurrence(q.at(1), p, q), recurred),
        ]
    )()


def formulas(count=400):
    for seed in range(count):
        try:
            yield formula(random.Random(seed), 3)
        except Refused as refusal:
            assert "divides by zero" in str(refusal)


def same(left, right):
    return np.allclose(left, right, rtol=1e-6, atol=1e-5)


def test_the_normal_form_keeps_the_value():
    for p, value in formulas():
        assert all(same(WORLD.value(p, n), value(n)) for n in (0, 2))


def test_substitution_keeps_the_value():
    for p, value in formulas():
        assert same(WORLD.value(terms.substitute(p, y, VALUE_OF_Y), 2), value(2))


def test_a_term_depends_on_no_more_than_its_reach():
    for p, value in formulas():
        now = value(2)
        assert p.reach.on_k or same(now, value(1))
        assert p.reach.on_i or same(2 * now, WORLD.sum_i(now))
        assert same(now, WORLD.mean(now, since=int(np.clip(2 + p.reach.time + 1, 1, 9))))


def test_telescoping_and_unbiasedness_say_what_is_true():
    past = 0
    for p, _ in formulas(150):
        made = [kernel.telescope(p)]
        if p.reach.time < 0:
            made, past = [*made, kernel.unbiased(xi, p)], past + 1
        assert all(WORLD.holds(fact.statement) for fact in made)
    assert past > 30


@pytest.mark.parametrize("number", [0.5, 1.0, True, np.int64(1), np.float64(1), sympy.S.One, "1", 1j])
def test_only_exact_numbers_enter(number):
    for build in (term, x.__add__, x.__mul__, x.__ge__, x.__pow__, x.at, lambda c: Term({(): c})):
        with pytest.raises(Refused):
            build(number)
    with pytest.raises(Refused):
        Index("k", number)
    with pytest.raises(Refused):
        Span(number, 0)


@pytest.mark.parametrize(
    "meaningless",
    [
        lambda: x / 0,
        lambda: x / (x - x),
        lambda: x.at(2 * k),
        lambda: x.at(K - k),
        lambda: x.at(k + Fraction(1, 2)),
        lambda: 0 <= x <= 1,
        lambda: terms.Statement(x, "≤"),
        lambda: kernel.assume(x == g),
        lambda: variable("z", Reach(time=-1)),
        lambda: variable("z", Reach(True, True, -0.5)),
    ],
)
def test_a_formula_with_no_meaning_is_refused(meaningless):
    with pytest.raises(Refused):
        meaningless()


def test_a_variable_is_not_another_of_the_same_name():
    assert variable("x") != x
    assert variable("k") != k
    assert terms.substitute(x + k, variable("x"), L) == x + k
