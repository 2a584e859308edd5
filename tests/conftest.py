import json
import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from bounds.cli.app import main

# Each of pytest's workers has one core. With more threads than that, torch spends its time waiting for them.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run `bounds` in this process: cli("compute -K 10"), with any further arguments passed unsplit."""

    def call(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        return Outcome(stop.value.code, *capsys.readouterr())

    return call
