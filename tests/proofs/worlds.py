"""Real runs on every path of a two-point noise, and the value of a kernel term on them.

An array has one axis for the coordinate and then one for each step's draw, so an expectation is a weighted
sum, with no sampling. Nothing here uses the kernel's rules or `bounds.statements.rules.step`.
"""

import itertools
import math
from functools import cache

import numpy as np

from proofs.terms import Statement

D, CHANCE, TOLERANCE = 2, 0.3, 1e-9
HEADS = np.array(list(itertools.product([True, False], repeat=D))).T
DRAWS = np.where(HEADS, 1 - CHANCE, -CHANCE) / math.sqrt(CHANCE * (1 - CHANCE))
WEIGHTS = np.where(HEADS, CHANCE, 1 - CHANCE).prod(axis=0)
SHARES = np.array([0.8, 0.2])
TURN, START = np.array([[0.6, -0.8], [0.8, 0.6]]), np.array([2.3, -0.4])


def objective(y, L, wiggle):
    """f − f* and ∇f. It couples the coordinates, is L-smooth, and is not convex if `wiggle` is over 1/2."""
    y = np.tensordot(TURN, y, 1)
    height = L * ((1 - wiggle) * y**2 / 2 + wiggle * (1 - np.cos(y)))
    slope = L * ((1 - wiggle) * y + wiggle * np.sin(y))
    return height.sum(axis=0, keepdims=True), np.tensordot(TURN.T, slope, 1)


class World:
    """`numbers` gives the fixed variables by name, and `lets` gives other variables as terms."""

    def __init__(self, rule, numbers, wiggle=0.75, lets=()):
        self.K, self.numbers, self.lets = int(numbers["K"]), numbers, dict(lets)
        self.atom, self.monomial, self.holds = cache(self.atom), cache(self.monomial), cache(self.holds)
        self.variances = self.along(0, SHARES) * numbers["noise_variance"]
        self.run = {}
        self._run(rule, wiggle, **numbers)

    def along(self, axis, values):
        return np.reshape(values, [-1 if n == axis else 1 for n in range(self.K + 1)])

    def _run(self, rule, wiggle, L, eta, theta, beta, epsilon, weight_decay, x1_max, **_):
        x = self.along(0, [x1_max, -0.6 * x1_max])
        shift, m, v = self.along(0, START) - x, 0.0, 0.0
        for k in range(self.K + 2):
            masses = (1 - theta**k, 1 - beta**k) if rule == "pytorch" else (1.0, 1.0)
            if k:
                F, a = objective(x + shift, L, wiggle)
                self.run |= {("x", k): x, ("F", k): F, ("a", k): a}
            if 1 <= k <= self.K:
                draw = np.concatenate([self.along(k, row) for row in DRAWS])
                g = self.run["g", k] = a + np.sqrt(self.variances) * np.cos(x[::-1] - x[:1]) * draw
                m, v = theta * m + (1 - theta) * g, beta * v + (1 - beta) * g**2
                mean, square = m / masses[0], v / masses[1]
                root = np.sqrt(square + epsilon) if rule == "theorem" else np.sqrt(square) + epsilon**0.5
                x = x - eta * g if rule == "sgd" else (1 - weight_decay * eta) * x - eta * mean / root
            if k <= self.K:
                self.run |= {(name, k): y for name, y in zip("mvφψ", (m, v, *masses), strict=True)}

    def mean(self, value, since=1):
        """The expectation, given the draws before step `since`."""
        for axis in range(since, np.ndim(value)):
            value = (value * self.along(axis, WEIGHTS)).sum(axis=axis, keepdims=True)
        return value

    def sum_i(self, value):
        return (value * self.along(0, np.ones(D))).sum(axis=0, keepdims=True)

    def value(self, term, k=1):
        return self._sized(term, k)[0]

    def _sized(self, term, k):
        """The value, and the size of what was added up to get it."""
        k = k if term.reach.on_k else 1
        parts = [float(c) * self.monomial(monomial, k) for monomial, c in term.coefficients.items()]
        return sum(parts, 0.0), sum(map(abs, parts), 0.0)

    def monomial(self, atoms, k):
        return self.atom(atoms[0], k) * self.monomial(atoms[1:], k) if atoms else 1.0

    def atom(self, atom, k):
        k = {"k": k, "K": self.K, "": 0}[atom.index.base] + atom.index.offset
        match atom.kind, *atom.parts:
            case ("k",):
                return float(k)
            case ("variable",):
                return self.variable(atom, k)
            case "recurrence", start, rate, input:
                y = self.value(start)
                for step in range(1, k + 1):
                    y = self.value(rate, step) * y + self.value(input, step)
                return y
            case "sum_k", part:
                return sum(self.value(part, step) for step in range(1, self.K + 1))
            case ((("mean" | "sum_i") as kind), part):
                return getattr(self, kind)(self.value(part, k))
        value, size = self._sized(atom.parts[0], k)
        value = np.where(abs(value) > 1e-14 * size, value, 0)  # what rounding left of a zero
        return {"root": root, "inverse": inverse}[atom.kind](value)

    def variable(self, atom, k):
        if atom.name in self.lets:
            return self.value(self.lets[atom.name], k)
        if atom.declared.on_k:  # outside the run it is rubbish, on which no fact may depend
            return self.run.get((atom.name, k), -3.7 * math.cos(k + ord(atom.name)))
        return self.variances if atom.name == "σᵢ²" else self.numbers[atom.name]

    def holds(self, statement: Statement):
        """On every path and in every coordinate, for the statement's k from −1 to K + 2."""
        first, last = max(statement.span.first, -1), self.K + min(statement.span.last, 2)
        steps = range(first, last + 1)
        return all(self._holds(statement, k) for k in (steps if statement.term.reach.on_k else steps[:1]))

    def _holds(self, statement, k):
        value, size = self._sized(statement.term, k)
        if statement.relation == "centred":
            value, size = self.mean(value, k), self.mean(size, k)
        slack = TOLERANCE * size
        if statement.relation == ">":
            return np.all(value > -slack)
        return np.all(value >= -slack if statement.relation == "≥" else abs(value) <= slack)


def root(value):
    return np.sqrt(np.maximum(value, 0))


def inverse(value):
    return (value != 0) / np.where(value == 0, 1, value)


def sample_world(K=3, rule="pytorch", **lets):
    settings = {"eta": 0.3, "theta": 0.6, "beta": 0.7, "epsilon": 0.2, "weight_decay": 0.4, "x1_max": 1.1}
    gap = objective(START, 2, 0.75)[0].item()
    return World(rule, {"K": K, "d": D, "L": 2, "gap": gap, "noise_variance": 3, **settings}, lets=lets)
