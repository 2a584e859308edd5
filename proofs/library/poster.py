"""The poster's choices of the settings. With them, every bound is an inequality in ω = √α on (0, 1]."""

from fractions import Fraction
from functools import cache

from bounds.statements import symbols
from bounds.statements.iterates import ITERATE_DRIFT
from bounds.statements.poster import ADAMW, NOISE_FLOOR, SMALL_ITERATES
from proofs.certificates import solved
from proofs.lemma import Lemma
from proofs.library.descent import descent
from proofs.library.notation import R, alpha, c, e, x1_max, z
from proofs.terms import STEPS, K, Term, d, sqrt, variable
from proofs.translator import L, beta, decay, epsilon, eta, gap, givens, noise_variance, read, theta, x

T1, T2, gamma, sigma_hat2 = map(read, (symbols.T1, symbols.T2, symbols.gamma, symbols.sigma_hat2))
omega = variable("ω")
UPDATE = Fraction(231, 200)  # just above 2/√3
DECAY = Fraction(93, 500)  # just above (1 + UPDATE/2)/√72


@cache
def choices() -> Lemma:
    p = Lemma(
        "The published choices, in units of T₂",
        [],
        "Every quantity is a power of ω times a unit, so that each bound becomes an inequality in ω alone.",
        opens=(
            "The published settings",
            "These are a special case of the free settings. With ρ, r, t and u chosen as functions of "
            "ω = √α, each condition and each bound is a polynomial inequality in ω between 0 and 1.",
        ),
    )
    p.given(ADAMW, *ADAMW.hypotheses, *map(str, ADAMW.equations))
    root = p.let(omega, sqrt(alpha))

    floor = read(NOISE_FLOOR).named("σ₀²")
    excess = noise_variance - floor
    over, under = (
        p.have("over", excess <= abs(excess), power=2),
        p.have("under", -excess <= abs(excess), power=2),
    )
    p.have("σ² ≤ σ̂²", noise_variance <= sigma_hat2, over / 2, [p["sigma_hat2"]])
    least = p.have("floor ≤ σ̂²", floor <= sigma_hat2, under / 2, [p["sigma_hat2"]])
    p.have("σ̂² > 0", sigma_hat2 > 0, least + floor)
    for name, y in (("alpha", alpha), ("eta", eta), ("epsilon", epsilon), ("T1", T1), ("T2", T2)):
        p.have(f"{name} > 0", y > 0, using=[p[name]])
    below = p.have("α ≤ γ", alpha <= gamma, gamma**2 / sigma_hat2 * least, [p["alpha"]], power=2)
    p.have("θ ≥ 0", theta >= 0, below + p["gamma at most 1"], [p["theta"]])
    p.have("ω > 0", omega > 0, using=[root])
    p.have("ω ≤ 1", omega <= 1, p["θ ≥ 0"], [root, p["theta"]], power=2)
    p.have("α = ω²", alpha.equals(omega**2), using=[root])

    chosen = [root, *(p[name] for name in ("T1", "T2", "alpha", "eta", "epsilon"))]
    p.have("unit of T₁", T1.equals(T2 / omega), using=chosen, power=4)
    p.have("unit of Δ", gap.equals(2 * K * eta * T2), using=chosen, power=2)
    p.have("unit of L", L.equals(alpha * e / (2 * eta)), using=chosen, power=2)
    p.have("unit of T₂", T2.equals(d * e * alpha), using=chosen, power=2)
    p.have("unit of σ̂²", sigma_hat2.equals(d * e**2), using=chosen)
    return p.states(
        "σ² ≤ σ̂²", "ω > 0", "ω ≤ 1", "unit of T₁", "unit of Δ", "unit of L", "unit of T₂", "unit of σ̂²"
    )


def units() -> list[Term]:
    """The equations that leave only K, d, e, η and ω."""
    names = ("unit of T₁", "unit of Δ", "unit of L", "unit of T₂", "unit of σ̂²", "theta", "α = ω²")
    return [choices()[name] for name in names]


def unit_interval() -> list[Term]:
    return [choices()["ω > 0"], choices()["ω ≤ 1"]]


@cache
def limits() -> Lemma:
    p = Lemma(
        "The published limits on β, λ and the start",
        [choices()],
        "Between θ and √θ, β allows an R just above 2/√3. The decay then stays below a small multiple of ω.",
    )
    needed = givens(ITERATE_DRIFT, ITERATE_DRIFT.rules[0])
    size, most = p.let(R, UPDATE), p.let(c, DECAY * omega)

    low, complement = p["beta floor"], solved(p["theta"], alpha)
    p.have("β ≥ 0", beta >= 0, low + theta)
    high = p.have("β² ≤ θ", beta**2 <= theta, (sqrt(theta) + beta) * p["beta ceiling"])
    p.have("β < 1", beta < 1, high + alpha, [complement], times=1 + beta)
    p.have("θ² ≤ β", theta**2 <= beta, low + theta * alpha, [complement])
    p.have("R ≥ 0", R >= 0, using=[size])
    spare = p.have("R² ≥ 4/3", Fraction(4, 3) <= R**2, using=[size])
    by = (alpha + (1 - beta) * (1 + beta)) * high + (1 - beta) * (
        spare + (3 * beta - 1) ** 2 * (5 + 3 * beta) / 27 + Fraction(4, 27)
    )
    p.have("first update", needed["first update"], by, [complement])
    by = (1 - beta) * (beta - theta**2) * spare + (
        (1 - beta) ** 3 * low + (1 - beta) * high + (3 + (1 - beta)) * low * high
    ) / 3
    p.have("later updates", needed["later updates"], by, [complement])

    chosen = [most, size, p["ω"], p["alpha"], p["eta"]]
    decay_limit, start_limit = (read(ADAMW.hypotheses[name].rhs) for name in ("decay limit", "start limit"))
    start = p.have("start", start_limit <= 2 * K * eta, using=chosen, power=2)
    p.have("c ≥ 0", c >= 0, using=[most])
    limit = p.have("limit", (2 + R) * K * eta * decay_limit <= c, using=chosen, power=4)
    reach = p.have("reach", (2 + R) * K * eta * decay <= c, limit + (2 + R) * K * eta * p["decay limit"])
    by = reach + decay * (start + p["start limit"])
    p.have("c covers", c >= decay * (x1_max + (K - 1) * eta * R), by)
    by = reach + DECAY * p["ω ≤ 1"] + decay * eta * (K - 1)
    p.have("no overshoot", decay * eta <= 1, by, [most, size])
    return p.states("β² ≤ θ", "first update", "later updates", "c covers", "no overshoot")


@cache
def settings() -> Lemma:
    """What the three rules share at the poster's settings."""
    p = Lemma(
        "The step and the iterates at the published settings", [descent(), limits()], "Put in the values."
    )
    p.have("z = α/2", z.equals(alpha / 2), using=[p["z"], *units()])
    by = p["small iterates"] + DECAY * p["ω ≤ 1"]
    p.have("decay stays small", (decay * abs(x) < read(SMALL_ITERATES.rhs)).on(STEPS), by, [p["c"]])
    return p.states("z = α/2", "decay stays small")
