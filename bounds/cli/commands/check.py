"""`bounds check`: find faults in an optimizer."""

import ast
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bounds.cli import options as shared
from bounds.cli import output
from bounds.errors import InputError

if TYPE_CHECKING:
    from bounds.testing import Finding


def _many(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{help} May be repeated.")


Target = Annotated[str, typer.Argument(metavar="OPTIMIZER", help="module:name or path.py:name.")]
Expect = Annotated[
    str,
    typer.Option(
        metavar="RULE",
        help="pytorch, keras, transformers, mlx, theorem, a name that a report gives, or none.",
    ),
]
Options = Annotated[list[str] | None, _many("--option", "NAME=VALUE", "A keyword for the optimizer.")]
Checks = Annotated[list[str] | None, _many("--check", "NAME", "Run only this check, or this section.")]
Excuses = Annotated[list[str] | None, _many("--xfail", "NAME=REASON", "A check that is known to fail.")]
Dtypes = Annotated[list[str] | None, _many("--dtype", "DTYPE", "Use only this dtype.")]
Tolerance = Annotated[
    str, shared.number(help="For quantised state: a moment's error, as a share of its tensor's largest.")
]
Seconds = Annotated[str | None, shared.number(help="The time budget for drawn cases. 150 by default.")]
Scripts = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Write each reproducer there, as a script.")
]


def check(
    factory: Target,
    expect: Expect = "pytorch",
    options: Options = None,
    checks: Checks = None,
    expected_failures: Excuses = None,
    dtypes: Dtypes = None,
    device: Annotated[str, typer.Option(metavar="NAME", help="The torch device, such as cuda.")] = "cpu",
    tolerance: Tolerance = "0",
    effort: Annotated[str, typer.Option(metavar="LEVEL", help="quick, default or thorough.")] = "default",
    seconds: Seconds = None,
    seed: shared.Seed = "0",
    framework: Annotated[str | None, typer.Option(metavar="NAME", help="torch, optax or numpy.")] = None,
    reproducers: Scripts = None,
    json: shared.Json = False,
) -> None:
    """Identify an optimizer's rule, and look for faults in it.

    OPTIMIZER is a torch optimizer (torch.optim:AdamW), an optax one (optax:adamw), or a NumPy step function.
    """
    from hypothesis.configuration import set_hypothesis_home_dir

    from bounds.display.checks import report, verdict
    from bounds.testing import check_optimizer

    # What the optimizer prints must not reach the JSON, nor Hypothesis's cache the user's folder.
    with output.progress("Checking") as progress, redirect_stdout(sys.stderr), TemporaryDirectory() as cache:
        set_hypothesis_home_dir(cache)
        try:
            result = check_optimizer(
                factory,
                expect=expect,
                options={name: _value(text) for name, text in _pairs("options", options).items()},
                checks=checks,
                expected_failures=_pairs("expected_failures", expected_failures),
                dtypes=dtypes,
                device=device,
                tolerance=tolerance,
                effort=effort,
                seconds=seconds,
                seed=seed,
                framework=framework,
                progress=progress,
            )
        except InputError as error:
            raise InputError("OPTIMIZER" if error.name == "factory" else error.name, error.cause) from error
        finally:
            set_hypothesis_home_dir(None)
    if reproducers:
        _save(result.findings, reproducers)
    if json:
        output.print_json(result.to_dict())
    else:
        output.show(report(result))
        if result.faults and not reproducers:
            print(
                f"\nThis script reproduces {result.faults[0].check}; --reproducers FOLDER saves them all.\n"
            )
            print(f"{result.faults[0].reproducer}\n{verdict(result)}")
    if not result.ok:
        raise typer.Exit(1)


def _save(findings: Iterable["Finding"], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for finding in findings:
            (folder / f"reproduce_{finding.check.replace('-', '_')}.py").write_text(
                finding.reproducer, "utf-8"
            )
    except OSError as error:
        raise InputError("reproducers", f"cannot write there: {error.strerror}") from error


def _pairs(argument: str, texts: list[str] | None) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts or ()]
    if odd := [name for name, equals, _ in pairs if not equals]:
        example = "True" if argument == "options" else "the reason"
        raise InputError(argument, f"{odd[0]!r} needs a value, as in {odd[0]}={example}")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _value(text: str) -> Any:
    """A Python literal, in any case if it is one word, or else the text itself."""
    with suppress(ValueError, SyntaxError, TypeError):
        return ast.literal_eval(text.capitalize() if text.isalpha() else text)
    return text
