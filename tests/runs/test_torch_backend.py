from dataclasses import replace

import numpy as np
import pytest
import torch
from torch._dynamo.utils import counters

import bounds
from bounds.runs import NOISES, Job, Problem, problems, simulate, torch_backend, toy
from bounds.statements.rules import PYTORCH, Settings
from tests.runs.conftest import NO_GPU

JOB = Job(problems.rotated(5), NOISES["gaussian"], PYTORCH, Settings(0.01, 0.1, 0.05, 0.01, 0.1), 300, 9)


@pytest.mark.parametrize("noise", [*NOISES.values(), toy.NOISE], ids=lambda noise: noise.name)
def test_the_loop_never_reads_a_tensor(noise):
    """Tensors on the meta device have no values, so anything that would wait for a GPU raises."""
    job = replace(JOB, noise=noise, K=5, checkpoints=3)
    outputs = torch_backend.loop(
        job, slice(0, 9), slice(0, 5), torch.device("meta"), False, lambda share: None
    )
    assert all(output.is_meta for output in outputs)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])
def test_a_long_run_is_compiled_whole_and_once(device, monkeypatch):
    monkeypatch.setattr(torch_backend, "COMPILE_FROM", 0)
    torch.compiler.reset()
    counters.clear()
    for job in (JOB, replace(JOB, settings=Settings(0.02, 0.2, 0.3, 0.04, 0), seed=1)):
        np.testing.assert_allclose(simulate(job, "torch", device).metric, simulate(job).metric, rtol=1e-6)
    assert counters["stats"]["unique_graphs"] == counters["aot_autograd"]["ok"] == 2
    assert not counters["graph_break"]


@pytest.mark.parametrize("make", [problems.ill_conditioned, problems.rotated])
@pytest.mark.parametrize("lanes", [2, 11])
def test_the_blocks_do_not_change_the_run(make, lanes, monkeypatch):
    settings = JOB.settings._replace(weight_decay=np.arange(9.0))
    job = replace(JOB, problem=make(5), noise=NOISES["unequal"], settings=settings, K=21, checkpoints=4)
    whole = simulate(job, "torch")
    monkeypatch.setitem(torch_backend._BLOCK, "cpu", lanes)
    for name, cut in vars(simulate(job, "torch")).items():
        np.testing.assert_allclose(cut, getattr(whole, name), rtol=1e-6)


def test_a_gradient_may_come_from_autograd():
    gradient = torch.func.grad(lambda x: torch.log(torch.cosh(x)).sum())
    by_hand = Problem(np.tanh, [2.0, -1.0], L=1, gap=1.76, separable=True)
    automatic = bounds.run(Problem(gradient, [2.0, -1.0], L=1, gap=1.76), K=100, backend="torch")
    assert automatic.mean_l1 == pytest.approx(bounds.run(by_hand, K=100).mean_l1, rel=1e-6)


def test_torchs_own_state_is_left_alone():
    threads, random = torch.get_num_threads(), torch.get_rng_state()
    simulate(JOB, "torch", threads=threads + 1)
    assert torch.get_num_threads() == threads
    assert torch.equal(torch.get_rng_state(), random)
