"""Write the lines by which a reproducer gets the factory, wherever the user defined it."""

import ast
import inspect
import linecache
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

from bounds.testing.loading import imported


class _Unspeakable(Exception):
    """An object that no short source text gives."""


def source(factory: Callable[..., Any], loaded: str | None = None) -> str:
    """Lines that define `factory`. What cannot be imported, such as a notebook's class, is copied.

    `loaded` are the lines from `loading.load`, which `factory` may add keywords to.
    """
    lines: dict[str, None] = dict.fromkeys([loaded] if loaded else [])
    try:
        if not loaded:
            _define(factory, "factory", lines, set())
        elif isinstance(factory, partial):
            lines |= dict.fromkeys(_bound("factory", "factory", {**factory.keywords}, lines, set()))
    except _Unspeakable as error:
        return f"factory = ...  # Put the optimizer here: {error}."
    return "\n".join(lines)


def _define(value: Any, name: str, lines: dict[str, None], begun: set[tuple[str, int]]) -> None:
    """Add to `lines` whatever makes `name` mean `value`."""
    if (name, id(value)) in begun:
        return
    begun.add((name, id(value)))
    module = sys.modules.get(getattr(value, "__module__", None) or "")
    own_name = getattr(value, "__qualname__", "")
    if isinstance(value, ModuleType):
        text = [f"import {value.__name__}" + f" as {name}" * (name != value.__name__)]
    elif (spelled := _literal(value)) is not None:
        text = [f"{name} = {spelled}"]
    elif isinstance(value, partial):
        _define(value.func, f"{name}_base", lines, begun)
        text = _bound(name, f"{name}_base", {**dict(enumerate(value.args)), **value.keywords}, lines, begun)
    elif module and _is_library(module) and (found := _name_in(module, value, own_name)):
        text = imported(module, found, name)
    elif isinstance(value, FunctionType | type):
        text = _copied(value, name, lines, begun)
    else:
        raise _Unspeakable(f"it uses a {type(value).__name__} that has no source")
    lines.update(dict.fromkeys(text))


def _bound(
    name: str, base: str, given: dict[Any, Any], lines: dict[str, None], begun: set[tuple[str, int]]
) -> list[str]:
    arguments = [base]
    for key, argument in given.items():
        if (spelled := _literal(argument)) is None:
            _define(argument, spelled := f"{name}_{key}", lines, begun)
        arguments.append(f"{key}={spelled}" if isinstance(key, str) else spelled)
    return ["import functools", f"{name} = functools.partial({', '.join(arguments)})"]


def _literal(value: Any) -> str | None:
    """Source for plain data, and for torch's dtypes."""
    if type(value).__module__ == "torch" and type(value).__name__ == "dtype":
        return repr(value)
    with suppress(ValueError, SyntaxError):
        if (
            isinstance(value, int | float | str | tuple | list | dict | set | None)
            and ast.literal_eval(repr(value)) == value
        ):
            return repr(value)
    return None


def _is_library(module: ModuleType) -> bool:
    """Whether a script can load it: it is no running script or notebook, and it does not use the checker."""
    homes = (
        getattr(v, "__name__" if isinstance(v, ModuleType) else "__module__", "")
        for v in vars(module).values()
    )
    return module.__name__ != "__main__" and (
        module.__name__.startswith("bounds.")
        or not any(str(home).partition(".")[0] == "bounds" for home in homes)
    )


def _name_in(module: ModuleType, value: Any, own_name: str) -> str | None:
    names = [name for name, member in vars(module).items() if member is value]
    return own_name if own_name in names else next(iter(names), None)


def _copied(
    value: FunctionType | type, name: str, lines: dict[str, None], begun: set[tuple[str, int]]
) -> list[str]:
    """The source of a function or a class, after that of everything that it refers to."""
    members = vars(value).values() if isinstance(value, type) else [value]
    functions = [
        inspect.unwrap(getattr(m, "__func__", getattr(m, "fget", m)))
        for m in members
        if not isinstance(m, type)
    ]
    functions = [function for function in functions if isinstance(function, FunctionType)]
    try:
        node, text = (
            _definition(value, functions[0].__code__) if functions else _parsed(inspect.getsource(value))
        )
    except (OSError, TypeError, StopIteration, SyntaxError) as error:
        raise _Unspeakable(f"the source of {value.__name__} is not at hand") from error
    scope = dict(functions[0].__globals__ if functions else vars(sys.modules[value.__module__]))
    scope |= {base.__name__: base for base in getattr(value, "__bases__", ()) if base.__name__ not in scope}
    for function in functions:
        scope |= inspect.getclosurevars(function).nonlocals
        scope |= _defaults(function, node)
    begun.add((value.__name__, id(value)))
    for used in dict.fromkeys(each.id for each in ast.walk(node) if isinstance(each, ast.Name)):
        if used in scope and used not in {
            each.arg for each in ast.walk(node) if isinstance(each, ast.arg)
        } - _defaults_of(node):
            _define(scope[used], used, lines, begun)
    if isinstance(node, ast.Lambda):
        return [f"{name} = ({text})" if "\n" in text else f"{name} = {text}"]
    return [text, *[f"{name} = {value.__name__}"] * (name != value.__name__)]


def _defaults_of(node: ast.AST) -> set[str]:
    """The names that are given as default values, as in `lambda params, kind=kind: …`."""
    lists = (each.defaults + each.kw_defaults for each in ast.walk(node) if isinstance(each, ast.arguments))
    return {default.id for defaults in lists for default in defaults if isinstance(default, ast.Name)}


def _defaults(function: FunctionType, node: Any) -> dict[str, Any]:
    if isinstance(node, ast.ClassDef):
        return {}
    pairs = zip(node.args.defaults, function.__defaults__ or (), strict=False)
    return {default.id: value for default, value in pairs if isinstance(default, ast.Name)}


def _parsed(text: str) -> tuple[ast.AST, str]:
    return ast.parse(textwrap.dedent(text)).body[0], textwrap.dedent(text)


def _definition(value: FunctionType | type, code: CodeType) -> tuple[ast.AST, str]:
    """The node that defines `value`, found from code of its own. That works in a notebook too."""
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    spots = [(line, column) for line, _, column, end in code.co_positions() if line and end]
    kinds = ast.ClassDef if isinstance(value, type) else ast.FunctionDef | ast.Lambda

    def around(node: Any) -> bool:
        start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        named = getattr(node, "name", "<lambda>") == value.__name__
        return named and start <= spots[-1] <= end

    nodes: Iterator[ast.AST] = (node for node in ast.walk(tree) if isinstance(node, kinds) and around(node))
    node = next(nodes)
    return node, ast.unparse(node)
