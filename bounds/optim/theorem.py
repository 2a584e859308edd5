"""The rule that the published theorem is about, as a torch optimizer."""

import math
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import torch
from torch.optim.optimizer import ParamsT

from bounds.calculator.reading import MOMENTUM, NON_NEGATIVE, read
from bounds.errors import InputError
from bounds.statements import rules, symbols

if TYPE_CHECKING:
    from bounds.calculator.computing import Result


class TheoremAdamW(torch.optim.Optimizer):
    """Li, Dong and Lin's Algorithm 1. Unlike torch's AdamW, it has ε under the root and no bias correction.

        m ← θ m + (1 − θ) g        v ← β v + (1 − β) g²        x ← (1 − λη) x − η m/√(v + ε)

    The arguments are torch's: `lr` is η, `betas` is (θ, β), `eps` is √ε and `weight_decay` is λ.

    >>> import bounds
    >>> weights = torch.zeros(8, requires_grad=True)
    >>> result = bounds.compute(K=20_000, d=8, L=1, gap=1, noise_variance=1)
    >>> TheoremAdamW.from_result([weights], result).param_groups[0]["lr"]
    0.00125
    """

    def __init__(
        self,
        params: ParamsT,
        lr: float | torch.Tensor = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
    ) -> None:
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay})

    @classmethod
    def from_result(cls, params: ParamsT, result: "Result") -> Self:
        """The optimizer at the settings that a result of `bounds.compute` is about."""
        if result.inputs.shape is not None:
            raise InputError("result", "is a sweep: compute it at one point")
        lr, one_minus_theta, one_minus_beta, epsilon, decay = result.settings
        optimizer = cls(params, lr, (1 - one_minus_theta, 1 - one_minus_beta), math.sqrt(epsilon), decay)
        weights = [p.detach() for group in optimizer.param_groups for p in group["params"] if p.numel()]
        found = {
            symbols.d: sum(p.numel() for p in weights),
            symbols.x1_max: max((float(p.abs().max()) for p in weights), default=0),
        }
        for symbol, value in found.items():
            if value > (1 + 1e-6) * (assumed := result.bounds["update-size"].start.nearest(symbol)):
                message = f"the bounds assume {symbol} = {assumed:.7g}, and these weights have {value:.7g}"
                warnings.warn(f"{message}: pass that {symbol} to bounds.compute", stacklevel=2)
        return optimizer

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        super().add_param_group(param_group)
        try:
            _check(self.param_groups[-1])
        except InputError:
            self.param_groups.pop()
            raise

    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        mass = rules.THEOREM.initial_mass
        for group in self.param_groups:
            theta, beta = group["betas"]
            settings = rules.Settings(
                group["lr"], 1 - theta, 1 - beta, group["eps"] ** 2, group["weight_decay"]
            )
            hyper = rules.THEOREM.hyper(settings, math.sqrt)
            for p in group["params"]:
                if p.grad is None:
                    continue
                if not (state := self.state[p]):
                    state.update(exp_avg=torch.zeros_like(p), exp_avg_sq=torch.zeros_like(p))
                x, m, v, g = map(_real, (p, state["exp_avg"], state["exp_avg_sq"], p.grad.to_dense()))
                for old, new in zip(
                    (x, m, v), rules.step(x, m, v, g, hyper, mass, mass, torch.sqrt), strict=True
                ):
                    old.copy_(new)
        return loss


def _real(tensor: torch.Tensor) -> torch.Tensor:
    """A complex weight is two real ones."""
    return torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor


def _check(group: dict[str, Any]) -> None:
    """Refuse settings that make no sense, or that the weights' dtype cannot hold."""
    for name in ("lr", "eps", "weight_decay"):
        read(name, float(group[name]), NON_NEGATIVE)
    largest = max(float(read("betas", float(beta), MOMENTUM)) for beta in group["betas"])

    def holds(dtype: torch.dtype) -> bool:
        beta, epsilon = torch.tensor([largest, group["eps"] ** 2], dtype=dtype).tolist()
        return bool(beta < 1 and (epsilon > 0 or group["eps"] == 0))

    for dtype in {_real(p.detach()).dtype for p in group["params"]}:
        if not holds(dtype):
            wider = torch.float32 if holds(torch.float32) else torch.float64
            raise InputError("params", f"{dtype} rounds a beta to 1 or eps² to 0: {wider} would do")
