"""What holds whatever the gradients are: the size of an update, and how far the weights can move."""

from functools import cache

from bounds.statements.iterates import ITERATE_BOUND, ITERATE_DRIFT, UPDATE_SIZE
from bounds.statements.rules import Rule
from proofs.lemma import Lemma
from proofs.library.notation import D, M, R, V, alpha, e, e1, e2, iota, x1_max
from proofs.terms import STEPS, K, k, sqrt, variable
from proofs.translator import beta, decay, epsilon, eta, g, m, m_mass, theta, v, v_mass, x


@cache
def averages() -> Lemma:
    p = Lemma(
        "The moving averages",
        [],
        "The masses φ and ψ are the averages of the constant 1. They start at 0 with bias correction and "
        "at 1 without, so one argument serves every rule.",
        opens=(
            "Updates and iterates",
            "Nothing is assumed of the gradients here. Each rule moves along M/D, a mean of the gradients "
            "over a denominator. That ratio is at most R, which limits how far a weight can drift.",
        ),
    )
    p.given(UPDATE_SIZE, "non-negative theta", "theta squared at most beta", "beta below 1", "alpha")
    p.suppose("ι ≥ 0", iota >= 0)
    p.suppose("ι ≤ 1", iota <= 1)
    for name, y, start, rate, new in (
        ("m", m, 0, theta, (1 - theta) * g),
        ("v", v, 0, beta, (1 - beta) * g**2),
        ("φ", m_mass, iota, theta, 1 - theta),
        ("ψ", v_mass, iota, beta, 1 - beta),
    ):
        p.suppose(f"{name} starts", y.at(0).equals(start))
        p.suppose(name, y.equals(rate * y.at(k - 1) + new).on(STEPS))
    p.let(M, m / m_mass)
    p.let(V, v / v_mass)

    p.have("β ≥ 0", beta >= 0, p["theta squared at most beta"])
    p.have("θ < 1", theta < 1, p["theta squared at most beta"] + p["beta below 1"], times=1 + theta)
    p.have("α > 0", alpha > 0, p["θ < 1"], [p["alpha"]])
    p.induct("v ≥ 0", v >= 0, 0, [p["v starts"]], beta, p["beta below 1"] * g**2, [p["v"]])
    for name, mass, rate, below in (("φ", m_mass, theta, p["θ < 1"]), ("ψ", v_mass, beta, p["beta below 1"])):
        start, step = p[f"{name} starts"], [p[name]]
        p.induct(f"{name} ≥ 0", mass >= 0, 0, [start], rate, below, step)
        p.induct(f"{name} ≤ 1", mass <= 1, 0, [start, p["ι ≤ 1"]], rate, using=step)
        p.have(f"{name} > 0", mass > 0, below, step)
    p.have("V ≥ 0", V >= 0, using=[p["V"]])
    return p.states("α > 0", "φ ≤ 1", "φ > 0", "ψ ≤ 1", "ψ > 0", "V ≥ 0")


@cache
def denominator() -> Lemma:
    p = Lemma(
        "The denominator",
        [averages()],
        "One formula covers ε inside the root and √ε outside it.",
    )
    p.given(UPDATE_SIZE, "positive epsilon")
    p.suppose("e₂ ≥ 0", e2 >= 0)
    parts = p.suppose("e₁ + e₂", (e1 + e2).equals(e))
    p.suppose("D ≥ e₂", (e2 <= D).on(STEPS))
    radicand = p.suppose("radicand", ((D - e2) ** 2).equals(V + e1**2).on(STEPS))

    above = p.have("root ≥ e₁", D - e2 >= e1, radicand, power=2)
    floor = p.have("D ≥ e", e <= D, above + parts)
    p.have("D > 0", D > 0, floor + e)
    p.have("V ≤ D²", V <= D**2, radicand + 2 * e2 * p["D ≥ e₂"])
    return p.states("D ≥ e", "V ≤ D²")


