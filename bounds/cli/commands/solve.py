from typing import Annotated

import typer

from bounds.cli import options
from bounds.cli.output import print_json, show


def solve(
    target: Annotated[str, options.number("--target", help="The value that the bound must not exceed.")],
    unknown: Annotated[str, typer.Option("--for", help="K, noise-variance, d or L.")] = "K",
    theorem: Annotated[str, typer.Option(help="The upper bound to invert.")] = "adamw",
    K: options.Steps = None,
    d: options.Dimension = None,
    L: options.Smoothness = None,
    gap: options.Gap = None,
    noise_variance: options.NoiseVariance = None,
    gamma: options.Gamma = "1",
    lr: options.Lr = None,
    beta1: options.Beta1 = None,
    beta2: options.Beta2 = None,
    eps: options.Eps = None,
    epsilon: options.Epsilon = None,
    weight_decay: options.WeightDecay = None,
    x1_max: options.X1Max = None,
    json: options.Json = False,
) -> None:
    """Find the least K, or the largest noise variance, d or L, that meets a target."""
    inputs = {name: value for name, value in locals().items() if name != "json"}
    import bounds
    from bounds.display.solutions import answer

    solution = bounds.solve(**inputs)
    if json:
        print_json(solution.to_dict())
    else:
        show(answer(solution))
    raise typer.Exit(solution.value is None)
