"""Estimates of the theorem's inputs, from a real torch model."""

from bounds.errors import require

require("torch", "torch")

from bounds.measuring.measurement import Measurement, measure  # noqa: E402
from bounds.measuring.recorder import Record, Recorder  # noqa: E402

__all__ = ["Measurement", "Record", "Recorder", "measure"]
