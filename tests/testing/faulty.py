"""Faulty optimizers of nine kinds. Each names the check that is there to catch it."""

import copy
import math
from typing import NamedTuple

import torch

from tests.testing.plain import Plain, Scaling, Wide, rounded


class Fault(NamedTuple):
    factory: type
    kind: str
    check: str


FAULTS = []


def kind(name):
    def caught_by(check):
        return lambda factory: FAULTS.append(Fault(factory, name, check)) or factory

    return caught_by


def rounding(setting, dtype_of):
    """An optimizer that rounds one scalar to a dtype."""

    class Rounds(Plain):
        def settings(self, group, p):
            s = super().settings(group, p)
            setattr(s, setting, rounded(getattr(s, setting), dtype_of(group, p)))
            return s

    return Rounds


precision = kind("low precision")


@precision("bfloat16")
class Beta2InParameterDtype(rounding("b2", lambda group, p: p.real.dtype)):
    def corrections(self, s):
        return tuple(torch.tensor(c, dtype=torch.float64) for c in super().corrections(s))


@precision("float16")
class Beta1InFloat16(rounding("b1", lambda group, p: p.dtype if p.dtype == torch.float16 else torch.float64)):
    def corrections(self, s):
        return 1 - s.betas[0] ** s.k, 1 - s.b2**s.k


@precision("default-dtype")
class LrInDefaultDtype(rounding("lr", lambda group, p: None)):
    pass


@precision("mixed-dtypes")
class EpsInFirstDtype(rounding("eps", lambda group, p: group["params"][0].real.dtype)):
    pass


@precision("rule")
class DecayInFloat16(rounding("weight_decay", lambda group, p: torch.float16)):
    pass


@precision("default-dtype")
class MomentsInDefaultDtype(Plain):
    def zeros(self, x):
        return torch.zeros(x.shape)


@precision("rule")
class GradientThroughFloat16(Plain):
    def gradient(self, p, s):
        g = super().gradient(p, s)
        return g.half().to(g.dtype)


@precision("rounding")
class TruncatesBfloat16(Wide):
    def move(self, x, u, s):
        new = x.to(u.dtype) * (1 - s.lr * s.weight_decay) - s.lr * u
        x.copy_(
            (new.view(torch.int32) & -(1 << 16)).view(torch.float32) if x.dtype == torch.bfloat16 else new
        )


@precision("steps")
class SlightlyTooFar(Plain):
    def direction(self, m, v, s):
        return super().direction(m, v, s) * (1 + 4e-6)


counter = kind("step counter")


def counting_in(dtype_of):
    class Counts(Plain):
        def count(self, state, s, p):
            return state.setdefault("step", torch.zeros((), dtype=dtype_of(p))).add_(1).item()

    return Counts


@counter("default-dtype")
class CounterInDefaultDtype(counting_in(lambda p: None)):
    pass


@counter("long-run")
class CounterInParameterDtype(counting_in(lambda p: p.real.dtype)):
    pass


@counter("long-run")
class CounterInFloat16(counting_in(lambda p: torch.float16)):
    pass


@counter("rule")
class CounterPerUpdate(Plain):
    def count(self, state, s, p):
        s.group["step"] = s.group.get("step", 0) + 1
        return s.group["step"]


@counter("step-counter")
class CounterPerGroup(Plain):
    def active(self, group):
        group["step"] = group.get("step", 0) + 1
        return super().active(group)

    def count(self, state, s, p):
        return s.step


@counter("rule")
class CounterOneAhead(Plain):
    def count(self, state, s, p):
        return super().count(state, s, p) + 1


@counter("long-run")
class CorrectionEndsEarly(Plain):
    def corrections(self, s):
        return super().corrections(s) if s.k <= 3000 else (1, 1)


@counter("step-counter")
class NoneIsZero(Plain):
    def active(self, group):
        for p in group["params"]:
            p.grad = torch.zeros_like(p) if p.grad is None else p.grad
        return group["params"]


@counter("step-counter")
class StopsAtNone(Plain):
    def active(self, group):
        absent = [p.grad is None for p in group["params"]]
        return group["params"][: [*absent, True].index(True)]


paths = kind("code paths")


@paths("code-paths")
class ForeachDecaysLate(Plain):
    def move(self, x, u, s):
        return self.decay(x.sub_(u * s.lr), s) if s.foreach else super().move(x, u, s)


@paths("variants")
class ForeachForgetsMaximize(Plain):
    def gradient(self, p, s):
        return self.real(p.grad) if s.foreach else super().gradient(p, s)


@paths("code-paths")
class ForeachUsesFirstCounter(Plain):
    def count(self, state, s, p):
        own = super().count(state, s, p)
        return self.state[self.active(s.group)[0]]["step"] if s.foreach else own


