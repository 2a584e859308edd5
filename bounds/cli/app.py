"""The `bounds` command: finds the subcommands, and turns bad input into one line and exit status 2."""

import atexit
import gc
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import typer

from bounds.cli import commands
from bounds.errors import InputError, MissingExtra


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command and exit: 0 if all is well, 1 on a finding, 2 on bad input."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(help="What AdamW is guaranteed to do.")(lambda: None)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in names if name in arguments[:1]] or names:
        app.command()(getattr(import_module(f"{commands.__name__}.{name}"), name))
    group = typer.main.get_group(app)
    try:
        status = group.main(arguments or ["--help"], prog_name="bounds", standalone_mode=False)
    except InputError as error:
        options = {option.name: option.opts[0] for option in group.commands[arguments[0]].params}
        _refuse(f"{options.get(error.name, error.name)}: {error.cause}")
    except MissingExtra as error:
        _refuse(str(error))
    except typer.TyperException as error:
        _refuse(error.format_message())
    sys.exit(status or 0)


def script() -> None:
    """The process's entry point. Collecting SymPy's objects would take a tenth of a short command's time."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main()


def _refuse(message: str) -> NoReturn:
    from bounds.display.notation import printable

    print("Error:", printable(message), file=sys.stderr)
    sys.exit(2)
