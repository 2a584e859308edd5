"""A script that shows one mismatch, and needs the optimizer's own library alone."""

import re
import textwrap
from itertools import groupby

import numpy as np

from bounds.testing.adapters.base import Adapter
from bounds.testing.cases import Case
from bounds.testing.formats import Array
from bounds.testing.mismatches import Mismatch


def reproducer(adapter: Adapter, found: Mismatch, naming: str, comment: str) -> str:
    """It fails while the fault is there, and passes once it is fixed. `naming` defines `factory`."""
    runs = {"run": found.case, **({"control": found.control} if found.control else {})}
    rest = "\n\n\n".join([_data(found.case), *adapter.program(**runs), _assertion(found)])
    imports = [line for line in adapter.imports if re.search(rf"\b{line.split()[-1]}\.", rest)]
    imports = [line for line in imports if line not in naming.splitlines()]
    header = "\n".join(f"# {line}" for line in textwrap.wrap(comment, 100))
    return "\n".join([header, *imports, "", naming, "", rest, ""])


def _data(case: Case) -> str:
    starts = ", ".join(_row(tensor.start) for tensor in case.tensors)
    gradients = ", ".join(_rows(tensor.gradients) for tensor in case.tensors)
    return (
        "# For each parameter: its first values, and its gradient at each step. A short row is repeated.\n"
        f"START = [{starts}]\nGRADIENTS = [{gradients}]"
    )


def _row(values: Array) -> str:
    return "None" if np.isnan(values[0]) else str([float(f"{value:.15g}") + 0.0 for value in values])


def _rows(rows: Array) -> str:
    """
    >>> print(_rows(np.array([[0.0], [0.0], [0.0], [np.nan], [1.0]])))
    [[0.0]] * 3 + [None] + [[1.0]]
    """
    runs = [(row, len(list(same))) for row, same in groupby(map(_row, rows))]
    if all(n == 1 for _, n in runs):
        return f"[{', '.join(row for row, _ in runs)}]"
    return " + ".join(f"[{row}]" + f" * {n}" * (n > 1) for row, n in runs)


def _assertion(found: Mismatch) -> str:
    if found.error:
        return "run()"
    entry = f"[{found.frame}][{found.tensor}][{found.index}]"
    lines = ["history = run()", f"observed = {found.measure[1] if found.measure else f'history{entry}'}"]
    if found.relation == "finite":
        return "\n".join([*lines, "assert np.isfinite(observed), observed"])
    expected = repr(float(found.expected))
    if found.control:
        expected = f"control(){entry}"
    elif found.before is not None and found.frame > 1:
        before = f"history[{found.frame - 1}][{found.tensor}][{found.index}]"
        expected = f"{before} + {found.expected - found.before!r}"
    claim = {
        "equal": f"abs(observed - expected) <= {_rounded_up(found)}",
        "at most": f"observed <= expected + {_rounded_up(found)}",
        "different": "observed != expected",
    }
    report = 'f"observed {observed}, expected {expected}"'
    if found.relation == "different":
        lines[1], expected = "observed = history[-1][0].tolist()", "control()[-1][0].tolist()"
        report = '"the option changes nothing"'
    return "\n".join([*lines, f"expected = {expected}", f"assert {claim[found.relation]}, {report}"])


def _rounded_up(found: Mismatch) -> str:
    """The tolerance in the fewest digits that leave the observed value outside it."""
    error = abs(found.observed - found.expected)
    texts = (f"{found.tolerance * (1 + 10.0 ** (1 - n) / 2):.{n}g}" for n in (2, 4, 8))
    return next((text for text in texts if not float(text) >= error), repr(found.tolerance))
