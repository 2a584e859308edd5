import subprocess
import sys

import pytest

from tests.calculator.oracle import REFERENCE_OPTIONS

COMPUTE = f"compute {REFERENCE_OPTIONS}"


def test_compute_prints_the_reference_case(cli):
    outcome = cli(COMPUTE)
    assert outcome.status == 0
    for expected in (
        "0.3592106",
        "1.796053e-7",
        "3.932685",
        "0.01796053",
        "19308.11",
        "1399.644",
        "97.80259",
    ):
        assert expected in outcome.out


def test_json_has_a_formula_and_no_value_while_a_symbol_is_free(cli):
    known, free = cli(COMPUTE, "--json").json, cli("compute -K 50k -d 124M -L 10 --json").json
    assert known["parameters"]["epsilon"] == 1e-10
    assert known["bounds"]["adamw"]["value"] == pytest.approx(19308.11)
    assert known["bounds"]["sgd-lower"]["basis"] == "cited"
    assert free["bounds"]["adamw"]["value"] is None
    assert "noise_variance" in free["bounds"]["adamw"]["formula"]


def test_uncovered_settings_print_no_bound(cli):
    out = " ".join(cli(f"{COMPUTE} --lr 3e-4 --beta1 0.9 --beta2 0.999 --eps 1e-8").out.split())
    assert "19308" not in out
    assert "step condition" in out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{COMPUTE} -K 2.5", "-K: must be a whole number"),
        (f"{COMPUTE} -d 50,000", "-d: '50,000' has a comma"),
        (f"{COMPUTE} --gap -1", "--gap: must be positive"),
        (f"{COMPUTE} --noise-variance nan", "--noise-variance"),
        (f"{COMPUTE} --gamma 1.5 --json", "--gamma: must be in (0, 1]"),
        (f"{COMPUTE} -L \x1b[31m", r"-L: '\x1b[31m'"),
        (f"{COMPUTE} --eps 1 --epsilon 1", "--eps"),
        (f"{COMPUTE} --nonsense", "--nonsense"),
        ("solve --for x --target 1", "--for"),
        ("solve --target 1 -d 1 -L 1 --gap 1", "--noise-variance: is needed"),
        ("solve -d 1", "--target"),
        ("nonsense", "nonsense"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, line, words):
    outcome = cli(line)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err
    assert len(outcome.err.splitlines()) == 1


def test_solve_exits_1_when_nothing_meets_the_target(cli):
    found = cli("solve --for K --target 500 -d 124M -L 10 --gap 8 --noise-variance 0.0124 --json")
    assert (found.status, found.json["value"]) == (0, 1826106840)
    missed = cli("solve --for noise-variance --target 1 -K 50k -d 124M -L 10 --gap 8 --json")
    assert (missed.status, missed.json["value"]) == (1, None)


@pytest.mark.parametrize("line", [COMPUTE, "--help"])
def test_the_process_imports_nothing_heavy(line):
    command = [sys.executable, "-X", "importtime", "-m", "bounds", *line.split()]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    imported = {row.split("|")[-1].strip() for row in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "numba", "jax", "matplotlib", "scipy", "hypothesis"}
