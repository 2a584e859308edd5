from typing import Annotated

import typer

from bounds.cli import files, options, output

_PROBLEMS = (
    "quadratic, ill-conditioned, rotated, non-convex, ramp, hard-ramp or toy; or your own, as path.py:name."
)
_NOISES = "gaussian (unless the problem has its own), none, rademacher, spikes, heavy-tailed or unequal."


def run(
    K: options.Steps,
    d: options.Dimension = None,
    problem: Annotated[str, options.name("--problem", _PROBLEMS)] = "quadratic",
    noise: Annotated[str | None, options.name("--noise", _NOISES)] = None,
    replicas: Annotated[str, options.number("--replicas", help="How many independent runs.")] = "64",
    seed: options.Seed = "0",
    L: options.Smoothness = None,
    gap: options.Gap = None,
    noise_variance: options.NoiseVariance = None,
    gamma: options.Gamma = "1",
    rule: options.Rule = None,
    theorem: Annotated[
        str | None, options.name("--theorem", "Such as adamw. By default, the tightest.")
    ] = None,
    lr: options.Lr = None,
    beta1: options.Beta1 = None,
    beta2: options.Beta2 = None,
    eps: options.Eps = None,
    epsilon: options.Epsilon = None,
    weight_decay: options.WeightDecay = None,
    x1_max: options.X1Max = None,
    backend: Annotated[str, options.name("--backend", "numba or torch.")] = "numba",
    device: Annotated[str, options.name("--device", "cpu, or cuda with the torch backend.")] = "cpu",
    dtype: Annotated[str, options.name("--dtype", "float64 or float32.")] = "float64",
    threads: Annotated[str | None, options.number("--threads", help="By default, one for each core.")] = None,
    plot: options.Plot = None,
    json: options.Json = False,
) -> None:
    """Run AdamW on a problem, and judge it against a bound. L, gap and noise variance are 1 by default."""
    inputs = {name: value for name, value in locals().items() if name not in ("plot", "json")}
    import bounds
    from bounds.display.runs import report

    inputs["problem"] = files.problem(problem)
    files.check_plot(plot)
    with output.progress("Running") as progress:
        result = bounds.run(**inputs, progress=progress)
    if json:
        output.print_json(result.to_dict())
    else:
        output.show(report(result))
    files.save_plot(result, plot)
    raise typer.Exit(result.verdict == "violated")
