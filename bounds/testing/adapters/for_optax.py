"""Gradient transformations that are built as `optax.adamw` is. They run on JAX's default device."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import jax

from bounds.testing.adapters.base import Adapter, gradient, indented, noise_source
from bounds.testing.cases import Case, Group
from bounds.testing.features import RULE_OPTIONS

_HAS = (*RULE_OPTIONS, "changing lr", "tensor lr", "resume")
_WORTH_COMPILING = 100  # steps


class OptaxAdapter(Adapter):
    name = "optax"
    imports = ("import jax", "import jax.numpy as jnp", "import numpy as np", "import optax")
    optional = ("changing lr", "tensor lr")

    @cached_property
    def compiles(self) -> bool:
        """Whether `jax.jit` can trace its update."""
        weights = [jax.numpy.ones((2, 2), "float32")]
        try:
            optimizer = self.factory(**self._arguments(Group()))
            jax.eval_shape(optimizer.update, weights, optimizer.init(weights), weights)
        except Exception:  # long cases then run as the short ones do
            return False
        return True

    def lacks(self, feature: str) -> str | None:
        return None if feature in _HAS else "an optax transformation has no such thing"

    @contextmanager
    def isolated(self) -> Iterator[None]:
        wide = jax.config.read("jax_enable_x64")
        try:
            with super().isolated():
                yield
        finally:
            jax.config.update("jax_enable_x64", wide)

    def helpers(self, case: Case) -> list[str]:
        return [
            "def tensor(pattern, shape, dtype):\n"
            "    return jnp.asarray(np.resize(pattern, shape).astype(dtype))",
            "def values(t):\n    return np.array(t, np.float64).flatten()",
        ]

    def body(self, case: Case) -> list[str]:
        def made(i: int, pattern: str) -> str:
            tensor = case.tensors[i]
            if tensor.dtype == "complex64":
                pattern = f"np.resize({pattern}, {tensor.size}).view(complex)"
            return f"tensor({pattern}, {tensor.shape}, jnp.{tensor.dtype})"

        def seen(i: int) -> str:
            pairs = case.tensors[i].dtype == "complex64"
            return f"values(np.ravel(params[{i}]).view(np.float32))" if pairs else f"values(params[{i}])"

        indices, arguments = range(len(case.tensors)), self._arguments(case.groups[0])
        if case.changes:
            arguments["learning_rate"] = f"lambda count: jnp.array({case.settings(0)[:, 0].tolist()})[count]"
        elif case.tensor_lr:
            arguments["learning_rate"] = f"jnp.float32({case.groups[0].lr})"
        build = (
            f"optimizer = factory({', '.join(f'{k}={v}' for k, v in {**arguments, **case.options}.items())})"
        )
        frame = f"[{', '.join(map(seen, indices))}]"
        resume = [
            f"if step == {case.resumed_at}:",
            f"    {build}",
            "    state = jax.tree.map(jnp.array, state)",
        ]
        return [
            f'jax.config.update("jax_enable_x64", {any(t.dtype == "float64" for t in case.tensors)})',
            *noise_source(case),
            f"params = [{', '.join(made(i, f'START[{i}]') for i in indices)}]",
            build,
            "state = optimizer.init(params)",
            *["@jax.jit"] * (case.steps >= _WORTH_COMPILING and self.compiles),
            "def take_step(gradients, state, params):",
            "    updates, state = optimizer.update(gradients, state, params)",
            "    return optax.apply_updates(params, updates), state",
            f"history = [{frame}]",
            f"for step in range({case.steps}):",
            *indented(resume if case.resumed_at is not None else []),
            f"    gradients = [{', '.join(made(i, gradient(case, i, f'params[{i}]')) for i in indices)}]",
            "    params, state = take_step(gradients, state, params)",
            f"    history.append({frame})",
            "return history",
        ]

    def _arguments(self, group: Group) -> dict[str, Any]:
        names = {
            "lr": ["learning_rate"],
            "betas": ["b1", "b2"],
            "eps": ["eps"],
            "weight_decay": ["weight_decay"],
        }
        values = dict(zip([name for each in names.values() for name in each], group, strict=True))
        return {name: values[name] for setting in self.takes for name in names[setting]}
