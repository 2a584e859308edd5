"""`bounds audit`: hold a training config against the theorems."""

from pathlib import Path
from typing import Annotated

import typer

from bounds.cli import options, output

Sources = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE",
        help="The JSON or YAML files of one run: its config, a DeepSpeed file, trainer_state.json.",
        readable=False,
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with status 1 unless the run is covered.")]


def audit(
    sources: Sources = None,
    K: options.Steps = None,
    d: options.Dimension = None,
    L: options.Smoothness = None,
    gap: options.Gap = None,
    noise_variance: options.NoiseVariance = None,
    gamma: options.Gamma = "1",
    x1_max: options.X1Max = None,
    lr: options.Lr = None,
    beta1: options.Beta1 = None,
    beta2: options.Beta2 = None,
    eps: options.Eps = None,
    weight_decay: options.WeightDecay = None,
    strict: Strict = False,
    json: options.Json = False,
) -> None:
    """Say what is guaranteed for a training config, and where it leaves the theory.

    Reads the files of Hugging Face, TRL, LLaMA-Factory, axolotl, DeepSpeed, GPT-NeoX and torchtune.
    An option replaces what they say. With no file, a setting that is left out takes PyTorch's default.
    """
    from bounds import auditing
    from bounds.display.audits import report

    result = auditing.audit(
        *sources or (),
        K=K,
        d=d,
        L=L,
        gap=gap,
        noise_variance=noise_variance,
        gamma=gamma,
        x1_max=x1_max,
        lr=lr,
        beta1=beta1,
        beta2=beta2,
        eps=eps,
        weight_decay=weight_decay,
    )
    if json:
        output.print_json(result.to_dict())
    else:
        output.show(report(result))
    if strict and not result.covered:
        raise typer.Exit(1)
