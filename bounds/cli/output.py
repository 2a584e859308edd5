"""Results go to standard output, and progress to standard error."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console, RenderableType

INTERRUPTED = 130  # the shell's status for Ctrl-C


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def show(*parts: RenderableType) -> None:
    """Print with Rich. Markup is off, so that square brackets in a user's text stay text."""
    console = Console(markup=False, highlight=False, emoji=False)
    for part in parts:
        console.print(part)


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """A progress bar, and the function that tells it the share done, from 0 to 1."""
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
