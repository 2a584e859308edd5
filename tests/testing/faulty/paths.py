"""One code path disagrees with the others."""

import torch

from tests.testing.plain import Plain, caught_by


@caught_by("code-paths")
class ForeachDecaysLate(Plain):
    def move(self, x, u, s):
        return self.decay(x.sub_(u * s.lr), s) if s.foreach else super().move(x, u, s)


@caught_by("variants")
class ForeachForgetsMaximize(Plain):
    def gradient(self, p, s):
        return self.real(p.grad) if s.foreach else super().gradient(p, s)


@caught_by("code-paths")
class ForeachUsesFirstCounter(Plain):
    def count(self, state, s, p):
        own = super().count(state, s, p)
        return self.state[self.active(s.group)[0]]["step"] if s.foreach else own


@caught_by("variants")
class AmsgradForgetsMaximum(Plain):
    def largest(self, state, s):
        top = torch.maximum(state["top"], state["v"])
        state["top"].copy_(state["v"])
        return top


@caught_by("variants")
class AmsgradOverwritesV(Plain):
    def largest(self, state, s):
        return state["v"].copy_(super().largest(state, s))


@caught_by("complex")
class ComplexConjugated(Plain):
    def real(self, t):
        return super().real(t if t.requires_grad else t.conj().resolve_conj())


@caught_by("complex")
class ForeachSquaresComplex(Plain):
    def update(self, p, s, state):
        self.as_is = s.foreach and not s.amsgrad
        super().update(p, s, state)

    def real(self, t):
        return t if self.as_is else super().real(t)


@caught_by("variants")
class AmsgradOfCorrected(Plain):
    def largest(self, state, s):
        c2 = self.corrections(s)[1]
        return state["top"].copy_(torch.maximum(state["top"], state["v"] / c2)) * c2


@caught_by("variants")
class LargeForgetsAmsgrad(Plain):
    def largest(self, state, s):
        return state["v"] if state["v"].numel() >= 4096 else super().largest(state, s)


@caught_by("variants")
class MaximizeNegatesDecay(Plain):
    def decay(self, x, s):
        x.mul_(1 - s.lr * s.weight_decay * (-1 if s.maximize else 1))


@caught_by("shapes")
class ForeachDropsTail(Plain):
    def direction(self, m, v, s):
        u = super().direction(m, v, s).contiguous()
        if s.foreach:
            u.view(-1)[u.numel() // 4096 * 4096 or u.numel() :] = 0
        return u


@caught_by("shapes")
class ForeachFirstTensorsOnly(Plain):
    def active(self, g):
        return super().active(g)[: 48 if g["foreach"] else None]


@caught_by("default-dtype")
class ForeachCounterInDefaultDtype(Plain):
    def count(self, state, s, p):
        return (
            state.setdefault("step", torch.zeros((), dtype=None if s.foreach else torch.float32))
            .add_(1)
            .item()
        )


@caught_by("layout")
class ForeachUpdatesCopy(Plain):
    def move(self, x, u, s):
        super().move(x.contiguous() if s.foreach else x, u, s)


@caught_by("schedules")
class ForeachConsumesTensorLr(Plain):
    def move(self, x, u, s):
        super().move(x, u, s)
        if s.foreach:
            lr = s.group["lr"]
            lr /= self.corrections(s)[0]


@caught_by("long-run")
class AmsgradForgetsLate(Plain):
    def largest(self, state, s):
        return super().largest(state, s) if s.k % 100 else state["top"].copy_(state["v"])
