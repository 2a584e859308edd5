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

    def largest(self, state, s):
        c2 = super().corrections(s)[1]
        return state["top"].copy_(torch.maximum(state["top"], state["v"] * c2)) / c2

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


class ExpCorrections(Plain):
    def corrections(self, s):
        return tuple(float(-np.expm1(np.float32(s.k) * np.log(np.float32(b)))) if b else 1.0 for b in s.betas)


class Reciprocal(Plain):
    def direction(self, m, v, s):
        c1, c2 = self.corrections(s)
        return m * (v.sqrt() * c2**-0.5 + s.eps).reciprocal() * (1 / c1)


class KeepsRoot(Plain):
    def average(self, m, v, g, s):
        m.lerp_(g, 1 - s.b1)
        v.copy_(torch.hypot(v * math.sqrt(s.b2), g * math.sqrt(1 - s.b2)))

    def denominator(self, v, c2, s):
        return v / math.sqrt(c2) + s.eps


class Sums(Wide):
    """It holds weighted sums, and scales them as it uses them."""

    def average(self, m, v, g, s):
        g = g.to(m.dtype)
        m.mul_(s.b1).add_(g)
        v.mul_(s.b2).add_(g * g)

    def direction(self, m, v, s):
        return super().direction(m * (1 - s.b1), v * (1 - s.b2), s)


class ClearsGradients(Plain):
    def update(self, p, s, state):
        super().update(p, s, state)
        p.grad = None


class Bare:
    """It has a step method, and nothing else of an optimizer."""

    def __init__(self, params, lr, betas, eps, weight_decay):
        self.ps = list(params)
        self.h = lr, *betas, eps, weight_decay
        self.s = [[0, 0, 0] for _ in self.ps]

    @torch.no_grad()
    def step(self):
        lr, a, b, eps, wd = self.h
        for p, s in zip(self.ps, self.s, strict=True):
            if p.grad is None:
                continue
            s[:] = s[0] + 1, a * s[1] + (1 - a) * p.grad, b * s[2] + (1 - b) * p.grad**2
            p -= lr * (wd * p + s[1] / (1 - a ** s[0]) / ((s[2] / (1 - b ** s[0])).sqrt() + eps))


class InNumpy(torch.optim.Optimizer):
    """It refuses settings with a bare assert, and NumPy refuses bfloat16 for it."""

    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.0):
        assert lr >= 0 and eps > 0 and 0 < betas[0] < 1
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay})

    def step(self, closure=None):
        loss = closure() if closure else None
        for group in self.param_groups:
            (a, b), lr = group["betas"], float(group["lr"])
            for p in group["params"]:
                if p.grad is None:
                    continue
                s = self.state[p]
                g = p.grad.numpy()
                x = p.detach().numpy()
                s["step"] = k = s.get("step", 0) + 1
                m = a * np.asarray(s.get("m", 0)) + (1 - a) * g
                v = b * np.asarray(s.get("v", 0)) + (1 - b) * g * g
                s["m"], s["v"] = torch.tensor(m).to(p.dtype), torch.tensor(v).to(p.dtype)
                x[...] = x * (1 - lr * group["weight_decay"]) - lr * m / (1 - a**k) / (
                    np.sqrt(v / (1 - b**k)) + group["eps"]
                )
        return loss


class Eager(Plain):
    def add_param_group(self, g):
        super().add_param_group(g)
        for p in g["params"]:
            self.state[p].update({n: self.zeros(self.real(p.detach())) for n in ("m", "v", "top")})


def splitting(params, **kw):
    params = list(params)
    groups = params if isinstance(params[0], dict) else [{"params": params}]
    return torch.optim.AdamW([{**g, "params": [p]} for g in groups for p in g["params"]], **kw)


class TensorScalars(Plain):
    def settings(self, g, p):
        s = super().settings(g, p)
        for n in ("lr", "b1", "b2", "eps", "weight_decay"):
            setattr(s, n, torch.tensor(getattr(s, n), dtype=torch.float32))
        return s

    def average(self, m, v, g, s):
        m.copy_(s.b1 * m + (1 - s.b1) * g)
        v.copy_(s.b2 * v + (1 - s.b2) * g * g)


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
    ExpCorrections,
    Reciprocal,
    KeepsRoot,
    Sums,
    ClearsGradients,
    Bare,
    InNumpy,
    Eager,
    splitting,
    TensorScalars,
    numpy_step,
]
