"""The article compiles, and says what was checked."""

import random
import re
import shutil
import subprocess
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

from bounds.statements import THEOREMS, rules, symbols
from proofs.conclusion import conclude
from proofs.lemma import Lemma
from proofs.paper import latex
from proofs.printing import Printer
from proofs.terms import Term, sqrt, term, variable
from proofs.translator import L, read
from tests.proofs.worlds import sample_world


def compiled(source, folder):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    (folder / "paper.tex").write_text(source, encoding="ascii")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.parametrize("options", ["", "--constants 6 4"])
def test_the_article_compiles_and_stays_inside_its_margins(options, cli, tmp_path):
    outcome = cli(f"prove --latex {options}")
    assert outcome.status == 0
    assert "U+" not in outcome.out
    assert not re.search("Overfull|Warning", compiled(outcome.out, tmp_path))


def test_every_line_is_printed_and_every_step_cites_only_what_came_before(report):
    made = [proof for outcome in report.outcomes for proof in outcome.proofs]
    source, known = latex(made), set()
    for part in re.finditer(
        r"\\begin\{lemma\}.*?(?=Then\\formulas|\\end\{lemma\})|\\step\{\((\d+)\)\}[^\n]*", source, re.S
    ):
        if part[1]:
            reason = part[0].split("$.}{")[1]
            cited = re.findall(r"(?<!\\sqrt)\[(\d+)\]|[ -]\((\d+)\)", reason)
            assert {a or b for a, b in cited} <= known, part[0]
        known |= {part[1]} if part[1] else set(re.findall(r"\\num\{(\d+)\}", part[0]))
    assert len(known) == sum(len(lemma.lines) for lemma in report.lemmas)
    assert source.count(r"\begin{theorem}") == source.count("[Proof of Theorem") == len(report.outcomes)


def test_a_users_text_stays_text(tmp_path):
    text, symbol = r"50% & \input{x} #1 ] $ @LEMMAS@", sympy.Symbol(r"a_b^\c")
    theorem = replace(THEOREMS["sgd"], id=text, scope=text, choices={}, claims=(symbol**2 + symbols.L >= 0,))
    p = Lemma(text, idea=text, opens=(text, text))
    p.given(theorem, "positive L")
    p.have(text, read(symbol) ** 2 + L >= 0)
    source = latex([conclude(theorem, rules.SGD, p)])
    assert r"\input" not in source
    compiled(source, tmp_path)


def scalar(rng, depth):
    if depth == 0:
        return rng.choice([variable("L"), variable("d"), variable("K"), term(Fraction(-3, 2)), term(5)])
    p, q = scalar(rng, depth - 1), scalar(rng, rng.randrange(depth))
    positive = 1 + q**2
    return rng.choice(
        [
            p + q,
            p - q,
            q - p,
            -p,
            p * q,
            q * p,
            p / positive,
            p**2,
            positive**-2,
            p / -7,
            p * sqrt(positive),
            Term(p.coefficients),
        ]
    )


def as_python(shown):
    """Read either notation by the usual rules of precedence."""
    for old, new in [
        (r"\\Big[lr]", ""),
        (r"\\,|·", "*"),
        (r"\^", "**"),
        (r"\\sqrt|√(?=\()", "sqrt"),
        (r"\\frac", "F"),
    ]:
        shown = re.sub(old, new, shown)
    return shown.replace("}{", ", ").replace("{", "(").replace("}", ")")


@pytest.mark.parametrize("in_latex", [False, True])
def test_a_printed_formula_has_the_value_of_its_term(in_latex):
    world = sample_world()
    world.numbers["L"] = 0.7
    names = {**world.numbers, "sqrt": lambda p: p**0.5, "F": lambda p, q: p / q}
    for seed in range(300):
        p = scalar(random.Random(seed), 3)
        shown = Printer(in_latex)(p)
        assert eval(as_python(shown), names) == pytest.approx(world.value(p), abs=1e-7), shown
