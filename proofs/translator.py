"""Trusted: what a `Theorem` says, as statements of the kernel, and the check that facts prove it.

Fₖ is all that has been drawn by the end of step k. The recurrences come from running the functions of
`bounds.statements.rules` on terms, so the rule that is proved is the rule that runs.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from operator import add, mul

import sympy

from bounds.statements import Assumption, Theorem, rules, symbols
from bounds.statements.rules import Method, Rule
from proofs.kernel import Fact
from proofs.terms import (
    FIXED,
    STEPS,
    K,
    Reach,
    Refused,
    Span,
    Statement,
    Term,
    k,
    maximum,
    mean,
    recurrence,
    require,
    sqrt,
    sum_i,
    sum_k,
    term,
    variable,
)

BEFORE_DRAW, AFTER_DRAW, SCHEDULE = Reach(True, True, -1), Reach(True, True, 0), Reach(on_k=True)

x, a = variable("x", BEFORE_DRAW), variable("a", BEFORE_DRAW)  # a is ∇f(x)
F = variable("F", Reach(True, False, -1))  # f(x) − f*
g, m, v = (variable(name, AFTER_DRAW) for name in "gmv")
m_mass, v_mass = variable("φ", SCHEDULE), variable("ψ", SCHEDULE)
variance = variable("σᵢ²", Reach(on_i=True))

_MEANS = {
    symbols.mean_l1: sum_k(mean(sum_i(abs(a)))) / K,
    symbols.mean_l2: sum_k(mean(sqrt(sum_i(a**2)))) / K,
}
_MEASURED = (*_MEANS, symbols.x_max, symbols.x_last, symbols.update_max, symbols.min_l1)
_PROBLEM = (symbols.K, symbols.d, symbols.L, symbols.gap, symbols.noise_variance, symbols.x1_max)


def read(expression: sympy.Expr, meanings: Mapping[sympy.Symbol, Term] = {}) -> Term:
    """The term that a SymPy expression denotes. Floats and unknown functions are refused."""
    if type(expression) is sympy.Symbol:
        require(expression == sympy.Symbol(expression.name), f"{expression} hides a SymPy assumption")
        require(expression in meanings or expression not in _MEASURED, f"{expression} cannot stand here")
        return meanings[expression] if expression in meanings else variable(expression.name)
    if isinstance(expression, sympy.Rational):
        return term(Fraction(int(expression.p), int(expression.q)))
    if expression == symbols.Harmonic(symbols.K):
        return sum_k(1 / k).named("H(K)")
    for kind, combine in ((sympy.Add, add), (sympy.Mul, mul), (sympy.Max, maximum)):
        if type(expression) is kind:
            return reduce(combine, [read(part, meanings) for part in expression.args])
    if type(expression) is sympy.Pow:
        base, power = read(expression.base, meanings), expression.exp
        if power == symbols.K and base.reach == FIXED:
            return recurrence(1, base, 0).at(K).wrote("**", base, "K")
        if isinstance(power, sympy.Rational) and power.q in (1, 2, 4):
            return (base if power.q == 1 else sqrt(base if power.q == 2 else sqrt(base))) ** int(power.p)
    raise Refused(f"{expression} is not made of exact numbers, +, ×, ÷, square and fourth roots, and max")


def _relation(relation: sympy.Rel, meanings: Mapping[sympy.Symbol, Term]) -> Statement:
    weak, strict = (sympy.LessThan, sympy.GreaterThan), (sympy.StrictLessThan, sympy.StrictGreaterThan)
    require(type(relation) in weak + strict, f"{relation} is not an inequality")
    difference = read(relation.gts, meanings) - read(relation.lts, meanings)
    return Statement(difference, "≥" if type(relation) in weak else ">")


L, gap, noise_variance = map(read, (symbols.L, symbols.gap, symbols.noise_variance))
eta, theta, beta, epsilon, decay = map(
    read, (symbols.eta, symbols.theta, symbols.beta, symbols.epsilon, symbols.decay)
)
s, h, xi = (x.at(k + 1) - x).named("s"), (a.at(k + 1) - a).named("h"), (g - a).named("ξ")
_POINTS = Span(1, 1)  # x¹ to xᴷ⁺¹

# Each with the assumptions that give it. "descent" and "gradient size" are the textbook's two inequalities.
ASSUMED: dict[str, tuple[set[Assumption], Statement]] = {
    "Lipschitz": ({Assumption.SMOOTH}, (sum_i(h**2) <= L**2 * sum_i(s**2)).on(STEPS)),
    "descent": ({Assumption.SMOOTH}, (F.at(k + 1) <= F + sum_i(a * s) + L / 2 * sum_i(s**2)).on(STEPS)),
    "floor": ({Assumption.BOUNDED_BELOW}, (F >= 0).on(_POINTS)),
    "initial gap": ({Assumption.BOUNDED_BELOW}, F.at(1).equals(gap)),
    "gradient size": ({Assumption.SMOOTH, Assumption.BOUNDED_BELOW}, (sum_i(a**2) <= 2 * L * F).on(_POINTS)),
    "unbiased": ({Assumption.UNBIASED}, Statement(xi, "centred", STEPS)),
    "variance": ({Assumption.UNBIASED, Assumption.BOUNDED_VARIANCE}, (mean(xi**2) <= variance).on(STEPS)),
    "total variance": ({Assumption.BOUNDED_VARIANCE}, sum_i(variance).equals(noise_variance)),
}
START = abs(x.at(1)) <= read(symbols.x1_max)


def run(rule: Rule | Method) -> tuple[dict[str, Statement], Term]:
    """The rule's recurrences, and its direction u."""
    if rule == rules.SGD:
        return {"x": x.at(k + 1).equals(rules.sgd_step(x, g, eta)).on(STEPS)}, g
    if not isinstance(rule, Rule):
        raise Refused(f"{rule.name} has no recurrence")
    hyper = rule.hyper(rules.Settings(eta, 1 - theta, 1 - beta, epsilon, decay), sqrt)
    new = rules.step(x, m.at(k - 1), v.at(k - 1), g, hyper, m_mass, v_mass, sqrt)
    new_masses = rules.masses(m_mass.at(k - 1), v_mass.at(k - 1), hyper)
    state = {"x": x.at(k + 1), "m": m, "v": v, "φ": m_mass, "ψ": v_mass}
    starts = {"m": 0, "v": 0, "φ": rule.initial_mass, "ψ": rule.initial_mass}
    values = dict(zip(state, (*new, *new_masses), strict=True))
    equations = {name: state[name].equals(value).on(STEPS) for name, value in values.items()}
    equations |= {f"{name} starts": state[name].at(0).equals(value) for name, value in starts.items()}
    return equations, rules.direction(values["m"], values["v"], hyper, m_mass, v_mass, sqrt)