@paths("variants")
class AmsgradForgetsMaximum(Plain):
    def largest(self, state, s):
        top = torch.maximum(state["top"], state["v"])
        state["top"].copy_(state["v"])
        return top


@paths("variants")
class AmsgradOverwritesV(Plain):
    def largest(self, state, s):
        return state["v"].copy_(super().largest(state, s))


@paths("complex")
class ComplexConjugated(Plain):
    def real(self, t):
        return super().real(t if t.requires_grad else t.conj().resolve_conj())


@paths("complex")
class ForeachSquaresComplex(Plain):
    def update(self, p, s, state):
        self.as_is = s.foreach and not s.amsgrad
        super().update(p, s, state)

    def real(self, t):
        return t if self.as_is else super().real(t)


decay = kind("decay")


@decay("rule")
class DecayAfter(Plain):
    def move(self, x, u, s):
        self.decay(x.sub_(u * s.lr), s)


@decay("rule")
class DecayWithoutLr(Plain):
    def decay(self, x, s):
        x.mul_(1 - s.weight_decay)


@decay("rule")
class DecayByCorrectedLr(Plain):
    def decay(self, x, s):
        x.mul_(1 - s.lr * s.weight_decay / self.corrections(s)[0])


@decay("rule")
class ExponentialDecay(Plain):
    def decay(self, x, s):
        x.mul_(math.exp(-s.lr * s.weight_decay))


@decay("decay")
class ScalarsDoNotDecay(Plain):
    def decay(self, x, s):
        return super().decay(x, s) if x.ndim else None


@decay("decay")
class SkipsZeroGradients(Plain):
    def active(self, group):
        return [p for p in super().active(group) if p.grad.any()]


@decay("step-counter")
class DecaysWithoutGradient(Plain):
    def active(self, group):
        for p in (p for p in group["params"] if p.grad is None):
            self.decay(p, self.settings(group, p))
        return super().active(group)


@decay("decay")
class SmallDecayDropped(Plain):
    def decay(self, x, s):
        return super().decay(x, s) if s.weight_decay > 1e-3 else None


options = kind("options and groups")


def kept(*names):
    """An optimizer that reads some settings from its defaults."""

    class Keeps(Plain):
        def settings(self, group, p):
            return super().settings({**group, **{name: self.defaults[name] for name in names}}, p)

    return Keeps


@options("groups")
class EpsFromDefaults(kept("eps")):
    pass


@options("changing-betas")
class BetasFromDefaults(kept("betas")):
    pass


@options("schedules")
class DecayFactorCached(Plain):
    def decay(self, x, s):
        x.mul_(s.group.setdefault("factor", 1 - s.lr * s.weight_decay))


@options("schedules")
class SkipsZeroLr(Plain):
    def active(self, group):
        return super().active(group) if group["lr"] else []


@options("steps")
class ZeroBetaMeansDefault(Plain):
    def settings(self, group, p):
        return super().settings({**group, "betas": (group["betas"][0] or 0.9, group["betas"][1])}, p)


@options("schedules")
class TensorLrConsumed(Plain):
    def move(self, x, u, s):
        super().move(x, u, s)
        step_size = s.group["lr"]
        step_size /= self.corrections(s)[0]


@options("options")
class IgnoresMaximize(Plain):
    def gradient(self, p, s):
        return self.real(p.grad)


@options("options")
class IgnoresAmsgrad(Plain):
    def largest(self, state, s):
        return state["v"]


@options("closure")
class ClosureLast(Plain):
    def step(self, closure=None):
        super().step()
        return closure() if closure else None


@options("closure")
class ClosureWithoutGradients(Plain):
    @torch.no_grad()
    def step(self, closure=None):
        return super().step(closure)


@options("closure")
class LossNotReturned(Plain):
    def step(self, closure=None):
        super().step(closure)


checkpoint = kind("checkpoint")


def saving(change):
    """An optimizer that changes each parameter's state as it saves it."""

    class Saves(Plain):
        def state_dict(self):
            saved = copy.deepcopy(super().state_dict())
            for state in saved["state"].values():
                state.update(change(state))
            return saved

    return Saves


@checkpoint("resume")
class StepNotSaved(saving(lambda state: {"step": 0})):
    pass


@checkpoint("resume")
class StepSavedAsByte(saving(lambda state: {"step": state["step"] % 256})):
    pass


@checkpoint("resume")
class MaximumNotSaved(saving(lambda state: {"top": state["v"].clone()})):
    pass


@checkpoint("resume")
class SavedInFloat16(saving(lambda state: {"m": state["m"].half()})):
    pass


