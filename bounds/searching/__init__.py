"""Many runs at once: sweeps, and the search for the worst case. Both take any executor."""

from bounds.searching.findings import SearchResult
from bounds.searching.sweeps import Sweep, sweep
from bounds.searching.worst_case import search

__all__ = ["SearchResult", "Sweep", "search", "sweep"]
