"""Train a Qwen2 model with AdamW and with HybridOrthoAdamW: validation loss, time and peak memory.

The defaults are those of notebook 6, and take about nine minutes on one core.
"""

import argparse
from dataclasses import fields
from pathlib import Path

import torch

from bounds.calculator.reading import COUNT, read
from bounds.cli.output import progress
from bounds.display.experiments import spread
from bounds.errors import InputError
from bounds.experiments.hybrid import compare
from bounds.experiments.tasks import Size, language
from bounds.optim.hybrid import THRESHOLD

COUNTS = {
    **{field.name: field.default for field in fields(Size)},
    "accumulate": 1,
    "steps": 2000,
    "seeds": 3,
    "threshold": THRESHOLD,
}


def report(options):
    size = Size(**{field.name: getattr(options, field.name) for field in fields(Size)})
    text = options.text.read_text(encoding="utf-8-sig") if options.text else None

    def make_task(seed):
        task = language(size, seed, text, options.tokenizer)
        task.model.to(options.device)
        return task

    with progress("Training") as advance:
        found = compare(
            make_task, options.steps, options.seeds, options.threshold, options.accumulate, advance
        )
    plain, hybrid = (spread([t.seconds for t in trials], 1) for trials in (found.plain, found.hybrid))
    print(f"{found}\nWall time on {options.device}: AdamW {plain} s, hybrid {hybrid} s.")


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
        report(options)
    except (InputError, OSError, UnicodeDecodeError) as error:
        parser.exit(2, f"Error: {error}\n")


if __name__ == "__main__":
    main()
