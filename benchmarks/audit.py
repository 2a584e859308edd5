"""Time `bounds audit`. No other tool audits a config, so its peers are the tools that only read one.

Run: python benchmarks/audit.py
"""

import json
import sys
import tempfile
from pathlib import Path

import torch
import yaml
from timing import duration, process, side_by_side, table
from transformers import TrainerState

import bounds

PROBLEM = {"d": "124M", "L": 10, "gap": 8, "noise_variance": 0.0124, "x1_max": 0.01}
CONFIG = {"learning_rate": 3e-4, "adam_beta2": 0.95, "weight_decay": 0.1, "max_steps": 50_000}
READ_ARGUMENTS = (
    "import sys, transformers as t; t.HfArgumentParser(t.TrainingArguments).parse_yaml_file(sys.argv[1])"
)


def write_files(folder):
    config, state, long_yaml = folder / "config.yaml", folder / "trainer_state.json", folder / "long.yaml"
    config.write_text(yaml.safe_dump(CONFIG))
    log = [
        {"epoch": k / 7919, "grad_norm": 1 + 1 / k, "learning_rate": 3e-4 / k, "loss": 2.5, "step": k}
        for k in range(1, 290_000)
    ]
    state.write_text(
        json.dumps({"global_step": len(log), "log_history": log, "max_steps": len(log)}, indent=2)
    )
    long_yaml.write_text(yaml.dump(CONFIG | {"log": log[:10_000]}, Dumper=yaml.CSafeDumper))
    return config, state, long_yaml


def answer(*sources, **more):
    """A job that works out the whole answer."""
    return lambda: bounds.audit(*sources, **PROBLEM, **more).to_dict()


def layered(groups):
    """An optimizer with a different lr for each layer."""
    layers = [
        {"params": [torch.zeros(256, 256, requires_grad=True)], "lr": 1e-3 * 0.99**n} for n in range(groups)
    ]
    return torch.optim.AdamW(layers)


def main():
    with tempfile.TemporaryDirectory() as folder:
        config, state, long_yaml = write_files(Path(folder))
        options = [f"{'-' * min(len(name), 2)}{name.replace('_', '-')}" for name in PROBLEM]
        options = [str(word) for pair in zip(options, PROBLEM.values(), strict=True) for word in pair]
        cases = [
            (
                "A config, as a whole process",
                process(sys.executable, "-m", "bounds", "audit", config, *options),
                "HfArgumentParser",
                process(sys.executable, "-c", READ_ARGUMENTS, config),
            ),
            (
                f"With a {state.stat().st_size / 1e6:.0f} MB trainer_state.json",
                answer(config, state),
                "TrainerState.load_from_json",
                lambda: TrainerState.load_from_json(state),
            ),
            (
                f"A {long_yaml.stat().st_size / 1e6:.1f} MB YAML file",
                answer(long_yaml),
                "PyYAML's C loader",
                lambda: yaml.load(long_yaml.read_bytes(), yaml.CSafeLoader),
            ),
        ]
        rows = []
        for case, ours, peer, theirs in cases:
            mine, other = side_by_side(ours, theirs, repeats=3)
            rows.append((case, duration(mine), peer, duration(other), f"{other / mine:.2g}×"))
        table(("Case", "Read and audit", "Peer", "Read only", "Speed-up"), rows)

        jobs = {"A config": answer(config)}
        jobs |= {
            f"A torch optimizer with {n} different groups": answer(layered(n), K=50_000) for n in (2, 100)
        }
        table(
            ("In Python", "The whole answer"),
            zip(jobs, map(duration, side_by_side(*jobs.values())), strict=True),
        )


if __name__ == "__main__":
    main()
