"""A setting, a group, an option or a closure is mishandled."""

import torch

from tests.testing.plain import Plain, caught_by


def kept(*names):
    """An optimizer that reads some settings from its defaults."""

    class Keeps(Plain):
        def settings(self, group, p):
            return super().settings({**group, **{name: self.defaults[name] for name in names}}, p)

    return Keeps


@caught_by("groups")
class EpsFromDefaults(kept("eps")):
    pass


@caught_by("changing-betas")
class BetasFromDefaults(kept("betas")):
    pass


@caught_by("schedules")
class DecayFactorCached(Plain):
    def decay(self, x, s):
        x.mul_(s.group.setdefault("factor", 1 - s.lr * s.weight_decay))


@caught_by("schedules")
class SkipsZeroLr(Plain):
    def active(self, group):
        return super().active(group) if group["lr"] else []


@caught_by("steps")
class ZeroBetaMeansDefault(Plain):
    def settings(self, group, p):
        return super().settings({**group, "betas": (group["betas"][0] or 0.9, group["betas"][1])}, p)


@caught_by("schedules")
class TensorLrConsumed(Plain):
    def move(self, x, u, s):
        super().move(x, u, s)
        step_size = s.group["lr"]
        step_size /= self.corrections(s)[0]


@caught_by("options")
class IgnoresMaximize(Plain):
    def gradient(self, p, s):
        return self.real(p.grad)


@caught_by("options")
class IgnoresAmsgrad(Plain):
    def largest(self, state, s):
        return state["v"]


@caught_by("closure")
class ClosureLast(Plain):
    def step(self, closure=None):
        super().step()
        return closure() if closure else None


@caught_by("closure")
class ClosureWithoutGradients(Plain):
    @torch.no_grad()
    def step(self, closure=None):
        return super().step(closure)


@caught_by("closure")
class LossNotReturned(Plain):
    def step(self, closure=None):
        super().step(closure)


@caught_by("rule")
class WrongSign(Plain):
    def direction(self, m, v, s):
        return -super().direction(m, v, s)


@caught_by("groups")
class MaximizeFromDefaults(kept("maximize")):
    pass


@caught_by("groups")
class AmsgradFromDefaults(kept("amsgrad")):
    pass


@caught_by("groups")
class ThirdGroupSkipped(Plain):
    def active(self, g):
        return super().active(g) if any(g is h for h in self.param_groups[:2]) else []


@caught_by("schedules")
class ZeroDecayMeansDefault(Plain):
    def settings(self, g, p):
        return super().settings({**g, "weight_decay": g["weight_decay"] or self.defaults["weight_decay"]}, p)


@caught_by("schedules")
class ZeroLrMeansDefault(Plain):
    def settings(self, g, p):
        return super().settings({**g, "lr": g["lr"] or self.defaults["lr"]}, p)


@caught_by("schedules")
class LrOneStepLate(Plain):
    def update(self, p, s, state):
        s.lr, state["lr"] = state.get("lr", s.lr), s.lr
        super().update(p, s, state)


@caught_by("closure")
class ClosureTwice(Plain):
    def step(self, closure=None):
        super().step(closure)
        return closure() if closure else None


@caught_by("closure")
class ClosurePerGroup(Plain):
    def step(self, closure=None):
        loss = None
        for group in self.param_groups:
            loss = closure() if closure else None
            with torch.no_grad():
                for p in self.active(group):
                    self.update(p, self.settings(group, p), self.state[p])
        return loss


@caught_by("long-run")
class Beta2Capped(Plain):
    def settings(self, group, p):
        return super().settings({**group, "betas": (group["betas"][0], min(group["betas"][1], 0.9999))}, p)
