"""`bounds prove`, as a user calls it."""

import re

import pytest

from bounds.statements import THEOREMS
from proofs.report import TRUSTED


def test_the_report_names_each_theorem_its_lemmas_and_what_is_trusted(cli, report):
    outcome = cli("prove")
    shown = " ".join(outcome.out.split())
    assert (outcome.status, outcome.err) == (0, "")
    for theorem in THEOREMS.values():
        assert (f"{theorem.id}: proved" in shown) == (theorem.basis == "proved")
    for text in (*TRUSTED, *(lemma.title for lemma in report.lemmas), "not peer-reviewed"):
        assert text in shown


def test_the_json(cli):
    outcome = cli("prove --json")
    theorems = outcome.json["theorems"]
    assert (outcome.status, outcome.json["trusted"]) == (0, list(TRUSTED))
    assert all(entry["proved"] is True and entry["lemmas"] for entry in theorems.values())
    assert {name: entry["constants"] for name, entry in theorems.items() if "constants" in entry} == {
        "adamw": [8, 30],
        "adamw-sharp": [3, 6.5],
        "adamw-eps-outside": [4, 9],
        "adamw-pytorch": [4, 8],
    }
    assert [name for name in theorems if "lower_order_term" in theorems[name]] == ["adamw-pytorch"]
    assert set(outcome.json["cited"]) == {"sgd-lower", "deterministic-lower"}
    assert "descent" in theorems["sgd"]["rests_on"]
    assert "descent" not in theorems["update-size"]["rests_on"]


@pytest.mark.parametrize(("typed", "read"), [("4 15", [4, 15]), ("3 6.3", [3, 6.3]), ("19/2 0", [9.5, 0])])
def test_constants_that_close(cli, typed, read):
    outcome = cli(f"prove --json --constants {typed}")
    (entry,) = outcome.json["theorems"].values()
    assert (outcome.status, entry["proved"], entry["constants"]) == (0, True, read)


@pytest.mark.parametrize(
    ("typed", "low", "high"), [("1.5 30", 0, 1e-3), ("3 6", 0.1, 1), ("0 0", 0.5, 1), ("2.9 1e40", 0, 1e-80)]
)
def test_constants_that_do_not_close_name_the_inequality_and_alpha(cli, typed, low, high):
    outcome = cli(f"prove --json --constants {typed}")
    (entry,) = outcome.json["theorems"].values()
    assert (outcome.status, entry["proved"], entry["failure"]["inequality"]) == (1, False, "final inequality")
    assert low < entry["failure"]["alpha"] <= high

    outcome = cli(f"prove --constants {typed}")
    assert outcome.status == 1
    assert re.search(r"NOT PROVED.*at α = \S+, the final inequality fails", " ".join(outcome.out.split()))


def test_no_article_is_written_for_what_is_not_proved(cli):
    outcome = cli("prove --latex --constants 1.5 30")
    assert (outcome.status, outcome.out, "NOT PROVED" in outcome.err) == (1, "", True)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("--constants 4", "--constants"),
        ("--constants four 15", "--constants: 'four' is not a finite number"),
        ("--constants 4 nan", "--constants: 'nan' is not a finite number"),
        ("--constants 4 6,5", "--constants: '6,5' has a comma"),
        ("--constants 4 -1", "--constants: must be zero or positive"),
        ("--latex --json", "--latex: cannot be combined"),
    ],
)
def test_bad_input(cli, typed, cause):
    outcome = cli(f"prove {typed}")
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
    assert len(outcome.err.splitlines()) <= 2
