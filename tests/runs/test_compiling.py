"""Numba's cache, seen from fresh processes that use a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bounds

SCRIPT = """
import bounds
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    print(bounds.run(K=100, d=2).mean_l1, len(compilations.buffer))
"""


@pytest.fixture
def installed(tmp_path):
    """A copy in which no cache can be written, not even by root, and a function that runs it."""
    shutil.copytree(Path(bounds.__file__).parent, tmp_path / "bounds", ignore=shutil.ignore_patterns("__py*"))
    (tmp_path / "bounds/runs/__pycache__").touch()
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home")}

    def run():
        out = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment)
        return tuple(map(float, out.split()))

    return run


def test_a_second_process_compiles_nothing_until_the_rule_is_edited(installed, tmp_path):
    first, compilations = installed()
    assert compilations > 0
    assert installed() == (first, 0)
    rules = tmp_path / "bounds/statements/rules.py"
    rules.write_text(rules.read_text().replace("return x - h.lr *", "return x + h.lr *"))
    assert installed()[0] > 1.1 * first


def test_it_runs_where_nothing_can_be_cached(installed, tmp_path):
    (tmp_path / "home").touch()
    assert installed()[0] == bounds.run(K=100, d=2).mean_l1


def test_importing_loads_no_backend():
    script = "import sys, bounds.runs; print({'numba', 'torch', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
