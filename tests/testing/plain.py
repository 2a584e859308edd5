"""A correct AdamW in small parts, so that a variant changes just one of them."""

from types import SimpleNamespace

import torch


class Plain(torch.optim.Optimizer):
    def __init__(
        self,
        params,
        lr=1e-3,
        betas=(0.9, 0.999),
        eps=1e-8,
        weight_decay=0.01,
        amsgrad=False,
        maximize=False,
        foreach=False,
    ):
        options = {"amsgrad": amsgrad, "maximize": maximize, "foreach": foreach}
        super().__init__(
            params, {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay, **options}
        )

    def step(self, closure=None):
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for p in self.active(group):
                    self.update(p, self.settings(group, p), self.state[p])
        return loss

    def active(self, group):
        return [p for p in group["params"] if p.grad is not None]

    def settings(self, group, p):
        values = {**group, "lr": float(group["lr"]), "group": group}
        return SimpleNamespace(b1=group["betas"][0], b2=group["betas"][1], **values)

    def update(self, p, s, state):
        x, g = self.real(p), self.gradient(p, s)
        if "m" not in state:
            state.update({name: self.zeros(x) for name in ("m", "v", "top")})
        s.k = self.count(state, s, p)
        self.average(state["m"], state["v"], g, s)
        v = self.largest(state, s) if s.amsgrad else state["v"]
        self.move(x, self.direction(state["m"], v, s), s)

    def real(self, t):
        return torch.view_as_real(t) if t.is_complex() else t

    def gradient(self, p, s):
        return self.real(-p.grad if s.maximize else p.grad)

    def zeros(self, x):
        return torch.zeros_like(x)

    def count(self, state, s, p):
        state["step"] = state.get("step", 0) + 1
        return state["step"]

    def average(self, m, v, g, s):
        m.mul_(s.b1).add_(g, alpha=1 - s.b1)
        v.mul_(s.b2).addcmul_(g, g, value=1 - s.b2)

    def largest(self, state, s):
        return state["top"].copy_(torch.maximum(state["top"], state["v"]))

    def corrections(self, s):
        return 1 - s.b1**s.k, 1 - s.b2**s.k

    def direction(self, m, v, s):
        c1, c2 = self.corrections(s)
        return m / c1 / self.denominator(v, c2, s)

    def denominator(self, v, c2, s):
        return (v / c2).sqrt() + s.eps

    def move(self, x, u, s):
        self.decay(x, s)
        x.sub_(u * s.lr)

    def decay(self, x, s):
        x.mul_(1 - s.lr * s.weight_decay)


class Scaling(Plain):
    """It unscales the gradients itself, as a fused kernel does."""

    _step_supports_amp_scaling = True

    def active(self, group):
        return [] if getattr(self, "found_inf", 0) else super().active(group)

    def gradient(self, p, s):
        scale = getattr(self, "grad_scale", None)
        return super().gradient(p, s) / (1 if scale is None else scale)


class Wide(Plain):
    """Moments in float32 for half-precision weights, which keep that dtype when they are loaded."""

    def zeros(self, x):
        return torch.zeros_like(x, dtype=torch.promote_types(x.dtype, torch.float32))

    def load_state_dict(self, saved):
        super().load_state_dict(saved)
        params = [p for group in self.param_groups for p in group["params"]]
        self.state.update({params[index]: dict(state) for index, state in saved["state"].items()})


def rounded(value, dtype):
    return torch.tensor(value, dtype=dtype).item()


def caught_by(check):
    """Mark a faulty optimizer with the name of the check that must find its fault."""

    def mark(factory):
        factory.check = check
        return factory

    return mark
