"""How many of the faulty optimizers `bounds check` catches, beside simpler tests. It takes about ten minutes.

Run it from the repository's root, as `python -m benchmarks.check_catches`.
"""

import itertools

import torch

from benchmarks.timing import table
from bounds.testing import CHECKS, check_optimizer
from bounds.testing.adapters import adapter_for
from bounds.testing.conventions import PYTORCH
from bounds.testing.subject import Subject
from tests.testing.faulty import KINDS
from tests.testing.plain import Plain

OPTIONS = [{"amsgrad": a, "maximize": b} for a, b in itertools.product([False, True], repeat=2)]


def checker(factory):
    return check_optimizer(factory).ok


def bound_alone(factory):
    """The convergence theorem for PyTorch's rule, taken on trust to be the optimizer's."""
    subject, check = Subject(adapter_for(factory), PYTORCH, ("float32",)), CHECKS["convergence"]
    subject.rule = PYTORCH
    return not any(check.verdict(subject, case) for case in check.chosen(subject, "default", 0))


def converges(factory):
    """Like optax's tests: one setting, run until it settles, with an error of 3e-2 accepted."""
    x, target = torch.nn.Parameter(torch.tensor([-1.0, 10.0, 1.0])), torch.tensor([1.0, -1.0, 1.0])
    optimizer = factory([x], lr=0.01, weight_decay=1e-4)
    for _ in range(4000):
        x.grad = 2 * (x.detach() - target)
        optimizer.step()
    return torch.allclose(x, target, rtol=3e-2, atol=3e-2)


def seven_steps(factory, **options):
    generator = torch.Generator().manual_seed(0)
    params = [torch.nn.Parameter(torch.rand(2, 3, generator=generator)) for _ in range(3)]
    optimizer = factory(params, lr=0.01, weight_decay=0.1, **options)
    for _ in range(7):
        for p in params:
            p.grad = torch.rand(2, 3, generator=generator)
        optimizer.step()
    return torch.cat(params)


def agree(one, other):
    return torch.allclose(one, other, rtol=1.3e-6, atol=1e-5)  # torch.testing's tolerances for float32


def paths_agree(factory):
    """Like PyTorch's tests: the fast path against its own loop, for 7 steps, on tensors of 6 elements."""
    return all(agree(seven_steps(factory, foreach=True, **on), seven_steps(factory, **on)) for on in OPTIONS)


def agrees_with_torch(factory):
    """The same, with both of its paths held to torch.optim.AdamW."""
    return all(
        agree(seven_steps(factory, foreach=foreach, **on), seven_steps(torch.optim.AdamW, **on))
        for on, foreach in itertools.product(OPTIONS, [False, True])
    )


TESTS = {
    "`bounds check`": checker,
    "The bound alone": bound_alone,
    "Like optax's": converges,
    "Like PyTorch's": paths_agree,
    "The same, against torch": agrees_with_torch,
}

if __name__ == "__main__":
    assert all(passes(Plain) for passes in TESTS.values()), "each test must pass a correct optimizer"
    rows = [
        [kind, len(factories), *(sum(not passes(each) for each in factories) for passes in TESTS.values())]
        for kind, factories in KINDS.items()
    ]
    totals = [sum(column) for column in list(zip(*rows, strict=True))[1:]]
    table(["Kind", "Faulty", *TESTS], [*rows, ["all", *totals]])
