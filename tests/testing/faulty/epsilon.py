"""Very small or very large numbers go wrong."""

import torch

from tests.testing.plain import Plain, caught_by


@caught_by("rule")
class EpsAsFloor(Plain):
    def denominator(self, v, c2, s):
        return (v / c2).sqrt().clamp(min=s.eps)


@caught_by("epsilon")
class ExtraGuardUnderRoot(Plain):
    def denominator(self, v, c2, s):
        return (v / c2 + 1e-20).sqrt() + s.eps


@caught_by("epsilon")
class EpsHasMinimum(Plain):
    def denominator(self, v, c2, s):
        return (v / c2).sqrt() + max(s.eps, 1e-10)


@caught_by("epsilon")
class RootByReciprocal(Plain):
    def denominator(self, v, c2, s):
        return v / c2 * (v / c2).rsqrt() + s.eps


@caught_by("epsilon")
class HugeGradientsClamped(Plain):
    def gradient(self, p, s):
        return super().gradient(p, s).clamp(-6e4, 6e4)


@caught_by("epsilon")
class UpdateClipped(Plain):
    def direction(self, m, v, s):
        return super().direction(m, v, s).clamp(-10, 10)


@caught_by("epsilon")
class TinyVFlushed(Plain):
    def denominator(self, v, c2, s):
        return (v * (v > 1e-24) / c2).sqrt() + s.eps


@caught_by("epsilon")
class VHasFloor(Plain):
    def denominator(self, v, c2, s):
        return (v.clamp(min=1e-30 if v.dtype != torch.float16 else 0) / c2).sqrt() + s.eps


@caught_by("shapes")
class LargeUsesOtherEps(Plain):
    def denominator(self, v, c2, s):
        return (v / c2).sqrt() + (max(s.eps, 1e-6) if v.numel() >= 4096 else s.eps)
