"""`bounds audit`, and the report."""

import subprocess
import sys

import pytest

import bounds
from tests.auditing.helpers import CONFIGS, TAME

PROBLEM = "-K 50k -d 124M -L 10 --gap 8 --noise-variance 0.0124"


def test_json(cli):
    outcome = cli(f"audit {PROBLEM} --x1-max 0.01 --json", CONFIGS / "trainer.yaml")
    answer = outcome.json
    assert (outcome.status, answer["covered"], answer["bound"]) == (0, False, None)
    assert answer["hyperparameters"] == {"lr": 3e-4, "betas": [0.9, 0.95], "eps": 1e-8, "weight_decay": 0.1}
    assert answer["max_update"] == pytest.approx(1.16496, abs=1e-5)
    assert [h["name"] for h in answer["hypotheses"] if not h["holds"]] == [
        "step condition",
        "decay condition",
    ]
    assert {one["setting"]: one["value"] for one in answer["remedies"] if one["value"]} == {"lr": 9.99e-11}
    assert bounds.audit(answer["recipe"]["hyperparameters"], **answer["problem"]).covered


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (f"--eps 1 {PROBLEM}", 0, "adamw-pytorch-general, proved"),
        ("--eps 1 -L 1", 0, "To put a number on the bound"),
        ("--eps 1", 1, "Unknown: it takes L"),
        ("-L 1", 1, "almost never covered"),
    ],
)
def test_strict_fails_unless_the_run_is_covered(cli, options, status, words):
    line = f"audit --weight-decay 0 {options}"
    outcome = cli(line)
    assert (outcome.status, cli(f"{line} --strict").status) == (0, status)
    assert words in " ".join(outcome.out.split())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("audit", "give a config file"),
        ("audit --lr 0,1", "--lr: "),
        ("audit --beta2 1", "--beta2: "),
        ("audit --lr 1 -K 1.5", "-K: "),
        ("audit nowhere.yaml", "nowhere.yaml: cannot be read"),
    ],
)
def test_bad_input_gets_one_line(cli, line, words):
    outcome = cli(line)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert words in outcome.err


@pytest.mark.parametrize(
    "line", ["--lr 0", "--eps 0 -L 1", "--lr 1e30 --eps 1e-30 -L 1e30 -K 1e60 --x1-max 1"]
)
def test_extreme_settings_still_get_an_answer(cli, line):
    assert cli(f"audit {line} --json").json["covered"] is False
    assert "not covered" in cli(f"audit {line}").out


def test_the_report_names_the_defaults_and_keeps_a_files_text_as_text():
    result = bounds.audit(TAME | {"deepspeed": "<b>[red]\x1b[2J.json"})
    assert "Hugging Face's default" in repr(result)
    assert "<b>[red]\\x1b" in repr(result) and "<b>" not in result._repr_html_()


def test_a_file_is_audited_without_heavy_imports():
    code = (
        f"import sys, bounds; repr(bounds.audit({str(CONFIGS / 'trainer.yaml')!r}, L=1, d=9, gap=1, "
        "noise_variance=1)); print({'torch', 'transformers', 'numba', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
