"""A small vision model and a small language model, each with real data that a package ships."""

from collections.abc import Iterator
from dataclasses import dataclass
from pydoc_data.topics import topics
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from bounds.errors import InputError, require

Batch = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Task:
    """A classifier and its examples: inputs and targets, one example a row."""

    name: str
    model: nn.Module
    training: Batch
    validation: Batch
    batch_size: int

    @staticmethod
    def loss(model: nn.Module, batch: Batch) -> Tensor:
        inputs, targets = (part.to(next(model.parameters()).device) for part in batch)
        output = model(inputs)
        return cross_entropy(getattr(output, "logits", output).flatten(0, -2), targets.flatten())

    def samples(self, seed: int) -> Iterator[Batch]:
        """Training batches without end, drawn with replacement as the theorem assumes."""
        inputs, targets = self.training
        generator = torch.Generator().manual_seed(seed)
        while True:
            rows = torch.randint(len(inputs), (self.batch_size,), generator=generator)
            yield inputs[rows], targets[rows]

    def split(self, examples: Batch) -> list[Batch]:
        """`examples` in order, in batches."""
        return list(zip(examples[0].split(self.batch_size), examples[1].split(self.batch_size), strict=True))


@dataclass(frozen=True)
class Size:
    """The shape of a Qwen2 model, and of its batches."""

    width: int = 128
    layers: int = 2
    heads: int = 4
    feed_forward: int = 384
    context: int = 64
    batch_size: int = 16


def pydoc_text() -> str:
    """Python's language reference. Its topics overlap, so each paragraph is kept once."""
    paragraphs = (part for name in sorted(topics) for part in topics[name].split("\n\n"))
    return "\n\n".join(dict.fromkeys(paragraphs))


def digits(seed: int = 0) -> Task:
    """A convolutional network on scikit-learn's 8×8 digits (Alpaydin and Kaynak), a sixth held out."""
    require("sklearn", "notebooks")
    from sklearn.datasets import load_digits  # type: ignore[import-untyped]

    data = load_digits()
    images, labels = torch.tensor(data.images / 16).float()[:, None], torch.tensor(data.target)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        model = nn.Sequential(
            *(nn.Conv2d(1, 16, 3, padding=1), nn.GELU()),
            *(nn.Conv2d(16, 32, 3, stride=2, padding=1), nn.GELU()),
            *(nn.Flatten(), nn.Linear(512, 64), nn.GELU(), nn.Linear(64, 10)),
        )
        rows = torch.randperm(1500)  # they come in order, and batches cut from that would misstate the noise
    return Task("CNN on digits", model, (images[rows], labels[rows]), (images[1500:], labels[1500:]), 50)


def language(size: Size, seed: int = 0, text: str | None = None, tokenizer: str | None = None) -> Task:
    """A new Qwen2 model on `text`, by default `pydoc_text()`, with its last tenth held out.

    The tokens are bytes, unless `tokenizer` names one of Hugging Face's.
    """
    require("transformers", "notebooks")
    import transformers

    if size.width % (2 * size.heads):
        raise InputError("width", f"must be a multiple of twice the number of heads, {2 * size.heads}")
    text = pydoc_text() if text is None else text
    if tokenizer:
        encoder: Any = transformers.AutoTokenizer.from_pretrained(tokenizer)
        tokens, vocabulary = torch.tensor(encoder(text, verbose=False).input_ids), len(encoder)
    else:
        tokens, vocabulary = torch.tensor(list(text.encode())), 256
    if len(tokens) < 10 * (size.context + 1):
        raise InputError("text", f"has {len(tokens)} tokens, and needs at least {10 * (size.context + 1)}")
    windows = tokens.unfold(0, size.context + 1, size.context)
    training, validation = windows.tensor_split([len(windows) * 9 // 10])
    config = transformers.Qwen2Config(
        vocab_size=vocabulary,
        hidden_size=size.width,
        intermediate_size=size.feed_forward,
        num_hidden_layers=size.layers,
        num_attention_heads=size.heads,
        num_key_value_heads=size.heads,
        max_position_embeddings=size.context,
        tie_word_embeddings=True,
        use_cache=False,
    )
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        model = transformers.Qwen2ForCausalLM(config)
    shifted = [(part[:, :-1], part[:, 1:]) for part in (training, validation)]
    return Task("Qwen2 on text", model, shifted[0], shifted[1], size.batch_size)
