from pathlib import Path

CONFIGS = Path(__file__).parent / "configs"
PROBLEM = {"K": 50_000, "d": 124_000_000, "L": 10, "gap": 8, "noise_variance": 0.0124}
TAME = {"learning_rate": 1e-5, "adam_epsilon": 0.01, "lr_scheduler_type": "constant", "max_grad_norm": 0}
"""Training arguments that the theorem covers at PROBLEM."""


def kinds(result):
    """The departures that cost something."""
    return {one.kind.name for one in result.outside if one.kind.voids}


def notes(result):
    return {one.kind.name for one in result.outside if not one.kind.voids}


def by_name(hypotheses):
    return {one.name: one for one in hypotheses}
