import json
import os
import signal
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

import bounds

GRID = {"K": [20_000, 30_000], "d": 16, "noise": ["gaussian", "spikes"], "seed": range(4)}


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster:
        yield cluster


def test_a_sweep_is_the_runs_one_by_one():
    sweep = bounds.sweep(K=[100, 200], d=2, rule=("theorem", "sgd"))
    assert sweep.points[1] == {"K": 100, "rule": "sgd"}
    assert [run.to_dict() for run in sweep.runs] == [
        bounds.run(d=2, **point).to_dict() for point in sweep.points
    ]
    assert not sweep.interrupted


@pytest.mark.parametrize("axes", [{"K": []}, {"K": range(1, 10**9)}, {"K": [10, 2.5]}])
def test_a_bad_axis_is_refused_by_name(axes):
    with pytest.raises(bounds.InputError, match=r"^K: "):
        bounds.sweep(**axes, d=1)


def test_commands_on_a_cluster_give_the_local_results(cluster, cli):
    for line in ("sweep -K 5k -K 9k -d 3 --seed 1 --seed 2 --json", "search -K 500 --effort 0.03 --json"):
        assert cli(line, "--scheduler", cluster.scheduler_address).json == cli(line).json
    refused = cli("sweep -K 0 -d 3 --scheduler", cluster.scheduler_address)
    assert (refused.status, refused.err[:10]) == (2, "Error: -K:")


def test_a_killed_worker_changes_no_result(cluster):
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        victims = list(client.run(os.getpid).values())[:1]

        def kill_a_worker(share):
            if victims and share < 0.5:
                os.kill(victims.pop(), signal.SIGKILL)

        spread = bounds.sweep(**GRID, executor=client.get_executor(pure=False), progress=kill_a_worker)
    assert not victims
    assert spread.to_dict() == bounds.sweep(**GRID).to_dict()


def test_an_address_that_is_no_address_is_refused(cli):
    outcome = cli("sweep -K 5 -d 1 --scheduler nonsense://127.0.0.1:1")
    assert (outcome.status, outcome.err[:19]) == (2, "Error: --scheduler:")


def test_ctrl_c_prints_the_runs_that_have_finished():
    announce = "import sys, bounds.cli.output as o, contextlib as c, bounds.cli.app as a; "
    announce += (
        "o.progress = lambda _: c.nullcontext(lambda x: print(x, file=sys.stderr, flush=True)); a.main()"
    )
    command = [
        sys.executable,
        "-c",
        announce,
        "sweep",
        "-K",
        "100",
        "-K",
        "1e13",
        "-K",
        "5",
        "-d",
        "1",
        "--json",
    ]
    # A background job ignores Ctrl-C, and its children would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stderr.readline()
            process.send_signal(signal.SIGINT)
            out, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    report = json.loads(out)
    assert process.returncode == 130
    assert (report["interrupted"], report["planned"], [run["K"] for run in report["runs"]]) == (
        True,
        3,
        [100],
    )
