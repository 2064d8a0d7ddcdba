"""Edited experiments that would otherwise be lost."""

import secrets
import shlex
import time
from contextlib import suppress

from platformdirs import user_state_path

from bandit_core.errors import BanditError
from bandit_core.files.experiments import save_experiment
from bandit_tui.cli.request import command_for
from bandit_tui.lab import Lab


def keep_edits(lab: Lab) -> str:
    """Save the experiment if it has unsaved edits, and return a sentence on how to get it back."""
    if not lab.edited:
        return ""
    with suppress(OSError, BanditError):
        folder = user_state_path("bandit-tui", ensure_exists=True)
        path = folder / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}.toml"
        save_experiment(lab.experiment, path)
        return f"Your edited experiment is kept. Open it with: bandit-tui {shlex.quote(str(path))}"
    command = command_for(lab.experiment, lab.preset, lab.setup, "app")
    return f"Your edited experiment could not be saved. This brings it back: {command}"
