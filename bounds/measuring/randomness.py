"""Run the user's code with repeatable random numbers, and put every generator back afterwards."""

import random
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch


def derive(*keys: int) -> int:
    """A seed for each tuple of keys, unrelated to the small seeds that users pick."""
    return int(np.random.SeedSequence(keys).generate_state(1)[0])


@contextmanager
def seeded(seed: int, devices: Iterable[torch.device], loader: object = None) -> Iterator[None]:
    """Seed the global generators of Python, NumPy and torch. A `DataLoader`'s own is only restored."""
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        restore.callback(torch.set_rng_state, torch.get_rng_state())
        random.seed(seed)
        np.random.seed(seed)
        torch.default_generator.manual_seed(seed)
        for device in devices:
            if device.type != "cpu":
                backend = getattr(torch, device.type)
                restore.callback(backend.set_rng_state, backend.get_rng_state(device), device)
                backend.set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)
        for owner in (loader, getattr(loader, "sampler", None)):
            if isinstance(own := getattr(owner, "generator", None), torch.Generator):
                restore.callback(own.set_state, own.get_state())
        yield
