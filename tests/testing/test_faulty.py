"""Each faulty optimizer meets the one check that is there for it. benchmarks/check_catches.py runs all."""

import re
from functools import cache

import pytest

from bounds.testing import CHECKS, check_optimizer
from tests.testing.faulty import FAULTY, KINDS, checkpoint, counter, decay, layout, paths, precision
from tests.testing.scripts import fails


@cache
def fault_of(factory):
    outcome = check_optimizer(factory, checks=factory.check)[factory.check]
    assert outcome.status == "fault"
    return outcome.finding


@pytest.mark.parametrize("factory", FAULTY)
def test_it_is_caught_and_its_reproducer_fails_until_it_is_fixed(factory):
    script = fault_of(factory).reproducer
    assert type(fails(script)) in (AssertionError, RuntimeError)
    fixed, count = re.subn(
        r"from \S+ import \w+ as factory", "from tests.testing.plain import Scaling as factory", script
    )
    assert count == 1
    assert fails(fixed) is None


def test_every_kind_has_several():
    assert len(KINDS) == 9
    assert min(map(len, KINDS.values())) >= 5
    assert {factory.check for factory in FAULTY} <= CHECKS.keys()


@pytest.mark.parametrize(
    ("factory", "words"),
    [
        (precision.Beta1InBfloat16, "rounds beta1 to bfloat16, where it is 1"),
        (precision.LrInDefaultDtype, "as if lr were rounded to bfloat16"),
        (counter.CounterOneAhead, "step count were one too high"),
        (counter.CounterPerGroup, "only when a gradient is None"),
        (
            decay.ScalarsDoNotDecay,
            "shape like () and there is weight decay. It acts as if the decay were left out",
        ),
        (decay.VectorsDoNotDecay, "a parameter has one dimension"),
        (paths.ForeachForgetsMaximize, "only when `maximize` is set and `foreach` is set."),
        (paths.AmsgradOfCorrected, "the largest corrected v̂"),
        (checkpoint.SavingDisturbs, "Saving it must not change it"),
        (layout.DropsTailOfLargeTensors, "only when a parameter has a shape like (4097,)"),
        (layout.FirstTensorsOnly, "only when there are 111 parameters"),
    ],
)
def test_shrinking_leaves_the_cause(factory, words):
    assert words in fault_of(factory).cause


@pytest.mark.parametrize(
    "factory", [layout.HalfTailDropped, precision.SlightlyTooFar, decay.ExponentialDecay]
)
def test_no_cause_is_made_up(factory):
    assert not re.search("as if|probably|--tolerance", fault_of(factory).cause)
