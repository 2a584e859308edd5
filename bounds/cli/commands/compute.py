from typing import Annotated

import typer

from bounds.cli import options
from bounds.cli.output import print_json, show
from bounds.errors import InputError


def compute(
    K: options.Steps = None,
    d: options.Dimension = None,
    L: options.Smoothness = None,
    gap: options.Gap = None,
    noise_variance: options.NoiseVariance = None,
    gamma: options.Gamma = "1",
    noise_l1: Annotated[
        str | None, options.number("--noise-l1", help="‖σ‖₁, if the coordinates' noise is unequal.")
    ] = None,
    lr: options.Lr = None,
    beta1: options.Beta1 = None,
    beta2: options.Beta2 = None,
    eps: options.Eps = None,
    epsilon: options.Epsilon = None,
    weight_decay: options.WeightDecay = None,
    x1_max: options.X1Max = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print a LaTeX document.")] = False,
    json: options.Json = False,
) -> None:
    """Compute the bounds for your K, d and L. What you leave out stays a symbol."""
    inputs = {name: value for name, value in locals().items() if name not in ("latex", "json")}
    import bounds
    from bounds.display.computations import statement

    if latex and json:
        raise InputError("latex", "cannot be combined with --json")
    result = bounds.compute(**inputs)
    if json:
        print_json(result.to_dict())
    elif latex:
        print(result.to_latex())
    else:
        show(statement(result))
