"""A plain function, `step(x, g, state, lr=, betas=, eps=, weight_decay=)`, which can wrap any framework.

It returns the new weights, or changes `x` in place. `state` is that parameter's own dict, empty at first.
"""

from importlib.util import find_spec

from bounds.testing.adapters.base import (
    Adapter,
    gradient,
    indented,
    laid_out,
    noise_source,
    view_helpers,
)
from bounds.testing.adapters.failures import Refusal
from bounds.testing.cases import PADDING, Case, Group

_LACKS = ("added group", "group option", "tensor lr", "default dtype", "saving", "fork", "closure", "scaler")


class NumpyAdapter(Adapter):
    name = "numpy"
    imports = ("import copy", "import numpy as np")

    def lacks(self, feature: str) -> str | None:
        return "a step function has no such thing" if feature in _LACKS else None

    def helpers(self, case: Case) -> list[str]:
        brain = any(tensor.dtype == "bfloat16" for tensor in case.tensors)
        if brain and not find_spec("ml_dtypes"):
            raise Refusal("NumPy has bfloat16 only if ml_dtypes is installed")
        return [
            *["import ml_dtypes"] * brain,
            "def tensor(pattern, shape, dtype):\n    return np.resize(pattern, shape).astype(dtype)",
            "def values(t):\n    return np.array(t, np.float64).flatten()",
            "def take_step(x, g, state, settings):\n"
            "    new = factory(x, g, state, **settings)\n"
            "    x[...] = x if new is None else new",
            *view_helpers(case, "np", r"\1.copy()"),
        ]

    def body(self, case: Case) -> list[str]:
        indices, groups = range(len(case.tensors)), range(len(case.groups))
        lines = [f"np.random.seed({case.seed})", *noise_source(case)]
        lines += [
            f"x{i} = {laid_out(_made(case, i, f'START[{i}]'), case.tensors[i].layout)}" for i in indices
        ]
        lines += [f"states = {[{}] * len(indices)}"]
        lines += [f"settings{g} = dict({self.keywords(case.groups[g], case.options)})" for g in groups]
        loop = []
        for step, g in sorted({change[:2] for change in case.changes}):
            now = Group(*case.settings(g)[step].tolist())
            loop += [f"if step == {step}:", f"    settings{g} = dict({self.keywords(now, case.options)})"]
        if case.resumed_at is not None:
            loop += [f"if step == {case.resumed_at}:", "    states = copy.deepcopy(states)"]
            for i, tensor in enumerate(case.tensors):
                loop += [f"    x{i} = {laid_out(f'x{i}.copy()', tensor.resumed_layout or tensor.layout)}"]
        for i, tensor in enumerate(case.tensors):
            made = laid_out(_made(case, i, gradient(case, i, f"x{i}")), tensor.gradient_layout)
            lines += [f"g{i} = np.empty_like(x{i})"] * case.reused_gradients
            update = [f"g{i}{'[...]' * case.reused_gradients} = {made}"]
            update += [f"take_step(x{i}, g{i}, states[{i}], settings{tensor.group})"]
            loop += (
                [f"if GRADIENTS[{i}][step] is not None:", *indented(update)]
                if tensor.absent.any()
                else update
            )
        loop = [f"for step in range({case.steps}):", *indented(loop)]
        if case.watch == "memory":
            lines += [*loop, *(f"x{i}[...] = {PADDING}" for i in indices)]
            return [*lines, f"return [[{', '.join(f'values(x{i}.base)' for i in indices)}]]"]
        if case.watch == "gradients":
            return [*lines, *loop, f"return [[{', '.join(f'values(g{i})' for i in indices)}]]"]
        frame = f"[{', '.join(_seen(case, i) for i in indices)}]"
        return [*lines, f"history = [{frame}]", *loop, f"    history.append({frame})", "return history"]


def _made(case: Case, index: int, pattern: str) -> str:
    tensor = case.tensors[index]
    if tensor.dtype == "complex64":
        pattern = f"np.resize({pattern}, {tensor.size}).view(complex)"
    library = "ml_dtypes" if tensor.dtype == "bfloat16" else "np"
    return f"tensor({pattern}, {tensor.shape}, {library}.{tensor.dtype})"


def _seen(case: Case, index: int) -> str:
    pairs = case.tensors[index].dtype == "complex64"
    return f"values(x{index}.flatten().view(np.float32))" if pairs else f"values(x{index})"
