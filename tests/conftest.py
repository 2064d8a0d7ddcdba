import gc
import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from bandit_core.hooks.hooked import DEFINED
from bandit_tui.cli.commands import dispatch

os.environ["BANDIT_TUI_CACHE"] = str(Path(__file__).parent.parent / ".pytest_cache" / "bandit-tui")
os.environ.pop("NO_COLOR", None)
os.environ["TERM"] = "xterm-256color"
gc.set_threshold(50_000, 5, 5)  # as the command does, which saves a tenth of the time
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test has its own working and state folders, and forgets the policies that it defines."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    yield
    DEFINED[:] = [kind for kind in DEFINED if kind.__module__.startswith("bandit_core.")]


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    def assert_refused(self, *words):
        assert (self.status, self.out) == (2, "")
        assert self.err.count("\n") == 1 and len(self.err) < 420, self.err
        for word in words:
            assert word in self.err


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        capsys.readouterr()
        return Finished(dispatch([str(argument) for argument in arguments]), *capsys.readouterr())

    return call
