"""The peak memory of this process."""

import resource
import sys

import torch


def peak_bytes(device="cpu"):
    """On a CPU, the largest resident size, libraries included. On CUDA, the most that tensors have held."""
    if device == "cuda":
        return torch.cuda.max_memory_allocated()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