def _equations(theorem: Theorem) -> dict[str, Statement]:
    """Each gives a value to a symbol that had none, and not in a circle, so they can always hold together."""
    equations = theorem.equations
    for symbol in equations:
        require(type(symbol) is sympy.Symbol and symbol not in _PROBLEM, f"{symbol} cannot be given a value")
    said = {symbol.name: read(symbol).equals(read(value)) for symbol, value in equations.items()}
    try:
        TopologicalSorter({symbol: value.free_symbols for symbol, value in equations.items()}).prepare()
    except CycleError as cycle:
        raise Refused(f"{cycle.args[1][0]} is defined in terms of itself") from None
    return said


def givens(theorem: Theorem, rule: Rule | Method) -> dict[str, Statement]:
    """All that a proof may rest on, by name."""
    named = [
        *((name, _relation(hypothesis, {})) for name, hypothesis in theorem.hypotheses.items()),
        *_equations(theorem).items(),
        *((name, given) for name, (needs, given) in ASSUMED.items() if needs <= set(theorem.assumptions)),
        *run(rule)[0].items(),
        ("start", START),
    ]
    require(len(dict(named)) == len(named), "two of the theorem's hypotheses have the same name")
    return dict(named)


def claims(theorem: Theorem, rule: Rule | Method) -> list[Statement]:
    """A maximum is attained at some k and i, so a claim about one maximum is shown for every k and i."""
    maxima = {symbols.x_max: abs(x), symbols.x_last: abs(x.at(K + 1)), symbols.update_max: abs(run(rule)[1])}
    require(all(len(c.free_symbols & set(maxima)) <= 1 for c in theorem.claims), "a claim has two maxima")
    return [_relation(claim, _MEANS | maxima).on(STEPS) for claim in theorem.claims]


def conditions(theorem: Theorem, rule: Rule | Method) -> list[Statement]:
    """What gives the theorem a meaning: each denominator in it is positive, and no radicand is negative."""
    said = [*givens(theorem, rule).values(), *claims(theorem, rule)]
    atoms = sorted({atom for statement in said for atom in statement.term.atoms}, key=lambda atom: atom.age)
    relations = {"inverse": ">", "root": "≥"}
    return [Statement(atom.parts[0], relations[atom.kind], STEPS) for atom in atoms if atom.kind in relations]


@dataclass(frozen=True, eq=False)
class Match:
    """Exists only if `facts` prove each claim and condition of `theorem` for `rule`, from its givens."""

    theorem: Theorem
    rule: Rule | Method
    facts: tuple[Fact, ...]
    used: tuple[str, ...] = field(init=False)
    """The names of the givens that the proof rests on."""

    def __post_init__(self) -> None:
        require(all(type(fact) is Fact for fact in self.facts), "only facts prove a theorem")
        require(bool(self.theorem.claims) and self.rule in self.theorem.rules, "no claim is about this rule")
        allowed = givens(self.theorem, self.rule)
        rests_on = {hypothesis for fact in self.facts for hypothesis in fact.hypotheses}
        require(
            all(any(given.implies(hypothesis) for given in allowed.values()) for hypothesis in rests_on),
            f"the proof rests on something that {self.theorem.id} does not assume",
        )
        for what, needed in (("claim", claims), ("sign condition", conditions)):
            for goal in needed(self.theorem, self.rule):
                shown = any(fact.statement.implies(goal) for fact in self.facts)
                require(shown, f"a {what} of {self.theorem.id} is not proved")
        used = (name for name, given in allowed.items() if any(map(given.implies, rests_on)))
        object.__setattr__(self, "used", tuple(used))
