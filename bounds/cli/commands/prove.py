from typing import Annotated

import typer

from bounds.cli import options
from bounds.cli.output import print_json, show
from bounds.errors import InputError


def prove(
    constants: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="C1 C2", help="Try to prove the published theorem with the bound C1·T₁ + C2·T₂."
        ),
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print the proofs as a LaTeX article.")] = False,
    json: options.Json = False,
) -> None:
    """Check the proof of every theorem that is marked as proved."""
    from proofs import paper, report

    if latex and json:
        raise InputError("latex", "cannot be combined with --json")
    result = report.check_constants(*constants) if constants else report.check_all()
    if json:
        print_json(result.to_dict())
    elif latex and result.proved:
        print(paper.latex([proof for outcome in result.outcomes for proof in outcome.proofs]))
    elif latex:
        typer.echo(result, err=True)
    else:
        show(result.document())
    if not result.proved:
        raise typer.Exit(1)
