"""The theorems' checks can fail: here each optimizer is taken on trust to follow PyTorch's rule."""

import pytest

from bounds.testing import CHECKS
from bounds.testing.adapters import adapter_for
from bounds.testing.conventions import PYTORCH
from bounds.testing.quoting import source
from bounds.testing.running import Runner
from bounds.testing.subject import Subject
from tests.testing.faulty import decay, options
from tests.testing.plain import Plain
from tests.testing.scripts import fails


class Uncorrected(Plain):
    def corrections(self, s):
        return 1 - s.b1**s.k, 1


class NoDecay(Plain):
    def decay(self, x, s):
        pass


def outcome(factory, check, expected=PYTORCH):
    subject = Subject(adapter_for(factory), expected, ("float32",))
    subject.rule = PYTORCH
    return Runner(subject, source(factory), "default", 0, False).outcome(CHECKS[check], 60)


@pytest.mark.parametrize(
    ("factory", "check"),
    [
        (Uncorrected, "update-size"),
        (NoDecay, "iterates"),
        (decay.Frozen, "convergence"),
        (options.WrongSign, "convergence"),
    ],
)
def test_a_broken_bound_is_a_fault(factory, check):
    found = outcome(factory, check).finding
    assert found.severity == "fault"
    assert found.observed > found.expected
    assert isinstance(fails(found.reproducer), AssertionError)
    assert outcome(Plain, check).status == "passed"


def test_with_no_rule_expected_it_is_only_a_note():
    assert outcome(NoDecay, "iterates", expected=None).status == "note"
