"""Measure GPT-2, the poster's largest size, on Python's language reference. It downloads about 550 MB."""

import argparse
import time

import torch
from memory import peak_bytes
from transformers import AutoModelForCausalLM, AutoTokenizer

import bounds
from bounds.cli.output import progress
from bounds.experiments.tasks import pydoc_text

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="openai-community/gpt2")
parser.add_argument("--context", type=int, default=128, help="tokens in a sequence; a batch is one sequence")
parser.add_argument("--batches", type=int, default=24)
parser.add_argument("--curvature-batches", type=int, default=4)
parser.add_argument("--batch-size", type=int, help="sequences in a training batch, to rescale the noise to")
options = parser.parse_args()

model = AutoModelForCausalLM.from_pretrained(options.model).eval()
tokens = torch.tensor(AutoTokenizer.from_pretrained(options.model)(pydoc_text(), verbose=False).input_ids)
sequences = tokens.unfold(0, options.context, options.context)
order = torch.randperm(len(sequences), generator=torch.Generator().manual_seed(0))

start = time.process_time()
with progress("Measuring") as advance:
    measurement = bounds.measure(
        model,
        lambda model, batch: model(batch, labels=batch, use_cache=False).loss,
        sequences[order[: options.batches]].split(1),
        curvature_batches=options.curvature_batches,
        batch_size=options.batch_size,
        progress=advance,
    )
print(measurement)
print(f"\nCPU time {time.process_time() - start:.0f} s; peak memory {peak_bytes() / 1e9:.1f} GB\n")
print(bounds.compute(measurement, K=50_000))
