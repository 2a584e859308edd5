"""Tell attention, feed-forward and other parameters apart by their names."""

import re
from typing import Literal

Role = Literal["attention", "feed_forward", "other"]

# The first match wins: `post_attention_layernorm` is a norm, and `attention.output.dense` is attention.
_PATTERNS: dict[Role, str] = {
    "other": r"norm|(^|[._])ln(\d|[._])|embed|relative_attention_bias",
    "attention": r"attn|attention",
    "feed_forward": r"mlp|ffn|feed_?forward|densereludense|moe\."
    r"|(^|\.)(fc\d|linear\d|intermediate|output\.dense)\.",
}


def role_of(name: str) -> Role:
    """The role of a parameter, from its name in a Hugging Face or `torch.nn` transformer.

    >>> [role_of(f"layers.0.{part}.weight") for part in ("self_attn.q_proj", "mlp.up_proj", "input_norm")]
    ['attention', 'feed_forward', 'other']
    """
    return next((role for role, pattern in _PATTERNS.items() if re.search(pattern, name.lower())), "other")
