"""Hybrid Orthogonal-AdamW (Aardvark, 2025): torch's AdamW, fed Π(G) for each large attention matrix."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from bounds.calculator.reading import NON_NEGATIVE, WHOLE, read
from bounds.errors import InputError
from bounds.optim.projection import projection
from bounds.optim.roles import role_of

RATES = {"attention": 3e-4, "feed_forward": 2e-4, "other": 1e-4}
THRESHOLD = 128
WARMUP = 100
WEIGHT_DECAY = 0.1


def warmup_factor(k: int, warmup: int = WARMUP) -> float:
    """min(1, k/warmup)², at step k = 1, 2, …"""
    return (k / warmup) ** 2 if k < warmup else 1.0


@dataclass(frozen=True)
class _Recipe:
    """How a group of parameters is split by role, and what each part starts with."""

    role: Callable[[str], str] | str
    rates: Mapping[str, float]
    options: Mapping[str, Any]

    def split(self, group: dict[str, Any]) -> list[dict[str, Any]]:
        role, params = group.get("role", self.role), group["params"]
        parts: dict[str, list[Any]] = {}
        for entry in [params] if isinstance(params, torch.Tensor) else params:
            name, parameter = entry if isinstance(entry, tuple) else (None, entry)
            if isinstance(role, str):
                found = role
            elif name is None:
                raise InputError("params", "roles are found by name: pass model.named_parameters()")
            else:
                found = role(name)
            if found not in RATES:
                raise InputError("role", f"{found!r} is not one of {', '.join(RATES)}")
            parts.setdefault(found, []).append(parameter)
        return [
            {"lr": self.rates[name], **self.options, **group, "params": parts[name], "role": name}
            for name in RATES
            if name in parts
        ]


class HybridOrthoAdamW(torch.optim.AdamW):
    """AdamW, with the gradient G of each attention matrix W first replaced by G − ½ W (WᵀG + GᵀW).

    That gradient is biased, so no theorem of this package covers the optimizer. `.grad` is left as it was.

    Args:
        params: `model.named_parameters()`, or torch's groups of them. A group may set its own "role".
        lr: one rate for all, or rates by role, such as {"attention": 1e-3}. A role left out keeps `RATES`.
        threshold: a matrix is projected if both of its sides are at least this.
        warmup: step k uses lr · min(1, k/warmup)². It multiplies whatever a scheduler sets.
        project: False gives plain AdamW, with the same groups and warm-up.
        role: maps a name to "attention", "feed_forward" or "other"; or one of these, for every parameter.
        options: passed to `torch.optim.AdamW`, such as fused=True.
    """

    def __init__(
        self,
        params: Iterable[Any],
        lr: float | Mapping[str, float] = RATES,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = WEIGHT_DECAY,
        *,
        threshold: int = THRESHOLD,
        warmup: int = WARMUP,
        project: bool = True,
        role: Callable[[str], str] | str = role_of,
        **options: Any,
    ) -> None:
        given = {**RATES, **lr} if isinstance(lr, Mapping) else dict.fromkeys(RATES, lr)
        if unknown := given.keys() - RATES.keys():
            raise InputError("lr", f"{unknown.pop()!r} is not one of {', '.join(RATES)}")
        if options.get("differentiable") or options.get("capturable"):
            raise InputError("options", "differentiable and capturable steps are not supported")
        rates = {name: float(read("lr", rate, NON_NEGATIVE)) for name, rate in given.items()}
        own = {
            "project": project,
            "threshold": int(read("threshold", threshold, WHOLE)),
            "warmup": int(read("warmup", warmup, WHOLE)),
            "steps_taken": 0,
        }
        self._recipe = _Recipe(role, rates, own)
        super().__init__(params, rates["other"], betas, eps, weight_decay, **options)
        if project and role is role_of and all(group["role"] != "attention" for group in self.param_groups):
            raise InputError("params", "no name looks like an attention layer's: say which are with role=")

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_recipe": self._recipe}

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        for part in self._recipe.split(param_group):
            super().add_param_group(part)

    def projected(self) -> list[torch.Tensor]:
        """The matrices whose gradients are replaced."""
        return [
            W
            for group in self.param_groups
            if group["project"] and group["role"] == "attention"
            for W in group["params"]
            if W.ndim == 2 and min(W.shape) >= group["threshold"]
        ]

    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        gradients = {W: W.grad for W in self.projected() if W.grad is not None}
        rates = [group["lr"] for group in self.param_groups]
        try:
            for W, G in gradients.items():
                W.grad = torch.empty_like(G).copy_(projection(W, G))  # a fused step needs G's own layout
            for group in self.param_groups:
                group["steps_taken"] += 1
                group["lr"] = group["lr"] * warmup_factor(group["steps_taken"], group["warmup"])
            inspect.unwrap(torch.optim.AdamW.step)(self)  # super().step() would run the step hooks again
        finally:
            for W, G in gradients.items():
                W.grad = G
            for group, rate in zip(self.param_groups, rates, strict=True):
                group["lr"] = rate
        return loss


def hybrid_factory(params: Iterable[Any], lr: float = 1e-3, **options: Any) -> HybridOrthoAdamW:
    """The optimizer as `bounds check` needs it: every matrix is attention, with one rate and no warm-up.

    With project=False it is PyTorch's rule. With the projection on it is another rule.
    """
    return HybridOrthoAdamW(params, lr, **{"role": "attention", "threshold": 0, "warmup": 0, **options})
