"""The map Π of Hybrid Orthogonal-AdamW, and the facts about it, verified for matrices of every size."""

from collections.abc import Callable
from itertools import product
from typing import Any

from sympy import Identity, MatAdd, MatMul, MatrixSymbol, Trace, symbols

Matrix = Any  # a tensor, an array or a SymPy matrix


def projection(W: Matrix, G: Matrix) -> Matrix:
    """Π(G) = G − ½ W (WᵀG + GᵀW)."""
    overlap = W.T @ G
    return G - W @ (overlap + overlap.T) / 2


def verify(pi: Callable[[Matrix, Matrix], Matrix] = projection) -> dict[str, bool]:
    """Each fact about Π, and whether its two sides expand to the same, for matrices of a symbolic size.

    `pi` is the very function that the optimizer calls. ⟨·,·⟩ and ‖·‖ are Frobenius, and sym A = (A + Aᵀ)/2.
    """
    m, n = symbols("m n", integer=True, positive=True)
    W, G, square, eye = MatrixSymbol("W", m, n), MatrixSymbol("G", m, n), MatrixSymbol("G", n, n), Identity(n)
    S, symmetric, skew = _sym(W.T @ G), _sym(square), square - _sym(square)
    return {
        "⟨G, Π(G)⟩ = ‖G‖² − ‖S‖², where S = sym(WᵀG)": _inner(G, pi(W, G)) == _inner(G, G) - _inner(S, S),
        "G − Π(G) = W S: the gradient is biased unless W S = 0": _is_zero(G - pi(W, G) - W @ S),
        "Π(Π(G)) − Π(G) = W sym((WᵀW − I) S): a projection when WᵀW = I": _is_zero(
            pi(W, pi(W, G)) - pi(W, G) - W @ _sym((W.T @ W - eye) @ S)
        ),
        "at W = I, Π(W − 2I) = 0: on f = ½‖W − 2I‖² it never moves": _is_zero(pi(eye, eye - 2 * eye)),
        "at W = 2I, ⟨G, Π(G)⟩ = ‖skew G‖² − 3‖sym G‖²: uphill for a typical G": (
            _inner(square, pi(2 * eye, square)) == _inner(skew, skew) - 3 * _inner(symmetric, symmetric)
        ),
    }


def _sym(A: Matrix) -> Matrix:
    return (A + A.T) / 2


def _terms(A: Matrix) -> tuple[Matrix, ...]:
    return tuple(MatAdd.make_args(A.doit().expand().doit()))


def _is_zero(A: Matrix) -> bool:
    return all(term.is_ZeroMatrix for term in _terms(A))


def _inner(A: Matrix, B: Matrix) -> Any:
    """tr(AᵀB), with each product in one spelling: its trace survives rotating it, and transposing it."""
    total = 0
    for left, right in product(_terms(A.T), _terms(B)):
        (a, first), (b, second) = left.as_coeff_mmul(), right.as_coeff_mmul()
        factors = first.args + second.args
        words = (factors, tuple(factor.T for factor in reversed(factors)))
        rotations = (word[i:] + word[:i] for word in words for i in range(len(word)))
        total += a * b * Trace(MatMul(*min(rotations, key=str)))
    return total
