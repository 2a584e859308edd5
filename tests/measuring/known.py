"""Problems whose true values are known in closed form."""

import torch


def generator(seed):
    return torch.Generator().manual_seed(seed)


class Quadratic(torch.nn.Module):
    """f(x) = ½ Σ hᵢxᵢ² + ⟨slope, x⟩ + 5 at x = 0. A batch has a row of gradient noise for each example."""

    def __init__(self, curvatures, slope):
        super().__init__()
        self.x = torch.nn.Parameter(torch.zeros_like(slope))
        self.curvatures, self.slope = curvatures, slope

    def forward(self, noise):
        return (self.curvatures * self.x**2).sum() / 2 + (self.slope + noise.mean(0)) @ self.x + 5


def call(model, batch):
    return model(batch)


def noise(sigma, sizes, seed=0):
    source = generator(seed)
    return (sigma * torch.randn(size, len(sigma), generator=source) for size in sizes)


def regression(examples=96, d=6, dtype=torch.float64):
    """A linear model with its inputs and targets."""
    torch.manual_seed(0)
    inputs = torch.randn(examples, d, dtype=dtype) * torch.linspace(1, 3, d, dtype=dtype)
    return torch.nn.Linear(d, 1, bias=False, dtype=dtype), inputs, torch.randn(examples, 1, dtype=dtype)


def mse(model, batch):
    return torch.nn.functional.mse_loss(model(batch[0]), batch[1])


def split(inputs, targets, sizes):
    return list(zip(inputs.split(sizes), targets.split(sizes), strict=True))


def regression_L(inputs):
    return float(torch.linalg.eigvalsh(2 * inputs.double().T @ inputs.double() / len(inputs))[-1])


def dense_L(model, loss):
    """The largest absolute eigenvalue of the whole Hessian, built row by row."""
    weights = [p for p in model.parameters() if p.requires_grad]

    def gradient(y):
        found = torch.autograd.grad(y, weights, create_graph=True, materialize_grads=True)
        return torch.cat([g.flatten() for g in found])

    hessian = torch.stack([gradient(entry).detach() for entry in gradient(loss)])
    return float(torch.linalg.eigvalsh(hessian).abs().max())
