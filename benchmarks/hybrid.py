"""Train a Qwen2 model with AdamW and with HybridOrthoAdamW: validation loss, time and peak memory.

The defaults take about ten minutes on one core. Each run gets a new process, so that its peak is its own.
"""

import argparse
import statistics
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from pathlib import Path

import torch
from memory import peak_bytes
from timing import table

from bounds.calculator.reading import COUNT, read
from bounds.cli.output import progress
from bounds.errors import InputError
from bounds.experiments.hybrid import OPTIMIZERS, trial
from bounds.experiments.tasks import Size, language
from bounds.optim.hybrid import THRESHOLD

COUNTS = {
    **{field.name: field.default for field in fields(Size)},
    "accumulate": 1,
    "steps": 2000,
    "seeds": 3,
    "threshold": THRESHOLD,
}


def run(options, optimizer, seed):
    size = Size(**{field.name: getattr(options, field.name) for field in fields(Size)})
    text = options.text.read_text(encoding="utf-8-sig") if options.text else None
    task = language(size, seed, text, options.tokenizer)
    task.model.to(options.device)
    with progress(f"{optimizer}, seed {seed}") as advance:
        result = trial(task, optimizer, options.steps, seed, options.threshold, options.accumulate, advance)
    return result, peak_bytes(options.device)


def spread(values, digits):
    deviation = f" ± {statistics.stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.{digits}f}{deviation}"


def compare(options):
    runs = {optimizer: [] for optimizer in OPTIMIZERS}
    for seed in range(options.seeds):
        for optimizer in OPTIMIZERS:
            with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
                runs[optimizer].append(pool.submit(run, options, optimizer, seed).result())
    columns = {
        "Validation loss": lambda trials, peaks: spread([t.loss for t in trials], 4),
        "By seed": lambda trials, peaks: ", ".join(f"{t.loss:.4f}" for t in trials),
        "Wall time (s)": lambda trials, peaks: spread([t.seconds for t in trials], 1),
        "CPU time (s)": lambda trials, peaks: spread([t.cpu_seconds for t in trials], 1),
        "Peak memory (MB)": lambda trials, peaks: spread([peak / 1e6 for peak in peaks], 0),
        "Largest ‖W‖₂": lambda trials, peaks: spread([t.largest_singular_value for t in trials], 2),
        "‖Π(G) − G‖/‖G‖": lambda trials, peaks: spread([t.change for t in trials], 2),
    }
    print(f"{runs['AdamW'][0][0].d:,} weights, {options.steps} steps on {options.device}; mean ± deviation\n")
    table(
        ["Optimizer", *columns],
        [
            [name, *(cell(*zip(*done, strict=True)) for cell in columns.values())]
            for name, done in runs.items()
        ],
    )
    differences = [hybrid.loss - plain.loss for (plain, _), (hybrid, _) in zip(*runs.values(), strict=True)]
    print(f"Hybrid minus AdamW, paired by seed: {spread(differences, 4)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in COUNTS.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}", default=default, metavar="N", help=f"default {default}"
        )
    parser.add_argument("--text", type=Path, help="a UTF-8 file; default: Python's language reference")
    parser.add_argument("--tokenizer", help="a Hugging Face tokenizer's name or folder; default: bytes")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    options = parser.parse_args()
    try:
        for name in COUNTS:
            setattr(options, name, int(read(name, getattr(options, name), COUNT)))
        if options.device == "cuda" and not torch.cuda.is_available():
            raise InputError("device", "torch finds no CUDA device")
        compare(options)
    except (InputError, OSError, UnicodeDecodeError) as error:
        parser.exit(2, f"Error: {error}\n")


if __name__ == "__main__":
    main()
