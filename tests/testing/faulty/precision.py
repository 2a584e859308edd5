"""A number is held in too narrow a format."""

import torch

from tests.testing.plain import Plain, Wide, caught_by, rounded


def rounding(setting, dtype_of):
    """An optimizer that rounds one scalar to a dtype."""

    class Rounds(Plain):
        def settings(self, group, p):
            s = super().settings(group, p)
            setattr(s, setting, rounded(getattr(s, setting), dtype_of(group, p)))
            return s

    return Rounds


@caught_by("bfloat16")
class Beta2InParameterDtype(rounding("b2", lambda group, p: p.real.dtype)):
    def corrections(self, s):
        return tuple(torch.tensor(c, dtype=torch.float64) for c in super().corrections(s))


@caught_by("float16")
class Beta1InFloat16(rounding("b1", lambda group, p: p.dtype if p.dtype == torch.float16 else torch.float64)):
    def corrections(self, s):
        return 1 - s.betas[0] ** s.k, 1 - s.b2**s.k


@caught_by("default-dtype")
class LrInDefaultDtype(rounding("lr", lambda group, p: None)):
    pass


@caught_by("mixed-dtypes")
class EpsInFirstDtype(rounding("eps", lambda group, p: group["params"][0].real.dtype)):
    pass


@caught_by("rule")
class DecayInFloat16(rounding("weight_decay", lambda group, p: torch.float16)):
    pass


@caught_by("default-dtype")
class MomentsInDefaultDtype(Plain):
    def zeros(self, x):
        return torch.zeros(x.shape)


@caught_by("rule")
class GradientThroughFloat16(Plain):
    def gradient(self, p, s):
        g = super().gradient(p, s)
        return g.half().to(g.dtype)


@caught_by("rounding")
class TruncatesBfloat16(Wide):
    def move(self, x, u, s):
        new = x.to(u.dtype) * (1 - s.lr * s.weight_decay) - s.lr * u
        x.copy_(
            (new.view(torch.int32) & -(1 << 16)).view(torch.float32) if x.dtype == torch.bfloat16 else new
        )


@caught_by("rule")
class SlightlyTooFar(Plain):
    def direction(self, m, v, s):
        return super().direction(m, v, s) * (1 + 4e-6)


@caught_by("bfloat16")
class Beta1InBfloat16(rounding("b1", lambda g, p: p.dtype if p.dtype == torch.bfloat16 else torch.float64)):
    pass


@caught_by("bfloat16")
class CorrectionInParameterDtype(Plain):
    def update(self, p, s, state):
        s.dtype = p.real.dtype
        super().update(p, s, state)

    def corrections(self, s):
        return tuple(1 - torch.tensor(b**s.k, dtype=s.dtype) for b in s.betas)
