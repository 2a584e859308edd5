"""Scaled gradients or skipped steps go wrong."""

from tests.testing.plain import Plain, Scaling, caught_by


@caught_by("grad-scaler")
class NeverUnscales(Scaling):
    gradient = Plain.gradient


@caught_by("grad-scaler")
class StepsOnOverflow(Scaling):
    active = Plain.active


@caught_by("grad-scaler")
class CountsSkippedSteps(Scaling):
    def active(self, group):
        for p in group["params"] if getattr(self, "found_inf", 0) else ():
            self.count(self.state[p], None, p)
        return super().active(group)


@caught_by("grad-scaler")
class DecaysOnSkippedSteps(Scaling):
    def active(self, group):
        for p in group["params"] if getattr(self, "found_inf", 0) else ():
            self.decay(p, self.settings(group, p))
        return super().active(group)


@caught_by("grad-scaler")
class KeepsFirstScale(Scaling):
    def gradient(self, p, s):
        if getattr(self, "grad_scale", None) is not None:
            self.grad_scale = s.group.setdefault("scale", self.grad_scale.clone())
        return super().gradient(p, s)


@caught_by("grad-scaler")
class OverflowUpdatesV(Scaling):
    def active(self, group):
        for p in group["params"] if getattr(self, "found_inf", 0) else ():
            if "v" in self.state[p]:
                self.state[p]["v"].mul_(group["betas"][1])
        return super().active(group)


@caught_by("grad-scaler")
class MaximizeSkipsUnscale(Scaling):
    def gradient(self, p, s):
        return Plain.gradient(self, p, s) if s.maximize else super().gradient(p, s)