@cache
def update_size() -> Lemma:
    p = Lemma(
        "The size of an update",
        [denominator()],
        "Cauchy–Schwarz, one step at a time, bounds the momentum by the second moment. The masses absorb "
        "the weight that is left.",
    )
    p.given(UPDATE_SIZE, "non-negative R", "first update", "later updates")
    q = variable("q")
    p.have("R > 0", R > 0, p["first update"] + alpha**2, times=R * (1 - beta))
    definitions = [p.let(q, 1 - alpha**2 / (R**2 * (1 - beta))), p["alpha"]]
    scale = R**2 * (1 - beta)
    p.have("q ≥ 0", q >= 0, p["first update"] / scale, definitions)
    p.have("q < 1", q < 1, alpha**2 / scale, definitions)
    slack = p.have("θ² ≤ qβ", theta**2 <= q * beta, p["later updates"] / scale, definitions)

    W = p.sequence("W", iota, q, 1 - q)
    p.induct("W ≥ 0", W >= 0, 0, [p["W starts"]], q, p["q < 1"], [p["W"]])
    p.induct("W ≤ 1", W <= 1, 0, [p["W starts"], p["ι ≤ 1"]], q, using=[p["W"]])
    p.have("W > 0", W > 0, p["q < 1"], [p["W"]])
    old, new = (1 - q) * m.at(k - 1), alpha * W.at(k - 1) * g
    cross = p.have(
        "cross term",
        2 * theta * old * new <= beta * old**2 + q * new**2,
        (beta * old**2 - q * new**2) ** 2 + 4 * (old * new) ** 2 * slack,
        power=2,
    )
    steps = [p["m"], p["v"], p["W"]]
    opening = p.have(
        "first step",
        m.at(1) ** 2 <= R**2 * W.at(1) * v.at(1),
        scale * q * iota * g.at(1) ** 2,
        [*(step.at(1) for step in steps), p["m starts"], p["v starts"], p["W starts"], *definitions],
    )
    schwarz = p.induct(
        "m² ≤ R²Wv",
        m**2 <= R**2 * W * v,
        1,
        [opening],
        beta * W / W.at(k - 1),
        m.at(k - 1) ** 2 * slack + cross / ((1 - q) * W.at(k - 1)),
        [*steps, *definitions],
    )

    missing = p.induct(
        "missing mass",
        (1 - m_mass) ** 2 <= (1 - W) * (1 - v_mass),
        0,
        [p["φ starts"], p["ψ starts"], p["W starts"]],
        q * beta,
        (1 - m_mass.at(k - 1)) ** 2 * slack,
        [p["φ"], p["ψ"], p["W"]],
    )
    middle = sqrt(W * v_mass)
    means = p.have("means", 2 * middle <= W + v_mass, (W - v_mass) ** 2, power=2)
    p.have("middle ≤ 1", middle <= 1, (means + p["W ≤ 1"] + p["ψ ≤ 1"]) / 2)
    below = p.have("middle ≤ φ", 1 - m_mass <= 1 - middle, missing + means, power=2)
    masses = p.have("Wψ ≤ φ²", W * v_mass <= m_mass**2, (m_mass + middle) * below)
    by = (schwarz + R**2 * V * masses) / m_mass**2 + R**2 * p["V ≤ D²"]
    p.have("update", (M / D) ** 2 <= R**2, by / D**2, [p["M"], p["V"]])
    return p.states("update")


@cache
def iterates() -> Lemma:
    p = Lemma(
        "The iterates",
        [update_size()],
        "The decay shrinks a weight, and the update adds at most ηR.",
    )
    p.given(ITERATE_DRIFT, "positive lr", "non-negative decay", "decay does not overshoot", "start")
    move = p.suppose("move", x.at(k + 1).equals(x - eta * (decay * x + M / D)).on(STEPS))

    kept = 1 - decay * eta
    inward = p.have("inward", -x * M / D <= abs(x) * R, x**2 * p["update"], power=2)
    by = 2 * eta * kept * inward + eta**2 * p["update"]
    step = p.have("one step", abs(x.at(k + 1)) <= kept * abs(x) + eta * R, by, [move], power=2)
    drift = p.induct("drift", abs(x) <= x1_max + (k - 1) * eta * R, 1, [p["start"]], 1, step.at(k - 1))
    p.have("last drift", abs(x.at(K + 1)) <= x1_max + K * eta * R, drift.at(K + 1))
    return p.states("one step", "drift", "last drift")


@cache
def decayed_iterates() -> Lemma:
    p = Lemma("The iterates under decay", [iterates()], "Keep the factor that the last lemma gave away.")
    p.given(ITERATE_BOUND, "positive decay")
    kept = p.sequence("Λ", 1, 1 - decay * eta, 0)
    claim = abs(x.at(k + 1)) <= kept * x1_max + (1 - kept) * R / decay
    bound = p.induct(
        "decayed", claim, 0, [p["start"], p["Λ starts"]], 1 - decay * eta, p["one step"], [p["Λ"]]
    )
    p.have("last", abs(x.at(K + 1)) <= kept.at(K) * x1_max + (1 - kept.at(K)) * R / decay, bound.at(K))
    return p.states("last")


@cache
def adamw(rule: Rule) -> Lemma:
    """The rule fits the pattern of the other lemmas. The match confirms that `rules.step` is line "rule"."""
    p = Lemma(f"The rule “{rule.name}”", [update_size()], "The rule has the form that the lemmas suppose.")
    square = (beta * v.at(k - 1) + (1 - beta) * g**2) / v_mass
    radicand = square + epsilon if rule.epsilon_inside else square
    bottom = sqrt(radicand) if rule.epsilon_inside else sqrt(radicand) + e
    U = ((theta * m.at(k - 1) + (1 - theta) * g) / m_mass / bottom).named("U")
    step = p.suppose("rule", x.at(k + 1).equals(x - eta * (decay * x + U)).on(STEPS))
    values = [
        p.let(D, bottom),
        p.let(e1, e if rule.epsilon_inside else 0),
        p.let(e2, 0 if rule.epsilon_inside else e),
        p.let(iota, rule.initial_mass),
    ]

    p.have("radicand's sign", radicand > 0 if rule.epsilon_inside else radicand >= 0, radicand)
    p.have("denominator's sign", bottom > 0, bottom)
    for name in ("ι ≥ 0", "ι ≤ 1", "e₂ ≥ 0", "e₁ + e₂", "D ≥ e₂"):
        p.meet(name, using=values)
    p.meet("radicand", using=[*values, p["V"], p["v"]])
    same = p.have("direction", U.equals(M / D), using=[*values, p["M"], p["m"]])
    p.have("move", x.at(k + 1).equals(x - eta * (decay * x + M / D)), step - eta * same)
    p.have("|U| ≤ R", abs(U) <= R, p["update"] - (U + M / D) * same, power=2)
    return p.states("move", "|U| ≤ R")
