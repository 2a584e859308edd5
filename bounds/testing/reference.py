"""Where a rule takes each weight next, in float64, and how far rounding may move it from there.

Each step starts from the weights that the optimizer really had, so their errors never add up. The moments are
not seen, so theirs do, and are bounded alongside. The counts of roundings are for the clumsiest correct order
of operations, all in the parameter's dtype, with every scalar held in float32.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from bounds.statements import rules
from bounds.testing.cases import Case
from bounds.testing.conventions import Convention
from bounds.testing.formats import FORMATS, SINGLE, Array, Format, stored


class Arithmetic(NamedTuple):
    """The format of tensors, the rounding unit of scalars, and the error allowed in quantised moments."""

    tensors: Format
    scalars: float = SINGLE.unit
    quantisation: float = 0.0


class Prediction(NamedTuple):
    """A row for each step. The tolerance is infinite where the format may overflow, or divide by zero."""

    expected: Array
    tolerance: Array


def predict(rule: Convention, case: Case, index: int, before: Array, arithmetic: Arithmetic) -> Prediction:
    """The weights of tensor `index` after each step of `case`, given those `before` it."""
    tensor = case.tensors[index]
    prediction, active = Prediction(before.copy(), np.zeros_like(before)), ~tensor.absent
    if active.any() and tensor.size:
        g = tensor.filled(stored(tensor.gradients[active], tensor.dtype))
        rule = rule if tensor.dtype == "complex64" else replace(rule, square="parts")
        with np.errstate(all="ignore"):
            x, error = _moves(rule, case.settings(tensor.group)[active], before[active], g, arithmetic)
        prediction.expected[active] = x
        prediction.tolerance[active] = np.where(np.isfinite(error), error, np.inf)
    return prediction


def arithmetic_of(dtype: str, quantisation: float = 0.0) -> Arithmetic:
    return Arithmetic(FORMATS[dtype], quantisation=quantisation)


def _moves(rule: Convention, settings: Array, x: Array, g: Array, a: Arithmetic) -> tuple[Array, Array]:
    unit, tiny, largest = a.tensors
    lr, theta, beta, eps, decay = settings.T[..., None]
    epsilon = eps if rule.eps == "inside unsquared" else eps**2
    h = rule.rule.hyper(rules.Settings(lr, 1 - theta, 1 - beta, epsilon, decay), np.sqrt)
    m_mass, v_mass = _masses(rule, h, 0)

    g, g_error = -g if rule.maximize else g, np.zeros_like(g)
    if rule.decay == "l2":
        g, g_error = g + decay * x, 5 * unit * (abs(g) + abs(decay * x))
    square, square_error = g * g, unit * g * g + g_error * (2 * abs(g) + g_error)
    if rule.square == "modulus":
        square, square_error = (2 * _pair_means(each) for each in (square, 2 * square_error))
    m, m_error = _moment(g, g_error, h.one_minus_theta, m_mass, rule, a)
    v, v_error = _moment(square, square_error, h.one_minus_beta, v_mass, rule, a)

    if rule.momentum != "plain":
        of_m, of_g = (share * m_mass for share in _nesterov(rule, h))
        m_error = of_m * m_error + of_g * g_error + 4 * unit * (of_m * abs(m) + of_g * abs(g)) + tiny
        m = of_m * m + of_g * g
    vs = np.stack([v, np.maximum(v - v_error, 0), v + v_error])
    if rule.amsgrad != "no":
        scale = v_mass if rule.amsgrad == "corrected" else 1
        vs = np.maximum.accumulate(vs / scale, axis=1) * scale
    if rule.eps == "first":
        h = h._replace(outside=h.outside / np.sqrt(v_mass))

    def size(m: Array, v: Array, underflow: float) -> Any:
        inside = np.maximum(h.inside + underflow / v_mass, 0) * (h.inside > 0)
        outside = np.maximum(h.outside + underflow / np.sqrt(v_mass), 0)
        return rules.direction(m, v, h._replace(inside=inside, outside=outside), m_mass, v_mass, np.sqrt)

    u, most = size(abs(m), vs[0], 0), size(abs(m) + m_error, vs[1], -tiny)
    u_error = np.maximum(most - u, u - size(abs(m) - m_error, vs[2], tiny))
    # A rounded beta shifts its mass too. The moment's error covers that, unless eps or a new beta parts them.
    parted = rule.eps == "first" or np.ptp(settings[:, 1:3], axis=0).any()
    m_scale, v_scale = (h.one_minus_theta, h.one_minus_beta) if parted else (m_mass, v_mass)
    relative = 8 * unit + a.scalars * (2 / m_scale + 1 / v_scale)
    gain = size(np.ones(1), vs[1], -tiny)
    # An underflow may come before the division or after it, and lr may be folded in at either point.
    underflows = tiny * (2 + most + lr / m_mass + gain * (m != 0)) + abs(m) / largest
    after = _applied(rule, x, m, vs[0], h, m_mass, v_mass)
    # Two roundings of the weight, either way, and the error that a master copy or a Kahan sum carries over.
    weights = unit * (4 * np.maximum(abs(x), abs(after)) + abs(_previous(x)))
    error = lr * (u_error + relative * most) + underflows + weights
    reach = (most + abs(x) * np.maximum(decay, 1)) * np.maximum(lr, 1)
    if rule.momentum != "plain":
        reach = np.maximum(reach, abs(g) / m_mass)
    overflowed = np.logical_or.accumulate(np.maximum(square, 2 / h.one_minus_beta) > largest)
    overflowed |= np.maximum(reach, gain * m_mass) > largest
    return after, np.where(overflowed, np.inf, error)


def _applied(rule: Convention, x: Array, m: Array, v: Array, h: rules.Hyper, *masses: Array) -> Any:
    """The next weights. With no weight on the new gradient, `rules.step` applies the moments as they are."""

    def moved(x: Array, m: Any, h: rules.Hyper) -> Any:
        still = h._replace(one_minus_theta=0, one_minus_beta=0)
        return rules.step(x, m, v, 0, still, masses[0], masses[1], np.sqrt)[0]

    if rule.decay == "before":
        return moved(x, m, h)
    updated = moved(x, m, h._replace(weight_decay=0))
    if rule.decay == "after":
        return moved(updated, 0, h)
    return updated + moved(x, 0, h._replace(lr=1)) - x if rule.decay == "unscaled" else updated


def _moment(
    new: Array, new_error: Array, weight: Array, mass: Array, rule: Convention, a: Arithmetic
) -> tuple[Array, Array]:
    """A moving average after each step, and a bound on its error."""
    unit, tiny, _ = a.tensors
    if rule.masses == "corrected moments":
        value = _scan(rules.average, new, weight / mass) * mass
    elif rule.masses == "sums":
        value = _scan(lambda old, more, kept: kept * old + more, new, 1 - weight) * weight
    else:
        value = _scan(rules.average, new, weight)
    old = abs(_previous(value))
    fresh = weight * new_error + unit * (3 * (old + weight * abs(new)) + abs(value))
    fresh += 2 * a.scalars * (abs(new) + old / mass) + 2 * tiny * ((value != 0) | (new != 0))
    fresh += a.quantisation * abs(value).max(axis=1, keepdims=True)
    return value, _scan(lambda error, more, kept: kept * error + more, fresh, 1 - weight + 4 * unit)


def _scan(function: Callable[[Any, Any, Any], Any], rows: Array, factors: Array) -> Array:
    steps = zip(rows, factors[:, 0].tolist(), strict=True)
    return np.array(list(accumulate(steps, lambda old, step: function(old, *step), initial=0.0))[1:])


def _masses(rule: Convention, h: rules.Hyper, ahead: int) -> tuple[Array, Array]:
    """What corrects each step's bias. PyTorch takes the masses that today's betas would have built up."""
    first, ahead = rule.rule.initial_mass, ahead + rule.lead
    start = (1 if rule.correction == "v" else first, 1 if rule.correction == "m" else first)
    weights = list(zip(h.one_minus_theta[:, 0].tolist(), h.one_minus_beta[:, 0].tolist(), strict=True))
    if rule.masses == "products":
        masses = _built_up(start, (*weights, *[weights[-1]] * ahead))[ahead:][: len(weights)]
    else:
        tables = {pair: _built_up(start, (pair,) * (len(weights) + ahead)) for pair in set(weights)}
        masses = [tables[pair][k + ahead] for k, pair in enumerate(weights)]
    m_mass, v_mass = np.array(masses).T[..., None]
    return m_mass, v_mass


@lru_cache(64)
def _built_up(start: tuple[float, float], weights: tuple[tuple[float, float], ...]) -> list[Any]:
    hypers = (rules.Hyper(0, *pair, 0, 0, 0) for pair in weights)
    return list(accumulate(hypers, lambda masses, h: rules.masses(masses[0], masses[1], h), initial=start))[
        1:
    ]


def _nesterov(rule: Convention, h: rules.Hyper) -> tuple[Array, Array]:
    """The shares of m and of g in the corrected first moment."""
    theta, now = 1 - h.one_minus_theta, _masses(rule, h, 0)[0]
    if rule.momentum == "scheduled":
        k = np.arange(1, len(theta) + 1)[:, None]
        mu, mu_next = (theta * (1 - 0.5 * 0.96 ** (0.004 * step)) for step in (k, k + 1))
        product = np.cumprod(mu, axis=0)
        return mu_next / (1 - product * mu_next), (1 - mu) / (1 - product)
    return theta / (_masses(rule, h, 1)[0] if rule.momentum == "dozat" else now), h.one_minus_theta / now


def _previous(rows: Array) -> Array:
    return np.concatenate([np.zeros_like(rows[:1]), rows[:-1]])


def _pair_means(rows: Array) -> Array:
    return np.repeat(rows.reshape(len(rows), -1, 2).mean(axis=2), 2, axis=1)
