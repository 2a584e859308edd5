from typing import Annotated

import typer

from bounds.cli import options, output


def search(
    constants: Annotated[
        tuple[str, str] | None,
        typer.Option(help="Attack C1·T₁ + C2·T₂ instead of a theorem.", metavar="C1 C2"),
    ] = None,
    theorem: Annotated[
        str | None, options.name("--theorem", "By default adamw-sharp, or the rule's.")
    ] = None,
    rule: options.Rule = None,
    K: options.Steps = None,
    d: options.Dimension = "1",
    L: options.Smoothness = "1",
    gap: options.Gap = "1",
    noise_variance: options.NoiseVariance = None,
    gamma: options.Gamma = "1",
    effort: Annotated[str, options.number("--effort", help="Multiplies the work.")] = "1",
    seed: options.Seed = "0",
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Look for the problem on which a rule comes nearest to a bound. Without -K, it tries several."""
    inputs = {name: value for name, value in locals().items() if name not in ("scheduler", "json")}
    import bounds
    from bounds.display.searches import search_report
    from bounds.searching.spreading import dask_executor

    with dask_executor(scheduler) as executor, output.progress("Searching") as progress:
        result = bounds.search(**inputs, executor=executor, progress=progress)
    if json:
        output.print_json(result.to_dict())
    else:
        output.show(search_report(result))
        print(f"\nTo run it again:\n\n{result.code}", end="")
    raise typer.Exit(output.INTERRUPTED if result.interrupted else result.verdict == "violated")
