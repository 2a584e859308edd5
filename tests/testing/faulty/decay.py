"""The decay has the wrong form, order or frequency."""

import math

from tests.testing.plain import Plain, caught_by


@caught_by("rule")
class DecayAfter(Plain):
    def move(self, x, u, s):
        self.decay(x.sub_(u * s.lr), s)


@caught_by("rule")
class DecayWithoutLr(Plain):
    def decay(self, x, s):
        x.mul_(1 - s.weight_decay)


@caught_by("rule")
class DecayByCorrectedLr(Plain):
    def decay(self, x, s):
        x.mul_(1 - s.lr * s.weight_decay / self.corrections(s)[0])


@caught_by("rule")
class ExponentialDecay(Plain):
    def decay(self, x, s):
        x.mul_(math.exp(-s.lr * s.weight_decay))


@caught_by("decay")
class ScalarsDoNotDecay(Plain):
    def decay(self, x, s):
        return super().decay(x, s) if x.ndim else None


@caught_by("decay")
class SkipsZeroGradients(Plain):
    def active(self, group):
        return [p for p in super().active(group) if p.grad.any()]


@caught_by("step-counter")
class DecaysWithoutGradient(Plain):
    def active(self, group):
        for p in (p for p in group["params"] if p.grad is None):
            self.decay(p, self.settings(group, p))
        return super().active(group)


@caught_by("decay")
class SmallDecayDropped(Plain):
    def decay(self, x, s):
        return super().decay(x, s) if s.weight_decay > 1e-3 else None


@caught_by("rule")
class Frozen(Plain):
    def move(self, x, u, s):
        pass


@caught_by("rule")
class VectorsDoNotDecay(Plain):
    def decay(self, x, s):
        return super().decay(x, s) if x.ndim != 1 else None


@caught_by("shapes")
class ThreeDimensionsDecayTwice(Plain):
    def decay(self, x, s):
        for _ in range(1 + (x.ndim == 3)):
            super().decay(x, s)


@caught_by("long-run")
class DecayStopsLate(Plain):
    def decay(self, x, s):
        return super().decay(x, s) if s.k < 1000 else None


@caught_by("decay")
class DecayOnlyWhereGradient(Plain):
    def move(self, x, u, s):
        x.sub_(s.lr * (u + s.weight_decay * x * (u != 0)))


@caught_by("decay")
class SkipsRowsOfZeros(Plain):
    def average(self, m, v, g, s):
        old = m.clone(), v.clone()
        super().average(m, v, g, s)
        if g.ndim == 2 and g.numel():
            idle = ~g.any(1)
            m[idle], v[idle] = old[0][idle], old[1][idle]
