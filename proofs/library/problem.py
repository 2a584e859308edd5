"""What the assumptions on f and on the noise give, whatever the optimizer is."""

from functools import cache

from bounds.statements.baselines import SGD
from proofs.lemma import Lemma, telescope
from proofs.library.notation import expected
from proofs.terms import K, k, mean, sum_i, sum_k
from proofs.translator import F, L, a, gap, noise_variance, xi


@cache
def objective() -> Lemma:
    p = Lemma(
        "The objective and the noise",
        [],
        "The suppositions are what the assumptions give. The falls of f telescope.",
        opens=(
            "Descent",
            "The aim is to bound G, the sum of the gradients' ℓ₁ norms. It is at most a mean of A, which "
            "the descent of f pays for, and of S, the sum of the denominators.",
        ),
    )
    p.given(SGD, "positive L", "positive gap", "non-negative noise")
    p.given(
        SGD, "Lipschitz", "descent", "floor", "initial gap", "gradient size", "variance", "total variance"
    )
    p.have("noise", expected(xi**2) <= noise_variance, sum_i(p["variance"]) - p["total variance"])
    p.have("first gradient", sum_i(a.at(1) ** 2) <= 2 * L * gap, p["gradient size"].at(1), [p["initial gap"]])
    by = telescope(mean(F)) + mean(p["floor"].at(K + 1)) - mean(p["initial gap"])
    p.have("total fall", sum_k(mean(F - F.at(k + 1))) <= gap, by)
    return p.states("noise", "first gradient", "total fall")
