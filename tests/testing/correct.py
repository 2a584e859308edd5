"""AdamW written in other correct ways. None may raise an alarm."""

import math

import numpy as np
import torch

from tests.testing.plain import Plain, Scaling, Wide, rounded


class OtherNames(torch.optim.Optimizer):
    """Its settings and its state are under other names, and it makes no provision for complex weights."""

    def __init__(self, params, lr, betas, eps, weight_decay):
        super().__init__(params, {"lr": lr, "b1": betas[0], "b2": betas[1], "tiny": eps, "wd": weight_decay})

    def step(self):
        for group in self.param_groups:
            lr, b1, b2, eps, wd = (group[key] for key in ("lr", "b1", "b2", "tiny", "wd"))
            for p in (p for p in group["params"] if p.grad is not None):
                state = self.state[p]
                t = state["t"] = state.get("t", 0) + 1
                m = state["first"] = b1 * state.get("first", 0) + (1 - b1) * p.grad
                v = state["second"] = b2 * state.get("second", 0) + (1 - b2) * p.grad**2
                p.data = p.data - lr * (m / (1 - b1**t)) / ((v / (1 - b2**t)).sqrt() + eps) - lr * wd * p.data


class CorrectedMoments(Plain):
    def average(self, m, v, g, s):
        c1, c2 = super().corrections(s)
        m.lerp_(g, (1 - s.b1) / c1)
        v.lerp_(g * g, (1 - s.b2) / c2)

    def corrections(self, s):
        return 1, 1


class Folded(Plain):
    """The bias correction is folded into eps and the step size."""

    def direction(self, m, v, s):
        c1, c2 = self.corrections(s)
        return m / (v.sqrt() + s.eps * math.sqrt(c2)) * (math.sqrt(c2) / c1)


class Double(Wide):
    def zeros(self, x):
        return torch.zeros_like(x, dtype=torch.float64)

    def move(self, x, u, s):
        x.copy_(x.double() * (1 - s.lr * s.weight_decay) - s.lr * u)


class ThroughFloat32(Plain):
    def average(self, m, v, g, s):
        m.copy_(m.float().lerp(g.float(), 1 - s.b1))
        v.copy_(v.float().lerp(g.float().square(), 1 - s.b2))

    def direction(self, m, v, s):
        return super().direction(m.float(), v.float(), s)

    def move(self, x, u, s):
        x.copy_(x.float() - s.lr * s.weight_decay * x.float() - s.lr * u)


class Float32Scalars(Plain):
    """The corrections are worked out in float32, where 1 − β₂ᵏ cancels, as in optax."""

    def corrections(self, s):
        return tuple(float(1 - np.float32(beta) ** np.float32(s.k)) for beta in (s.b1, s.b2))


class Float32Betas(Plain):
    """A kernel gets the betas as float32, and the host works out the corrections in float64."""

    def average(self, m, v, g, s):
        b1, b2 = rounded(s.b1, torch.float32), rounded(s.b2, torch.float32)
        m.add_((g - m) * (1 - b1))
        v.add_((g * g - v) * (1 - b2))


class RunningPowers(Plain):
    def count(self, state, s, p):
        state["powers"] = [
            power * beta for power, beta in zip(state.get("powers", (1, 1)), s.betas, strict=True)
        ]
        s.powers = state["powers"]

    def corrections(self, s):
        return 1 - s.powers[0], 1 - s.powers[1]


class MasterWeights(Wide):
    def update(self, p, s, state):
        if "master" not in state:
            state["master"] = self.zeros(self.real(p)).copy_(self.real(p))
        s.master = state["master"]
        super().update(p, s, state)

    def move(self, x, u, s):
        super().move(s.master, u, s)
        x.copy_(s.master)


class Kahan(Plain):
    def update(self, p, s, state):
        s.carry = state.setdefault("carry", self.zeros(self.real(p)))
        super().update(p, s, state)

    def move(self, x, u, s):
        before = x.clone()
        x.add_(s.carry.sub_(s.lr * (u + s.weight_decay * x)))
        s.carry.add_(before - x)


class StochasticRounding(ThroughFloat32):
    def move(self, x, u, s):
        new = x.float() * (1 - s.lr * s.weight_decay) - s.lr * u
        if x.dtype == torch.bfloat16:
            bits = new.view(torch.int32)
            new = ((bits + torch.randint_like(bits, 1 << 16)) & -(1 << 16)).view(torch.float32)
        x.copy_(new)


class OverwritesGradients(Plain):
    """It works in the gradient's memory, as torch-optimi does."""

    def update(self, p, s, state):
        super().update(p, s, state)
        self.real(p.grad).copy_(state["v"].sqrt())


class Fussy(Plain):
    """It refuses what it cannot do."""

    def update(self, p, s, state):
        if p.dtype != torch.float32 or s.amsgrad:
            raise NotImplementedError
        if not (p.is_contiguous() and p.grad.is_contiguous()):
            raise RuntimeError("tensors must be contiguous")
        super().update(p, s, state)


def numpy_step(x, g, state, lr, betas, eps, weight_decay):
    k = state["k"] = state.get("k", 0) + 1
    m = state["m"] = betas[0] * state.get("m", 0) + (1 - betas[0]) * g
    v = state["v"] = betas[1] * state.get("v", 0) + (1 - betas[1]) * g * g
    return x - lr * (m / (1 - betas[0] ** k) / (np.sqrt(v / (1 - betas[1] ** k)) + eps) + weight_decay * x)


CORRECT = [
    Plain,
    Scaling,
    Wide,
    OtherNames,
    CorrectedMoments,
    Folded,
    Double,
    ThroughFloat32,
    Float32Scalars,
    Float32Betas,
    RunningPowers,
    MasterWeights,
    Kahan,
    StochasticRounding,
    OverwritesGradients,
    Fussy,
    numpy_step,
]
