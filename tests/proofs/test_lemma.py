"""A step that does not follow is refused, with a message that says where and why."""

import pytest

from bounds.statements import THEOREMS
from proofs.lemma import Lemma, Stuck
from proofs.terms import Refused, k, sqrt
from proofs.translator import L, gap, v


@pytest.fixture
def p():
    lemma = Lemma("Trial")
    lemma.given(THEOREMS["sgd"], "positive L")
    return lemma


def test_a_refusal_shows_what_is_left_of_the_margin(p):
    with pytest.raises(Stuck) as stuck:
        p.have("wish", 3 * L * gap <= L**2 + gap**2, (L - gap) ** 2)
    assert stuck.value.inequality == "wish"
    assert str(stuck.value) == "Trial: 'wish', 3·L·Δ ≤ L^2 + Δ^2: cannot see that -L·Δ ≥ 0"


@pytest.mark.parametrize(
    "misuse",
    [
        lambda p: p.have("sign", gap * L >= 0, gap * p["positive L"]),
        lambda p: p.have("squared", L <= -L, power=2),
        lambda p: p.have("times a negative", L <= 0, L**2, times=-L),
        lambda p: p.have("times zero", L <= 0, times=L - L),
        lambda p: p.have("denominator", (gap / gap).equals(1)),
        lambda p: p.have("root", (sqrt(gap) ** 2).equals(gap)),
        lambda p: p.have(
            "interval", 4 * L * (1 - L) <= L, within=[p["positive L"], p.suppose("top", L <= 1)]
        ),
        lambda p: p.induct("no base", v >= 0, 0, [], 1, using=[p.suppose("same", v.equals(v.at(k - 1)))]),
    ],
)
def test_a_false_step_adds_no_line(p, misuse):
    with pytest.raises(Stuck):
        misuse(p)
    assert {line.kind for line in p.lines} == {"suppose"}


def test_an_unknown_name_lists_the_known_ones(p):
    for look_up in (p.__getitem__, p.meet, lambda name: p.given(THEOREMS["sgd"], name)):
        with pytest.raises(Refused, match="called 'positive l'; there are 'positive L'"):
            look_up("positive l")
