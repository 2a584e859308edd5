"""Load the factory that a user names, and write the lines by which a script imports the same one."""

import site
import sys
import sysconfig
from collections.abc import Callable
from functools import reduce
from importlib import import_module, util
from pathlib import Path
from types import ModuleType
from typing import Any

from bounds.errors import InputError, require

_EXTRAS = {"torch": "torch", "jax": "jax", "optax": "jax"}


def load(target: str) -> tuple[Callable[..., Any], str]:
    """What `module:name` or `path.py:name` names, and the lines that get it as `factory`."""
    home, _, name = (part.strip() for part in target.rpartition(":" if ":" in target else "."))
    if not (home and all(part.isidentifier() for part in name.split("."))) or (
        ":" not in target and name == "py"
    ):
        raise InputError(
            "factory", f"{target!r} must be module:name or path.py:name, such as torch.optim:AdamW"
        )
    path = Path(home).expanduser().resolve() if home.endswith(".py") else None
    if path and not path.is_file():
        raise InputError("factory", f"there is no file {home}")
    folder = str(path.parent if path else Path.cwd())
    if folder not in sys.path:
        sys.path.insert(0, folder)  # as `python path.py` and `python -m module` do
    try:
        module = _module_at(path) if path else import_module(home)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name in _EXTRAS:
            require(error.name, _EXTRAS[error.name])
        raise InputError("factory", f"importing {home} failed: {type(error).__name__}: {error}") from error
    try:
        factory = reduce(getattr, name.split("."), module)
    except AttributeError as error:
        raise InputError("factory", f"{home} has no {name}") from error
    return factory, "\n".join(imported(module, name, "factory"))  # type: ignore[return-value]


def _module_at(path: Path) -> ModuleType:
    spec = util.spec_from_file_location(f"_checked_{path.stem}".replace(".", "_"), path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def imported(module: ModuleType, name: str, alias: str) -> list[str]:
    """Lines that get the dotted `name` from `module`, in a fresh interpreter in any folder."""
    first, dot, rest = name.partition(".")
    path, parts = Path(getattr(module, "__file__", None) or ""), module.__name__.split(".")
    place = (path.parent if path.stem == "__init__" else path.with_suffix("")).parts if path.name else ()
    importable = not place or list(place[-len(parts) :]) == parts
    root = str(Path(*place[: -len(parts)]) if importable else path.parent)
    installed = not place or root in (*site.getsitepackages(), sysconfig.get_path("stdlib"))
    lines = [] if installed else ["import sys", f"sys.path.insert(0, {root!r})"]
    if not importable:
        return [*lines, "import runpy", f"{alias} = runpy.run_path({str(path)!r})[{first!r}]{dot}{rest}"]
    lines.append(f"from {module.__name__} import {first}" + f" as {alias}" * (alias != first))
    return lines + [f"{alias} = {alias}.{rest}"] * bool(rest)
