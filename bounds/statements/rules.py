"""The update rule, written once for SymPy, mpmath, NumPy, torch and Numba, with its conventions as data.

    m ← θ m + (1 − θ) g        v ← β v + (1 − β) g²        x ← (1 − λη) x − η u        m⁰ = v⁰ = 0

| Rule          | u                                | The same as                         |
|---------------|----------------------------------|-------------------------------------|
| `THEOREM`     | m / √(v + ε)                     | Li, Dong and Lin's Algorithm 1      |
| `EPS_OUTSIDE` | m / (√v + √ε)                    | MLX's AdamW, with eps = √ε          |
| `PYTORCH`     | m̂ / (√v̂ + √ε)                    | torch.optim.AdamW, with eps = √ε    |

m̂ = m/(1 − θᵏ) and v̂ = v/(1 − βᵏ). Those divisors, the *masses*, are the same averages taken of the
constant 1. A rule with bias correction starts them at 0; one without starts them at 1, where they stay.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

Value = Any  # a float, a SymPy expression, an mpmath number, an array or a tensor


class Settings(NamedTuple):
    """η, 1 − θ, 1 − β, ε and λ. The complements are carried because θ and β can be too near 1 to store."""

    lr: Value
    one_minus_theta: Value
    one_minus_beta: Value
    epsilon: Value
    weight_decay: Value


class Hyper(NamedTuple):
    """`Settings` with ε put where a rule wants it: what `step` reads."""

    lr: Value
    one_minus_theta: Value
    one_minus_beta: Value
    inside: Value
    outside: Value
    weight_decay: Value


@dataclass(frozen=True)
class Rule:
    """One convention for AdamW's step."""

    name: str
    summary: str
    epsilon_inside: bool
    bias_correction: bool

    @property
    def initial_mass(self) -> int:
        return 0 if self.bias_correction else 1

    def hyper(self, settings: Settings, sqrt: Callable[[Value], Value]) -> Hyper:
        lr, one_minus_theta, one_minus_beta, epsilon, weight_decay = settings
        placed = (epsilon, 0 * epsilon) if self.epsilon_inside else (0 * epsilon, sqrt(epsilon))
        return Hyper(lr, one_minus_theta, one_minus_beta, *placed, weight_decay)


@dataclass(frozen=True)
class Method:
    """A method, or a class of methods, that AdamW is compared with."""

    name: str
    summary: str


THEOREM = Rule("theorem", "AdamW with m/√(v + ε) and no bias correction", True, False)
EPS_OUTSIDE = Rule("eps-outside", "AdamW with m/(√v + √ε) and no bias correction", False, False)
PYTORCH = Rule("pytorch", "torch.optim.AdamW: m̂/(√v̂ + √ε), with bias correction", False, True)
RULES = {rule.name: rule for rule in (THEOREM, EPS_OUTSIDE, PYTORCH)}

SGD = Method("sgd", "SGD with a constant step")
DETERMINISTIC = Method("deterministic", "every deterministic method that sees only exact gradients")


def average(old: Value, new: Value, weight: Value) -> Value:
    """One step of a moving average. It never forms 1 − weight, and is exact at weight 1."""
    return old - weight * old + weight * new


def masses(m_mass: Value, v_mass: Value, h: Hyper) -> tuple[Value, Value]:
    """The masses of the next step. Call it before each `step`, starting from `Rule.initial_mass`."""
    return m_mass + h.one_minus_theta * (1 - m_mass), v_mass + h.one_minus_beta * (1 - v_mass)


def direction(
    m: Value, v: Value, h: Hyper, m_mass: Value, v_mass: Value, sqrt: Callable[[Value], Value]
) -> Value:
    """u: how far a weight moves, in units of η, beside the decay."""
    return m * m_mass**-1 / (sqrt(v * v_mass**-1 + h.inside) + h.outside)


def step(
    x: Value,
    m: Value,
    v: Value,
    g: Value,
    h: Hyper,
    m_mass: Value,
    v_mass: Value,
    sqrt: Callable[[Value], Value],
) -> tuple[Value, Value, Value]:
    """The next (x, m, v), given the gradient g.

    >>> from math import sqrt
    >>> h = PYTORCH.hyper(Settings(0.1, 0.1, 0.001, 0.0, 0.5), sqrt)
    >>> round(step(1.0, 0.0, 0.0, 1.0, h, *masses(0, 0, h), sqrt)[0], 12)
    0.85
    """
    m = average(m, g, h.one_minus_theta)
    v = average(v, g * g, h.one_minus_beta)
    return x - h.lr * (h.weight_decay * x + direction(m, v, h, m_mass, v_mass, sqrt)), m, v


def sgd_step(x: Value, g: Value, lr: Value) -> Value:
    """The next x under `SGD`."""
    return x - lr * g
