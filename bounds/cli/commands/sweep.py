from typing import Annotated, Any

import typer

from bounds.cli import files, options, output

Values = list[str] | None


def _many(*flags: str) -> Any:
    return typer.Option(*flags, help="As in bounds run; repeat it to sweep over it.", metavar="VALUE")


def sweep(
    K: Annotated[list[str], _many("-K")],
    d: Annotated[Values, _many("-d")] = None,
    problem: Annotated[Values, _many("--problem")] = None,
    noise: Annotated[Values, _many("--noise")] = None,
    L: Annotated[Values, _many("-L")] = None,
    gap: Annotated[Values, _many("--gap")] = None,
    noise_variance: Annotated[Values, _many("--noise-variance")] = None,
    gamma: Annotated[Values, _many("--gamma")] = None,
    rule: Annotated[Values, _many("--rule")] = None,
    theorem: Annotated[Values, _many("--theorem")] = None,
    lr: Annotated[Values, _many("--lr", "--eta")] = None,
    beta1: Annotated[Values, _many("--beta1", "--theta")] = None,
    beta2: Annotated[Values, _many("--beta2", "--beta")] = None,
    eps: Annotated[Values, _many("--eps")] = None,
    weight_decay: Annotated[Values, _many("--weight-decay", "--lambda")] = None,
    x1_max: Annotated[Values, _many("--x1-max")] = None,
    replicas: Annotated[Values, _many("--replicas")] = None,
    seed: Annotated[Values, _many("--seed")] = None,
    backend: Annotated[Values, _many("--backend")] = None,
    device: Annotated[Values, _many("--device")] = None,
    dtype: Annotated[Values, _many("--dtype")] = None,
    scheduler: options.Scheduler = None,
    plot: options.Plot = None,
    json: options.Json = False,
) -> None:
    """Do one run for every combination of the options that you repeat."""
    given = {
        name: values
        for name, values in locals().items()
        if values and name not in ("scheduler", "plot", "json")
    }
    import bounds
    from bounds.display.searches import sweep_report
    from bounds.searching.spreading import dask_executor

    if problem:
        given["problem"] = [files.problem(target) for target in problem]
    files.check_plot(plot)
    arguments = {name: values if values[1:] else values[0] for name, values in given.items()}
    with dask_executor(scheduler) as executor, output.progress("Sweeping") as progress:
        result = bounds.sweep(**arguments, executor=executor, progress=progress)
    if json:
        output.print_json(result.to_dict())
    else:
        output.show(sweep_report(result))
    files.save_plot(result, plot)
    violated = any(run.verdict == "violated" for run in result.runs)
    raise typer.Exit(output.INTERRUPTED if result.interrupted else violated)
