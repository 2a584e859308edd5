import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bounds
from bounds.searching.candidates import RANGES, candidate


@given(
    point=st.tuples(*(st.floats(low, high) for low, high in RANGES)),
    K=st.sampled_from([1, 3, 1000, 10**7, 10**10]),
    d=st.sampled_from([1, 7]),
    L=st.sampled_from([1e-3, 1, 40]),
    noise_variance=st.sampled_from([0, 1e-3, 1, 500]),
)
def test_every_candidate_meets_the_hypotheses(point, K, d, L, noise_variance):
    sizes = {"K": K, "d": d, "L": L, "gap": 2, "noise_variance": noise_variance}
    found = candidate(np.array(point), bounds.compute(**sizes), adaptive=True)
    shape = bounds.runs.problems.piecewise(found.knots, found.slopes, d * [found.x1])
    assert shape.L <= L
    assert 1.99 < shape.gap <= 2
    assert bounds.compute(**sizes, **found.settings, x1_max=abs(found.x1)).bounds["adamw-sharp"].covered


def test_false_constants_get_a_counterexample_that_runs_again(cli, capsys):
    outcome = cli("search --constants 1.5 1 --effort 0.3 --json")
    assert (outcome.status, outcome.json["verdict"]) == (1, "violated")
    assert 1 < outcome.json["interval"][0] < outcome.json["ratio"]
    exec(outcome.json["code"], {})
    assert float(capsys.readouterr().out) == outcome.json["mean_l1"]


def test_it_rediscovers_the_hard_ramp_and_stays_within_the_proved_bound():
    result = bounds.search(K=100_000, effort=0.6)
    assert result.in_units_of_T1 > 1.77
    assert result.verdict == "within"
    assert result.best.seed != result.rungs[-1].seed


@pytest.mark.parametrize(
    "choice", [{"rule": "pytorch"}, {"rule": "eps-outside"}, {"rule": "sgd"}, {"theorem": "adamw-general"}]
)
def test_no_proved_bound_is_beaten(choice):
    result = bounds.search(**choice, K=300, d=2, L=3, noise_variance=0.5, effort=0.1)
    assert result.verdict == "within"
    assert 0.1 < result.ratio < 1


def test_it_takes_enough_replicas_to_decide_a_bound_5_percent_from_the_truth():
    sizes = {"K": 1000, "noise_variance": 1, "effort": 0.05}
    reached = bounds.search(**sizes, constants=(9, 0)).in_units_of_T1
    assert bounds.search(**sizes, constants=(1.05 * reached, 0)).verdict == "within"
    assert bounds.search(**sizes, constants=(0.95 * reached, 0)).verdict == "violated"


def test_ctrl_c_reports_the_best_so_far_as_unconfirmed():
    def progress(share):
        if share > 0.02:
            raise KeyboardInterrupt

    result = bounds.search(constants=(0.1, 0.1), progress=progress)
    assert result.interrupted
    assert result.ratio > 1
    assert (result.verdict, result.interval) == ("inconclusive", None)
    assert "not confirmed" in repr(result)


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("--constants 0 0", "--constants"),
        ("--constants 1,5 1", "--constants"),
        ("--rule sgd --theorem adamw", "--theorem"),
        ("-d 124M", "-d"),
        ("--effort 0", "--effort"),
        ("-K 0.5", "-K"),
    ],
)
def test_bad_input_is_refused_by_name(cli, line, option):
    outcome = cli(f"search {line}")
    assert outcome.status == 2
    assert f"{option}:" in outcome.err
