"""The shared rule, run on symbols, against each recurrence as it is usually written."""

import math

import pytest
import sympy

from bounds.statements import rules

x1, eta, theta, beta, eps, decay = sympy.symbols("x1 eta theta beta eps decay", positive=True)
GRADIENTS = sympy.symbols("g1:4")
USUAL = {
    rules.THEOREM: lambda m, v, k: m / sympy.sqrt(v + eps**2),
    rules.EPS_OUTSIDE: lambda m, v, k: m / (sympy.sqrt(v) + eps),
    rules.PYTORCH: lambda m, v, k: m / (1 - theta**k) / (sympy.sqrt(v / (1 - beta**k)) + eps),
}


def root(x):
    """Equal arguments get equal roots, however they were written."""
    return sympy.sqrt(sympy.factor(x))


@pytest.mark.parametrize("rule", rules.RULES.values(), ids=rules.RULES)
def test_each_rule_is_its_recurrence(rule):
    h = rule.hyper(rules.Settings(eta, 1 - theta, 1 - beta, eps**2, decay), root)
    m, v, masses = 0, 0, 2 * (sympy.Integer(rule.initial_mass),)
    for k, g in enumerate(GRADIENTS, 1):
        due = theta * m + (1 - theta) * g, beta * v + (1 - beta) * g**2
        masses = rules.masses(*masses, h)
        x, m, v = rules.step(x1, m, v, g, h, *masses, root)
        usual = USUAL[rule](*due, k).replace(lambda e: e.is_Pow and not e.exp.is_Integer, _refactor)
        assert (sympy.expand(m - due[0]), sympy.expand(v - due[1])) == (0, 0)
        assert sympy.cancel(x - ((1 - decay * eta) * x1 - eta * usual)) == 0


def _refactor(power):
    return root(power.base) ** (2 * power.exp)


def test_an_average_at_weight_1_forgets_a_far_larger_past():
    assert rules.average(1e30, 0.1, 1.0) == 0.1


def test_a_weight_too_small_for_its_complement_still_counts():
    h = rules.PYTORCH.hyper(rules.Settings(1.0, 1e-20, 1e-20, 0.0, 0.0), math.sqrt)
    assert rules.step(0.0, 0.0, 0.0, 3.0, h, *rules.masses(0, 0, h), math.sqrt)[0] == pytest.approx(-1)
