"""`bounds.compute`: every theorem at the user's K, d and L."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from bounds.calculator.bound import LIMITS, Bound, locate
from bounds.calculator.export import as_json
from bounds.calculator.inputs import Inputs, check_noise_l1, read_inputs, summarise_sigma
from bounds.calculator.intervals import Side
from bounds.errors import InputError
from bounds.statements import CONVERGENCE, THEOREMS
from bounds.statements import symbols as s
from bounds.statements.baselines import SGD_LOWER_ANY_NOISE
from bounds.statements.poster import ADAMW, ADAMW_LOW_NOISE
from bounds.statements.rules import Method, Rule, Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Parameters(NamedTuple):
    """The poster's choices and limits: floats, arrays, or formulas while a symbol in them is free."""

    one_minus_theta: Any
    beta_min: Any
    beta_max: Any
    eta: Any
    epsilon: Any
    lambda_max: Any
    x1_max: Any


PARAMETERS = Parameters(
    one_minus_theta=(s.alpha, "nearest"),
    beta_min=(ADAMW.hypotheses["beta floor"].rhs, "upper"),
    beta_max=(LIMITS[s.beta], "lower"),
    eta=(s.eta, "nearest"),
    epsilon=(s.epsilon, "nearest"),
    lambda_max=(LIMITS[s.decay], "lower"),
    x1_max=(LIMITS[s.x1_max], "lower"),
)
SETTINGS = Settings(s.eta, 1 - s.theta, 1 - s.beta, s.epsilon, s.decay)
_MEASURED = ("d", "L", "gap", "noise_variance", "noise_l1", "x1_max")


@dataclass(frozen=True, repr=False)
class Result:
    """The theorems at one set of inputs. Print it, or show it in a notebook, for a statement to quote."""

    inputs: Inputs
    bounds: Mapping[str, Bound]
    estimated: bool = False
    """Whether the inputs come from `bounds.measure`. The bounds are then estimates too."""

    @cached_property
    def parameters(self) -> Parameters:
        return Parameters(*(self._figure(*parameter) for parameter in PARAMETERS))

    @cached_property
    def settings(self) -> Settings:
        """What the AdamW bounds are about: the user's settings, and the poster's for the rest."""
        at = self.bounds["update-size"].start
        settings = Settings(*(at.nearest(setting) for setting in SETTINGS))
        if self.inputs.shape is None and any(map(math.isnan, settings)):
            raise InputError("result", "has free symbols: give K, d, L, gap and noise_variance as numbers")
        return settings

    @property
    def regime(self) -> Any:
        """`low-noise` or `high-noise`; None if that depends on a free symbol."""
        low = self.bounds["adamw"].at.holds(ADAMW_LOW_NOISE.hypotheses["low noise"])
        if self.inputs.shape is None:
            return None if low is None else "low-noise" if low else "high-noise"
        import numpy as np

        return np.where(self.bounds["adamw"].broadcast(low), "low-noise", "high-noise")

    def tightest(self, rule: Rule | Method) -> Bound | None:
        """The least convergence bound that covers `rule`. `SGD` is taken at its own tuned step."""
        if self.inputs.shape is not None:
            raise InputError("result", "is a sweep, and the tightest bound may differ from point to point")
        bounds = (self.bounds[theorem.id] for theorem in CONVERGENCE if rule in theorem.rules)
        return min((b for b in bounds if b.value is not None), key=lambda b: b.value, default=None)

    def to_dict(self) -> dict[str, Any]:
        """What `bounds compute --json` prints."""
        return as_json(self)

    def to_latex(self) -> str:
        """A whole LaTeX document, with BibTeX for its sources."""
        from bounds.display.computations import statement

        return statement(self).latex()

    def plot(self, *ids: str, ax: "Axes | None" = None) -> "Axes":
        """Draw the named bounds, or the main ones, against the one input that is an array."""
        from bounds.display.sweeps import plot_sweep

        return plot_sweep(self, ids, ax)

    def __repr__(self) -> str:
        from bounds.display.computations import statement

        return statement(self).text()

    def _repr_html_(self) -> str:
        from bounds.display.computations import statement

        return statement(self).html()

    def _figure(self, expression: sympy.Expr, side: Side) -> Any:
        poster = self.bounds["adamw"]
        figure = poster.at.rounded(expression, side)
        if self.inputs.shape is not None:
            return poster.broadcast(figure)
        return poster.substitute(expression) if math.isnan(figure) else figure


def compute(
    measurement: Any = None,
    *,
    K: Any = None,
    d: Any = None,
    L: Any = None,
    gap: Any = None,
    noise_variance: Any = None,
    gamma: Any = 1,
    noise_l1: Any = None,
    sigma: Any = None,
    lr: Any = None,
    beta1: Any = None,
    beta2: Any = None,
    eps: Any = None,
    epsilon: Any = None,
    weight_decay: Any = None,
    x1_max: Any = None,
) -> Result:
    """Evaluate every theorem.

    Each input is a number, text such as "124M", a SymPy expression or an array. One that is left out stays a
    symbol. `gap` is Δ = f(x¹) − f*, and `noise_variance` is σ² = Σᵢ σᵢ². The σᵢ count as equal, unless you
    give their sum `noise_l1`, or `sigma`, the list of them. A result of `bounds.measure` supplies whichever
    inputs you leave out.

    `lr` (η), `beta1` (θ), `beta2` (β), `eps` (√ε) or `epsilon` (ε), `weight_decay` (λ) and `x1_max` (‖x¹‖∞)
    replace the poster's settings, which are taken with β, λ and ‖x¹‖∞ at their upper limits.

    >>> result = compute(K="50k", d="124M", L=10, gap=8, noise_variance=0.0124)
    >>> round(result.bounds["adamw"].value, 2)
    19308.11
    >>> compute(K=100, d=4, L=1).bounds["deterministic-lower"].formula
    sqrt(gap)/5
    """
    given = {"K": K, "d": d, "L": L, "gap": gap, "noise_variance": noise_variance, "noise_l1": noise_l1}
    given |= {"gamma": gamma, "lr": lr, "beta1": beta1, "beta2": beta2, "eps": eps, "epsilon": epsilon}
    given |= {"weight_decay": weight_decay, "x1_max": x1_max}
    if sigma is not None:
        if noise_variance is not None or noise_l1 is not None:
            raise InputError("sigma", "already settles noise_variance and noise_l1: leave them out")
        given |= summarise_sigma(sigma, d)
    if measurement is not None:
        if not all(hasattr(measurement, name) for name in _MEASURED):
            raise InputError(
                "measurement", "must come from bounds.measure; pass the rest by name, as in K=1000"
            )
        stale = ("noise_l1",) if noise_variance is not None or d is not None else ()
        given |= {n: getattr(measurement, n) for n in _MEASURED if given[n] is None and n not in stale}
    inputs = read_inputs(given)
    if noise_l1 is not None:
        check_noise_l1(inputs)
    theorems = THEOREMS | ({"sgd-lower": SGD_LOWER_ANY_NOISE} if s.noise_l1 in inputs else {})
    poster = locate(inputs)
    bounds = {name: Bound(theorem, inputs, poster) for name, theorem in theorems.items()}
    return Result(inputs, bounds, estimated=measurement is not None)
