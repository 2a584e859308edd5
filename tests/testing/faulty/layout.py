"""A layout, a shape or a size goes wrong."""

import torch

from tests.testing.plain import Plain, caught_by


def dense(t):
    """`t` as a kernel sees it that ignores strides."""
    return t.as_strided(t.shape, torch.empty(t.shape).stride())


@caught_by("memory")
class IgnoresStrides(Plain):
    def move(self, x, u, s):
        super().move(dense(x), u, s)


@caught_by("gradient-layout")
class IgnoresGradientStrides(Plain):
    def gradient(self, p, s):
        return dense(super().gradient(p, s))


@caught_by("layout")
class UpdatesCopy(Plain):
    def move(self, x, u, s):
        super().move(x.contiguous(), u, s)


@caught_by("layout")
class ViewsFlat(Plain):
    def decay(self, x, s):
        super().decay(x.view(-1), s)


@caught_by("memory")
class DecaysPastTheEnd(Plain):
    def decay(self, x, s):
        room = x.untyped_storage().nbytes() // x.element_size() - x.storage_offset()
        padded = min(room, -(-x.numel() // 4) * 4)
        super().decay(x.as_strided((padded,), (1,)) if x.is_contiguous() else x, s)


@caught_by("shapes")
class DropsTailOfLargeTensors(Plain):
    def direction(self, m, v, s):
        u = super().direction(m, v, s).contiguous()
        u.view(-1)[u.numel() // 4096 * 4096 or u.numel() :] = 0
        return u


@caught_by("shapes")
class CrashesOnEmpty(Plain):
    def gradient(self, p, s):
        p.grad.abs().max()
        return super().gradient(p, s)


@caught_by("shapes")
class FirstTensorsOnly(Plain):
    def active(self, group):
        return super().active(group)[:110]


@caught_by("reused-gradients")
class KeepsTheGradient(Plain):
    def update(self, p, s, state):
        first = "m" not in state
        super().update(p, s, state)
        if first:
            state["m"] = self.real(p.grad).copy_(state["m"])


@caught_by("gradient-layout")
class IgnoresOffset(Plain):
    def gradient(self, p, s):
        g = super().gradient(p, s)
        return g.as_strided(g.shape, g.stride(), 0)


@caught_by("shapes")
class HalfTailDropped(Plain):
    def direction(self, m, v, s):
        u = super().direction(m, v, s).contiguous()
        if u.dtype == torch.float16 and u.numel() > 1024 and u.numel() % 2:
            u.view(-1)[-1] = 0
        return u


@caught_by("shapes")
class DropsLastFullBlock(Plain):
    def direction(self, m, v, s):
        u = super().direction(m, v, s).contiguous()
        if u.numel() > 1 and u.numel() % 256 == 0 and u.numel() < 4096:
            u.view(-1)[-256:] = 0
        return u


@caught_by("shapes")
class DropsEndOfLongRows(Plain):
    def direction(self, m, v, s):
        u = super().direction(m, v, s)
        return u * (torch.arange(u.shape[1], device=u.device) < 1024) if u.ndim == 2 else u
