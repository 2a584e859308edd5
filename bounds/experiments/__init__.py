"""Small real training runs, shared by the notebooks and the scripts in benchmarks/."""

from bounds.errors import require

require("torch", "notebooks")
