"""Time `bounds.measure` beside PyHessian's power iteration, and curvlinops under SciPy's Lanczos.

The peers give L alone, so each is followed by a plain loop for σ². Read each time with its L. PyHessian stops
when L changes by 0.1%, which is short of the eigenvalue; the other two, at a residual of 0.1%. Past 32
batches `measure` fits its direction on those 32, and its L is a lower bound.

The peers are no dependencies of this package:

    pip install --no-deps --target peers pyhessian curvlinops-for-pytorch backpack-for-pytorch \\
        einconv einops linear_operator unfoldNd
    PYTHONPATH=peers python benchmarks/measure.py
"""

import warnings
from functools import partial

import torch
from curvlinops import HessianLinearOperator
from pyhessian import hessian
from scipy.sparse.linalg import eigsh
from timing import duration, side_by_side, table
from torch import nn

import bounds
from bounds.experiments.tasks import Size, digits, language

CRITERION = nn.CrossEntropyLoss()


class Logits(nn.Module):
    """A language model as the peers need it: a tensor out, and attention with a second derivative."""

    def __init__(self, model):
        super().__init__()
        self.model = model
        model.set_attn_implementation("eager")
        for layer in model.model.layers:
            layer.mlp.act_fn = nn.GELU()  # curvlinops cannot differentiate SiLU twice

    def forward(self, tokens):
        return self.model(tokens).logits.flatten(0, 1)


def cases():
    vision, text = digits(), language(Size(batch_size=2))
    images = vision.split(vision.training)
    flat = [(x.flatten(1), y) for x, y in images]
    mlp = nn.Sequential(nn.Linear(64, 32), nn.Tanh(), nn.Linear(32, 10))
    yield "MLP", mlp, flat
    yield "MLP", mlp, [pair for x, y in flat for pair in zip(x.split(10), y.split(10), strict=True)]
    yield "CNN", vision.model, images[:8]
    yield "Qwen2", Logits(text.model), [(x, y.flatten()) for x, y in text.split(text.training)[:4]]
    wide = [nn.Linear(64, 1500), nn.Tanh(), nn.Linear(1500, 1500), nn.Tanh(), nn.Linear(1500, 10)]
    yield "Wide MLP", nn.Sequential(*wide), flat[:2]


def loss_fn(model, batch):
    return CRITERION(model(batch[0]), batch[1])


def noise_variance(model, batches):
    total = squares = 0
    for batch in batches:
        gradient = nn.utils.parameters_to_vector(
            torch.autograd.grad(loss_fn(model, batch), model.parameters())
        )
        total, squares = total + gradient, squares + gradient.square().sum()
    return float(squares - total.square().sum() / len(batches)) / (len(batches) - 1)


def ours(model, batches):
    found = bounds.measure(model, loss_fn, batches)
    return found.L, found.noise_variance


def power_iteration(model, batches):
    torch.manual_seed(0)
    (L,), _ = hessian(model, CRITERION, dataloader=batches, cuda=False).eigenvalues()
    return abs(L), noise_variance(model, batches)


def lanczos(model, batches):
    matrix = HessianLinearOperator(
        model, CRITERION, list(model.parameters()), batches, check_deterministic=False
    )
    (L,), _ = eigsh(matrix.to_scipy(), 1, ncv=6, tol=1e-3, rng=0)
    return abs(L), noise_variance(model, batches)


def row(name, model, batches):
    results = {}

    def job(method):
        results[method] = method(model, batches)

    methods = (ours, power_iteration, lanczos)
    times = side_by_side(*(partial(job, method) for method in methods), repeats=1)
    cells = [f"{duration(t)}, L = {results[m][0]:.5g}" for m, t in zip(methods, times, strict=True)]
    d = sum(p.numel() for p in model.parameters())
    return [f"{name}, {d:,} weights, {len(batches)} batches", *cells, f"{min(times[1:]) / times[0]:.1f}×"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # PyHessian's backward(create_graph=True)
    torch.manual_seed(0)
    table(["Model", "measure", "PyHessian", "curvlinops", "Against the faster"], (row(*c) for c in cases()))
