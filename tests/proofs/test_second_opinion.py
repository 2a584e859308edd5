"""z3 agrees with the kernel wherever it reaches an answer. Run with -s to see the counts."""

from collections import Counter
from fractions import Fraction

from proofs.terms import sqrt
from proofs.translator import beta, theta
from tests.proofs.opinion import opinion, scalar_lemmas


def test_z3_confirms_nearly_every_scalar_lemma_and_refutes_none(report):
    opinions = [(name, opinion(premises, claim)) for name, premises, claim in scalar_lemmas(report)]
    counts = Counter(answer for _, answer in opinions)
    print(dict(counts), *(name for name, answer in opinions if answer != "confirmed"), sep="\n")
    assert [name for name, answer in opinions if answer == "refuted"] == []
    assert counts["confirmed"] >= 0.9 * len(opinions) > 200


def test_z3_can_refute():
    between = [theta >= 0, theta < 1, theta <= beta, beta <= sqrt(theta)]

    def later_updates(square):
        return (1 - theta) ** 2 * beta <= square * (1 - beta) * (beta - theta**2)

    assert opinion(between, later_updates(Fraction(4, 3))) == "confirmed"
    assert opinion(between, later_updates(Fraction(5, 4))) == "refuted"
    assert opinion([], (theta / theta).equals(1)) == "refuted"
    assert opinion([], (sqrt(theta) ** 2).equals(theta)) == "refuted"
