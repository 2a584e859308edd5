"""The symbols that every statement is written in.

None carries a SymPy assumption: `positive=True` would be a hypothesis that no theorem lists.
"""

from typing import Any

import mpmath
import sympy

TEXT: dict[sympy.Symbol, str] = {}
LATEX: dict[sympy.Symbol, str] = {}


def _symbol(name: str, text: str = "", latex: str = "") -> sympy.Symbol:
    symbol = sympy.Symbol(name)
    TEXT[symbol], LATEX[symbol] = text or name, latex or name
    return symbol


# The problem.
K = _symbol("K")
d = _symbol("d")
L = _symbol("L")
gap = _symbol("gap", "Δ", r"\Delta")
noise_variance = _symbol("noise_variance", "σ²", r"{\sigma^2}")
noise_l1 = _symbol("noise_l1", "‖σ‖₁", r"{\|\sigma\|_1}")
gamma = _symbol("gamma", "γ", r"\gamma")

# The optimizer's settings, and where it starts. PyTorch's eps is √ε.
alpha = _symbol("alpha", "α", r"\alpha")
theta = _symbol("theta", "θ", r"\theta")
beta = _symbol("beta", "β", r"\beta")
eta = _symbol("eta", "η", r"\eta")
epsilon = _symbol("epsilon", "ε", r"\varepsilon")
decay = _symbol("weight_decay", "λ", r"\lambda")
x1_max = _symbol("x1_max", "‖x¹‖∞", r"\|x^1\|_\infty")

# What the theorems bound. k runs from 1 to K, and step k leads from xᵏ to xᵏ⁺¹.
mean_l1 = _symbol("mean_l1", "(1/K) Σₖ E‖∇f(xᵏ)‖₁", r"\frac1K\sum_{k=1}^K\mathbb{E}\|\nabla f(x^k)\|_1")
mean_l2 = _symbol("mean_l2", "(1/K) Σₖ E‖∇f(xᵏ)‖₂", r"\frac1K\sum_{k=1}^K\mathbb{E}\|\nabla f(x^k)\|_2")
min_l1 = _symbol("min_l1", "E minₖ‖∇f(xᵏ)‖₁", r"\mathbb{E}\min_k\|\nabla f(x^k)\|_1")
x_max = _symbol("x_max", "maxₖ‖xᵏ‖∞", r"\max_{k\le K}\|x^k\|_\infty")
x_last = _symbol("x_last", "‖xᴷ⁺¹‖∞", r"\|x^{K+1}\|_\infty")
update_max = _symbol("update_max", "maxₖ‖uᵏ‖∞", r"\max_{k\le K}\|u^k\|_\infty")  # u is `rules.direction`

# Abbreviations, which each theorem defines.
sigma_hat2 = _symbol("sigma_hat2", "σ̂²", r"{\hat\sigma^2}")
T1 = _symbol("T1", "T₁", "T_1")
T2 = _symbol("T2", "T₂", "T_2")
rate = _symbol("rate", latex=r"\mathrm{rate}")
cap = _symbol("cap", latex=r"\mathrm{cap}")
z = _symbol("z")
c = _symbol("c")
b = _symbol("b")
p = _symbol("p")
w = _symbol("w")
kappa = _symbol("kappa", "κ", r"\kappa")
mu = _symbol("mu", "μ", r"\mu")
tau = _symbol("tau", "τ", r"\tau")
A0 = _symbol("A0", "A₀", "A_0")
S0 = _symbol("S0", "S₀", "S_0")
S1 = _symbol("S1", "S₁", "S_1")

# Witnesses: any values that meet a theorem's hypotheses give a true bound.
R = _symbol("R")
rho = _symbol("rho", "ρ", r"\rho")
r = _symbol("r")
t = _symbol("t")
u = _symbol("u")


class Harmonic(sympy.Function):  # type: ignore[misc]
    """1 + 1/2 + … + 1/K. SymPy's own `harmonic` would add up all the fractions as soon as K is a number."""

    nargs = 1
    _imp_ = staticmethod(mpmath.harmonic)

    def _latex(self, printer: Any) -> str:
        return rf"H_{{{printer._print(self.args[0])}}}"
