import shutil
import subprocess

import numpy as np
import pytest
import sympy
from matplotlib.figure import Figure

import bounds
from tests.calculator.oracle import REFERENCE

AWKWARD = sympy.Symbol(r"<b>[red]50% & $\input{x}_é" + "\x1b")
CASES = {
    "numbers": REFERENCE,
    "symbols": {},
    "tiny": {"K": 1e40, "d": 3, "L": "1/9", "gap": 1, "noise_variance": 1e9, "noise_l1": 4e4},
    "uncovered": REFERENCE | {"lr": 1e-3, "beta1": 0.9, "beta2": 0.5},
    "awkward": {"K": 10, "d": sympy.Function("a#b")(2), "L": AWKWARD, "gap": sympy.Symbol("λ")},
}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("case", CASES)
def test_the_latex_compiles_with_its_bibliography(case, tmp_path):
    (tmp_path / "paper.tex").write_text(bounds.compute(**CASES[case]).to_latex(), encoding="ascii")
    latex = ["pdflatex", "-halt-on-error", "paper"]
    for command in (latex, ["bibtex", "paper"], latex, latex):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout
    assert "undefined" not in done.stdout
    assert "Ghadimi" in (tmp_path / "paper.bbl").read_text()


def test_a_users_text_stays_text():
    result = bounds.compute(**CASES["awkward"])
    assert "<b>[red]50%" in repr(result)
    assert "\x1b" not in repr(result)
    assert "<b>" not in result._repr_html_()
    assert r"\input" not in result.to_latex()


def test_printed_figures_are_rounded_to_the_safe_side():
    text = repr(bounds.compute(K=9, d=1, L=1, gap=1, noise_variance=0))
    assert "T₂ = √(L·d·Δ/K) = 0.3333334" in text
    assert "deterministic-lower   0.3333333" in text
    assert "(vacuous)" in text


def test_a_beta_too_near_one_is_printed_by_its_distance_from_one():
    assert "1 − 1e-20 ≤ β ≤ 1 − 5.000001e-21" in repr(
        bounds.compute(K=1e40, d=1, L=1, gap=1, noise_variance=1)
    )


def test_a_sweep_plots_its_values():
    sweep = bounds.compute(**REFERENCE | {"K": [1000, 10, 100]})
    [line] = sweep.plot("sgd", ax=Figure().subplots()).lines
    assert np.array_equal(line.get_ydata(), sweep.bounds["sgd"].value[[1, 2, 0]])
    assert "shape (3,)" in repr(sweep)
    with pytest.raises(bounds.InputError, match="one input"):
        bounds.compute(**REFERENCE).plot()


def test_moving_a_slider_redraws_the_plot_and_the_statement():
    top, fold = bounds.explore(**REFERENCE).children
    (controls, picture), (words,) = top.children, fold.children
    assert "19308.11" in words.value
    before = bytes(picture.value)
    controls.children[0].value = 1e6
    assert "K = 1000000" in words.value
    assert bytes(picture.value) != before
