"""The two errors that a user can put right: bad input, and an extra that is not installed."""

from importlib.util import find_spec


class InputError(ValueError):
    """Bad input. `name` is the Python argument, which the command line shows as its option."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name, self.cause = name, cause

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"


class MissingExtra(ImportError):
    """A feature needs a package that only one of the extras installs."""


def require(module: str, extra: str) -> None:
    """Say how to get `module`, unless it is installed."""
    if find_spec(module) is None:
        raise MissingExtra(
            f'this needs {module}: in your clone of adamw-bounds, run pip install ".[{extra}]"', name=module
        )
