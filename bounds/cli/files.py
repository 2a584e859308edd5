"""The files that `run` and `sweep` read and write: a user's own problem, and a plot."""

import os
import runpy
from pathlib import Path
from typing import Any

from bounds.errors import InputError


def problem(target: str) -> Any:
    """The problem that `path.py:name` names. Any other text is the name of a built-in one."""
    from bounds.runs import Problem

    path, colon, name = target.rpartition(":")
    if not colon:
        return target
    if not Path(path).is_file():
        raise InputError("problem", f"there is no file {path!r}")
    try:
        found = runpy.run_path(path).get(name)
    except Exception as error:
        raise InputError("problem", f"{path} raised {type(error).__name__}: {error}") from error
    if not isinstance(found, Problem):
        raise InputError("problem", f"{path} has no bounds.runs.Problem called {name!r}")
    return found


def check_plot(path: Path | None) -> None:
    """Before the run, which may be long."""
    if path and path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError("plot", f"must end in .png, .pdf or .svg, not {path.name!r}")
    if path and (path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK)):
        raise InputError("plot", f"cannot write {str(path)!r}: its folder is missing or read-only")


def save_plot(result: Any, path: Path | None) -> None:
    if path:
        from bounds.display.plots import hidden_axes

        figure, ax = hidden_axes()
        result.plot(ax)
        figure.savefig(path, dpi=150)
