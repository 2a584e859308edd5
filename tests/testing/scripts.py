"""Run a reproducer."""

import subprocess
import sys

import torch


def fails(script):
    """The error that the script ends with, if any."""
    try:
        with torch.random.fork_rng([]):
            exec(script, {"__name__": "__main__"})
    except Exception as error:
        return error
    finally:
        torch.set_default_dtype(torch.float32)
    return None


def run_alone(script, folder):
    """Run it in a fresh interpreter, where this package cannot be imported."""
    program = f"import sys; sys.modules['bounds'] = None\n{script}"
    return subprocess.run(
        [sys.executable, "-I", "-"], input=program, cwd=folder, capture_output=True, encoding="utf-8"
    )
