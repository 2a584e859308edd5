"""Time jobs side by side, and print the figures as a Markdown table."""

import statistics
import subprocess
import time


def once(job):
    """The time of one run, in seconds."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def side_by_side(*jobs, repeats=5):
    """Each job's median time in seconds, after one warm-up. The jobs take turns, so drift hits all alike."""
    times = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, taken in zip(jobs, times, strict=True):
            taken.append(once(job))
    return [statistics.median(taken[1:]) for taken in times]


def process(*command):
    """A job that runs a whole process."""
    return lambda: subprocess.run(command, check=True, capture_output=True)


def duration(seconds):
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def table(header, rows):
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
