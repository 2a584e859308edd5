"""The step count or the bias correction is wrong."""

import torch

from tests.testing.plain import Plain, caught_by


def counting_in(dtype_of):
    class Counts(Plain):
        def count(self, state, s, p):
            return state.setdefault("step", torch.zeros((), dtype=dtype_of(p))).add_(1).item()

    return Counts


@caught_by("default-dtype")
class CounterInDefaultDtype(counting_in(lambda p: None)):
    pass


@caught_by("long-run")
class CounterInParameterDtype(counting_in(lambda p: p.real.dtype)):
    pass


@caught_by("long-run")
class CounterInFloat16(counting_in(lambda p: torch.float16)):
    pass


@caught_by("rule")
class CounterPerUpdate(Plain):
    def count(self, state, s, p):
        s.group["step"] = s.group.get("step", 0) + 1
        return s.group["step"]


@caught_by("step-counter")
class CounterPerGroup(Plain):
    def active(self, group):
        group["step"] = group.get("step", 0) + 1
        return super().active(group)

    def count(self, state, s, p):
        return s.step


@caught_by("rule")
class CounterOneAhead(Plain):
    def count(self, state, s, p):
        return super().count(state, s, p) + 1


@caught_by("long-run")
class CorrectionEndsEarly(Plain):
    def corrections(self, s):
        return super().corrections(s) if s.k <= 3000 else (1, 1)


@caught_by("step-counter")
class NoneIsZero(Plain):
    def active(self, group):
        for p in group["params"]:
            p.grad = torch.zeros_like(p) if p.grad is None else p.grad
        return group["params"]


@caught_by("step-counter")
class StopsAtNone(Plain):
    def active(self, group):
        absent = [p.grad is None for p in group["params"]]
        return group["params"][: [*absent, True].index(True)]


@caught_by("step-counter")
class MomentsResetOnNone(Plain):
    def active(self, group):
        for p in group["params"]:
            if p.grad is None:
                self.state.pop(p, None)
        return super().active(group)


@caught_by("step-counter")
class AddedGroupInheritsStep(Plain):
    def add_param_group(self, g):
        super().add_param_group(g)
        k = max((s.get("step", 0) for s in self.state.values()), default=0)
        for p in g["params"] if k else ():
            self.state[p]["step"] = k


@caught_by("schedules")
class CorrectionsCachedByStep(Plain):
    def update(self, p, s, state):
        cache = self.__dict__.setdefault("cache", {})
        s.cache = cache
        super().update(p, s, state)

    def corrections(self, s):
        return s.cache.setdefault(s.k, super().corrections(s))
