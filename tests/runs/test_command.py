from dataclasses import replace

import pytest

from bounds.runs import METHODS, NOISES, PROBLEMS, running, simulate

COMMAND = "run --problem quadratic --noise rademacher -K 20000 -d 8 --replicas 64 --seed 0"


def test_json(cli, where):
    outcome = cli(COMMAND, "--json", *(f"--{name}={value}" for name, value in where.items()))
    assert (outcome.status, outcome.err, outcome.json["verdict"]) == (0, "", "within")
    assert outcome.json["mean_l1"] == pytest.approx(0.16, abs=0.005)
    assert outcome.json.keys() >= {"theorem", "basis", "bound", "max_abs_x", "false_alarm_rate"}


def test_text_and_plot(cli, tmp_path):
    outcome = cli(COMMAND, "--theorem", "adamw", "--plot", tmp_path / "run.png")
    assert all(text in outcome.out for text in ("(adamw, proved)", "Verdict: within", "1e-06"))
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")


def test_only_a_violation_exits_1(cli, monkeypatch):
    assert cli("run -K 10 -d 1").status == cli("run --problem toy -K 10").status == 0

    def frozen(job, *arguments):
        return simulate(replace(job, settings=job.settings._replace(lr=0)), *arguments)

    monkeypatch.setattr(running, "simulate", frozen)
    outcome = cli(COMMAND, "--json")
    assert (outcome.status, outcome.json["verdict"]) == (1, "violated")


def test_a_problem_from_a_file(cli, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "import numpy as np\nfrom bounds.runs import Problem\n"
        "bowl = Problem(lambda x: np.tanh(x), [2, -1], L=1, gap=1.76)\n"
    )
    assert cli("run -K 50k --json --problem", f"{path}:bowl").json["verdict"] == "within"
    assert cli("sweep -K 9 -K 50k --problem", f"{path}:bowl", "--plot", tmp_path / "sweep.svg").status == 0
    assert "runs: own" in (tmp_path / "sweep.svg").read_text()
    assert "no bounds.runs.Problem called 'np'" in cli("run -K 5 --problem", f"{path}:np").err
    path.write_text("import a_missing_module\n")
    assert "raised ModuleNotFoundError" in cli("run -K 5 --problem", f"{path}:bowl").err


def test_the_help_names_every_choice(cli):
    text = "".join(cli("run --help").out.split())
    assert all(name in text for name in (*PROBLEMS, *NOISES, *METHODS))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-K 1.5 -d 2", "-K: must be a whole number"),
        ("-K 1e30 -d 2", "-K: a run cannot count"),
        ("-K 10", "-d: is needed"),
        ("-K 10 -d 175T", "-d: this run needs about"),
        ("-K 10 -d 2 -L 0", "-L: must be positive"),
        ("-K 10 -d 2 --gamma 2", "--gamma: must be in (0, 1]"),
        ("-K 10 -d 2 --replicas 0", "--replicas: must be"),
        ("-K 10 -d 2 --seed -1", "--seed: must be"),
        ("-K 10 -d 2 --beta2 1", "--beta2: must be in [0, 1)"),
        ("-K 10 -d 2 --eps 1 --epsilon 1", "--eps: is the square root"),
        ("-K 10 -d 2 --problem bowl", "--problem: must be one of quadratic,"),
        ("-K 10 --problem missing.py:bowl", "--problem: there is no file"),
        ("-K 10 -d 2 --problem toy", "-d: is 1 in this problem"),
        ("-K 10 --problem toy --noise gaussian", "--noise: the toy problem has a noise of its own"),
        ("-K 10 -d 2 --noise none --noise-variance 1", "--noise-variance: must be 0"),
        ("-K 10 -d 2 --theorem sgd-lower", "--theorem: must be one of adamw,"),
        ("-K 10 -d 2 --theorem adamw --rule pytorch", "--theorem: adamw is about the rule theorem"),
        ("-K 10 -d 2 --rule sgd --beta1 0.9", "--beta1: is not a setting of SGD"),
        ("-K 10 -d 2 --backend jax", "--backend: must be numba or torch"),
        ("-K 10 -d 2 --device cuda", "--device: the numba backend runs on the cpu"),
        ("-K 10 -d 2 --backend torch --device cuda:99", "--device: cuda:99 is not available"),
        ("-K 10 -d 2 --backend torch --device gpu", "--device: must be cpu, cuda or cuda:N"),
        ("-K 1e15 -d 2 --plot missing/run.png", "--plot: cannot write"),
        ("-K 1e15 -d 2 --plot run.txt", "--plot: must end in"),
    ],
)
def test_bad_input(cli, arguments, message):
    outcome = cli(f"run {arguments}")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith(f"Error: {message}")
    assert outcome.err.count("\n") == 1
