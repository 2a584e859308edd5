"""The options that several commands share. Numbers arrive as text, and `calculator.reading` reads them."""

from pathlib import Path
from typing import Annotated, Any

import typer


def number(*flags: str, help: str) -> Any:
    return typer.Option(*flags, help=help, metavar="NUMBER")


def name(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help, metavar="NAME")


Steps = Annotated[str | None, number("-K", help="The number of steps, such as 50000, 5e4 or 50k.")]
Dimension = Annotated[str | None, number("-d", help="The number of weights, such as 124M.")]
Smoothness = Annotated[str | None, number("-L", help="The Lipschitz constant of the gradient.")]
Gap = Annotated[str | None, number("--gap", help="Δ = f(x¹) − f*.")]
NoiseVariance = Annotated[
    str | None, number("--noise-variance", help="σ²: the gradient's variance, summed over all weights.")
]
Gamma = Annotated[str, number("--gamma", help="γ in (0, 1]: the largest value that 1 − θ may take.")]

Lr = Annotated[str | None, number("--lr", "--eta", help="Your own η.")]
Beta1 = Annotated[str | None, number("--beta1", "--theta", help="Your own θ.")]
Beta2 = Annotated[str | None, number("--beta2", "--beta", help="Your own β.")]
Eps = Annotated[str | None, number("--eps", help="Your own √ε: PyTorch's eps.")]
Epsilon = Annotated[str | None, number("--epsilon", help="Your own ε: the square of PyTorch's eps.")]
WeightDecay = Annotated[str | None, number("--weight-decay", "--lambda", help="Your own λ.")]
X1Max = Annotated[str | None, number("--x1-max", help="‖x¹‖∞: the largest initial weight.")]

Rule = Annotated[str | None, name("--rule", "theorem (the default), eps-outside, pytorch or sgd.")]
Seed = Annotated[str, number("--seed", help="The same seed gives the same result.")]
Scheduler = Annotated[
    str | None, typer.Option(help="Spread the runs over this Dask scheduler's workers.", metavar="ADDRESS")
]

Plot = Annotated[Path | None, typer.Option(help="Save a plot, as .png, .pdf or .svg.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
