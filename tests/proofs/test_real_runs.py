"""Every fact of every proof is true on real runs, at settings that the calculator works out."""

from fractions import Fraction as Q
from typing import NamedTuple

import pytest
import sympy

from bounds.calculator.tuning import tune
from bounds.statements import symbols as s
from bounds.statements.poster import ADAMW, NOISE_FLOOR
from bounds.statements.rules import PYTORCH, THEOREM
from proofs import library, translator
from proofs.terms import STEPS, Span, Statement, k, mean, sum_k
from proofs.translator import a, g, m, v, x, xi
from tests.proofs.worlds import START, D, World, objective, sample_world


class Case(NamedTuple):
    problem: dict
    published: dict
    """The settings that the published theorem leaves free."""
    own: dict
    wiggle: float


LIMITS = {s.decay: ADAMW.hypotheses["decay limit"].rhs, s.x1_max: ADAMW.hypotheses["start limit"].rhs}
OWN = {s.eta: Q(1, 20), s.epsilon: Q(1), s.decay: Q(1, 5), s.x1_max: Q(1)}
CASES = {
    "noisy, at the limits": Case(
        {s.K: Q(4), s.noise_variance: Q(12), s.gamma: Q(1, 2)},
        {**LIMITS, s.beta: sympy.sqrt(s.theta)},
        {**OWN, s.theta: Q(3, 5), s.beta: Q(9, 10)},
        0.75,
    ),
    "a quadratic, with no noise and no momentum": Case(
        {s.K: Q(3), s.noise_variance: Q(0), s.gamma: Q(1)},
        {**LIMITS, s.beta: s.theta},
        {**OWN, s.theta: Q(0), s.beta: Q(0)},
        0,
    ),
    "one step, from the origin": Case(
        {s.K: Q(1), s.noise_variance: Q(2), s.gamma: Q(1, 3)},
        {s.decay: Q(0), s.x1_max: Q(0), s.beta: s.theta},
        {**OWN, s.x1_max: Q(0), s.theta: Q(4, 5), s.beta: Q(7, 10)},
        1,
    ),
}


def world_of(proof, case):
    theorem, L = proof.match.theorem, Q(2)
    values = {s.d: Q(D), s.L: L, s.gap: Q(objective(START, float(L), case.wiggle)[0].item()), **case.problem}
    values |= case.published if s.theta in theorem.choices else case.own
    if "low noise" in theorem.hypotheses:
        values[s.noise_variance] = NOISE_FLOOR * sympy.sign(values[s.noise_variance]) / 2
    point = tune(theorem, values)
    assert [name for name, hypothesis in theorem.hypotheses.items() if not point.holds(hypothesis)] == []
    numbers = {symbol.name: point.nearest(symbol) for symbol in (*point.values, *theorem.equations)}
    lets = {
        line.name: line.statement.term.written[2]
        for line in proof.lemma.all_lines
        if line.kind == "let" and line.name not in numbers
    }
    return World(proof.match.rule.name, numbers, case.wiggle, lets), point


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", library.LAST_LEMMA)
def test_the_hypotheses_hold_together_and_so_does_every_fact(name, case, proofs):
    assert proofs[name]
    for proof in proofs[name]:
        theorem, (world, point) = proof.match.theorem, world_of(proof, CASES[case])
        givens = translator.givens(theorem, proof.match.rule)
        assert [name for name, given in givens.items() if not world.holds(given)] == []
        assert [fact.reason[0] for fact in proof.facts if not world.holds(fact.statement)] == []
        assert world.value(translator.read(theorem.bound)) == pytest.approx(point.nearest(theorem.bound))


@pytest.mark.parametrize(
    "false",
    [
        (m**2 <= v / 2).on(STEPS),
        translator.run(PYTORCH)[0]["m"].on(Span(1, 1)),
        (v > 0).on(Span(0, 0)),
        mean(xi * m).equals(0).on(STEPS),
        mean(xi * x.at(k + 1)).equals(0).on(STEPS),
        Statement(g - mean(a), "centred", STEPS),
        sum_k(x.at(k + 1) - x).equals(0),
        translator.run(THEOREM)[0]["x"],
    ],
)
def test_a_run_refutes_what_is_false(false):
    assert not sample_world(K=5).holds(false)
