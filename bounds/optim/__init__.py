"""The optimizers of the two sources, for torch."""

from bounds.errors import require

require("torch", "torch")

from bounds.optim.hybrid import HybridOrthoAdamW, hybrid_factory  # noqa: E402
from bounds.optim.theorem import TheoremAdamW  # noqa: E402

__all__ = ["HybridOrthoAdamW", "TheoremAdamW", "hybrid_factory"]
