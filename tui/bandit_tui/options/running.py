"""The options that say how to run, rather than what."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bandit_core.experiment.plugins import load_plugin
from bandit_core.policies.catalogue import policy_names
from bandit_core.running.simulation import check_workers


@dataclass(frozen=True)
class RunOptions:
    """How to run. None of it changes a result."""

    workers: int | None = None
    cluster: str | None = None
    debug: bool = False
    plugins: Sequence[Path] = ()

    @classmethod
    def of(cls, given: dict[str, Any]) -> "RunOptions":
        """From the options that were given, with the plug-ins loaded."""
        check_workers(given.get("workers"))
        # Whole paths, so that a printed command works from any folder.
        plugins = [Path(os.path.expanduser(path)).absolute() for path in given.get("plugin", ())]
        run_options = cls(given.get("workers"), given.get("cluster"), given.get("debug", False), plugins)
        run_options.load_plugins()
        with redirect_stdout(sys.stderr):
            policy_names()  # so that a broken installed plug-in is reported now, and not by a form
        return run_options

    def load_plugins(self) -> None:
        with redirect_stdout(sys.stderr):  # what a plug-in prints is no part of our output
            for path in self.plugins:
                load_plugin(path)

    @property
    def keywords(self) -> dict[str, Any]:
        """For `run` and `sweep`."""
        return {"workers": self.workers, "cluster": self.cluster, "debug": self.debug}