@checkpoint("resume")
class WideMomentsNarrowedOnLoad(Wide):
    load_state_dict = Plain.load_state_dict


@checkpoint("resume")
class SettingsNotLoaded(Plain):
    def load_state_dict(self, saved):
        super().load_state_dict({**saved, "param_groups": self.state_dict()["param_groups"]})


@checkpoint("resume")
class StateInStorageOrder(Plain):
    def load_state_dict(self, saved):
        super().load_state_dict(saved)
        for p, state in self.state.items():
            if state and p.is_contiguous() != state["m"].is_contiguous():
                state["m"] = state["m"].as_strided(p.shape, p.stride())


epsilon = kind("epsilon")


@epsilon("rule")
class EpsAsFloor(Plain):
    def denominator(self, v, c2, s):
        return (v / c2).sqrt().clamp(min=s.eps)


@epsilon("epsilon")
class ExtraGuardUnderRoot(Plain):
    def denominator(self, v, c2, s):
        return (v / c2 + 1e-20).sqrt() + s.eps


@epsilon("epsilon")
class EpsHasMinimum(Plain):
    def denominator(self, v, c2, s):
        return (v / c2).sqrt() + max(s.eps, 1e-10)


@epsilon("epsilon")
class RootByReciprocal(Plain):
    def denominator(self, v, c2, s):
        return v / c2 * (v / c2).rsqrt() + s.eps


@epsilon("epsilon")
class HugeGradientsClamped(Plain):
    def gradient(self, p, s):
        return super().gradient(p, s).clamp(-6e4, 6e4)


@epsilon("steps")
class UpdateClipped(Plain):
    def direction(self, m, v, s):
        return super().direction(m, v, s).clamp(-10, 10)


layout = kind("layout and size")


def dense(t):
    """`t` as a kernel sees it that ignores strides."""
    return t.as_strided(t.shape, torch.empty(t.shape).stride())


@layout("memory")
class IgnoresStrides(Plain):
    def move(self, x, u, s):
        super().move(dense(x), u, s)


@layout("gradient-layout")
class IgnoresGradientStrides(Plain):
    def gradient(self, p, s):
        return dense(super().gradient(p, s))


@layout("layout")
class UpdatesCopy(Plain):
    def move(self, x, u, s):
        super().move(x.contiguous(), u, s)


@layout("layout")
class ViewsFlat(Plain):
    def decay(self, x, s):
        super().decay(x.view(-1), s)


@layout("memory")
class DecaysPastTheEnd(Plain):
    def decay(self, x, s):
        room = x.untyped_storage().nbytes() // x.element_size() - x.storage_offset()
        padded = min(room, -(-x.numel() // 4) * 4)
        super().decay(x.as_strided((padded,), (1,)) if x.is_contiguous() else x, s)


@layout("shapes")
class DropsTailOfLargeTensors(Plain):
    def direction(self, m, v, s):
        u = super().direction(m, v, s).contiguous()
        u.view(-1)[u.numel() // 4096 * 4096 or u.numel() :] = 0
        return u


@layout("shapes")
class CrashesOnEmpty(Plain):
    def gradient(self, p, s):
        p.grad.abs().max()
        return super().gradient(p, s)


@layout("shapes")
class FirstTensorsOnly(Plain):
    def active(self, group):
        return super().active(group)[:110]


@layout("reused-gradients")
class KeepsTheGradient(Plain):
    def update(self, p, s, state):
        first = "m" not in state
        super().update(p, s, state)
        if first:
            state["m"] = self.real(p.grad).copy_(state["m"])


scaling = kind("gradient scaling")


@scaling("grad-scaler")
class NeverUnscales(Scaling):
    gradient = Plain.gradient


@scaling("grad-scaler")
class StepsOnOverflow(Scaling):
    active = Plain.active


@scaling("grad-scaler")
class CountsSkippedSteps(Scaling):
    def active(self, group):
        for p in group["params"] if getattr(self, "found_inf", 0) else ():
            self.count(self.state[p], None, p)
        return super().active(group)


@scaling("grad-scaler")
class DecaysOnSkippedSteps(Scaling):
    def active(self, group):
        for p in group["params"] if getattr(self, "found_inf", 0) else ():
            self.decay(p, self.settings(group, p))
        return super().active(group)


@scaling("grad-scaler")
class KeepsFirstScale(Scaling):
    def gradient(self, p, s):
        if getattr(self, "grad_scale", None) is not None:
            self.grad_scale = s.group.setdefault("scale", self.grad_scale.clone())
        return super().gradient(p, s)


@decay("rule")
class Frozen(Plain):
    def move(self, x, u, s):
        pass


@options("rule")
class WrongSign(Plain):
    def direction(self, m, v, s):
        return -super().direction(m, v, s)
