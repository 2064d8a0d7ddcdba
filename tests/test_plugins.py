import os
import subprocess
import sys
import types
from math import log, sqrt
from pathlib import Path

import numpy as np
import pytest

from bandit_core import IndexPolicy, Replay, load, load_plugin, run

QUICK = ("--runs", 20, "--steps", 60)
PLUGIN = """\
from math import log, sqrt
from bandit_core import IndexPolicy, parameter

BONUS = 2

def bonus(s, n):
    return BONUS * sqrt(log(s) / n)

class Mine(IndexPolicy):
    '''My own.'''
    name = "mine"
    c: float = parameter(1.0, "A factor.", ge=0)

    def index(self, arm, run):
        return arm.mean + self.c * bonus(run.s, arm.n)
"""
FORMULA = "return arm.mean + self.c * bonus(run.s, arm.n)"


def regrets(report):
    return [policy["regret"] for policy in report["policies"]]


def test_a_plug_in_is_a_policy_like_any_other(cli):
    Path("mine.py").write_text(PLUGIN)
    lineup = ("--policy", "ucb c=2,4", "--policy", "thompson")
    without = regrets(cli("run", *QUICK, *lineup, "--json").json)
    beside = regrets(cli("sweep", *QUICK, "--plugin", "mine.py", "--policy", "mine c=1,2", *lineup, "--json").json)
    assert beside == without[:2] + without
    assert (
        "My own." in cli("list", "--plugin", "mine.py").out
        and "A factor." in cli("show", "mine", "--plugin", "mine.py").out
    )
    assert "highest index: Q" in Replay(load("testbed").edit(policy="mine")).at(50).reason
    cli("run", "--plugin", "mine.py", "--policy", "mine c=-1").assert_refused("c is -1", "at least 0")


def test_an_edit_takes_effect_on_the_next_run():
    experiment = load("testbed").edit(runs=20, steps=60)
    for bonus in (2, 3, 2):
        Path("mine.py").write_text(PLUGIN.replace("BONUS = 2", f"BONUS = {bonus}"))
        load_plugin("mine.py")
        results = run(experiment.edit(policy=["mine", f"ucb c={bonus}"]))
        assert np.array_equal(results.per_run("regret", 0), results.per_run("regret", 1))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("BONUS = 2", "BONUS = ", ["line 4", "SyntaxError"]),
        ("BONUS = 2", "import absent", ["line 4", "absent"]),
        ('"mine"', '"ucb1"', ["built-in"]),
        ('name = "mine"', "pass", ["defines no policy"]),
        ("def index", "def indx", ["define index"]),
        ("index(self, arm, run)", "index(self, arm)", ["line 14", "must take (self, arm, run)"]),
        (FORMULA, "return 0.0\n    def lern(self, arm, run, reward): pass", ["line 16", "'learn'"]),
        (FORMULA, "return c", ["line 15", "'c'"]),
        (FORMULA, "arm.mean", ["line 14", "return a number"]),
        (FORMULA, "return random()\nfrom random import random", ["line 15", "ignore the seed"]),
        (FORMULA, "return np.random.rand()\nimport numpy as np", ["line 15", "ignore the seed"]),
        (FORMULA, "return arm.maen", ["line 15", "maen"]),
        (FORMULA, "return open('x')", ["line 15", "Numba cannot compile"]),
        (FORMULA, "return (arm.n - 1) / (arm.n - 1)", ["line 14", "NaN"]),
        (FORMULA, "return sqrt(-1 - arm.n)", ["line 15", "ValueError"]),
        (FORMULA, "return run.arms[99].mean", ["line 15", "arm 99 is out of range"]),
        (
            FORMULA,
            "if run.t > 20:\n            raise ValueError('late')\n        return 0.0",
            ["line 16", "late", "step 22"],
        ),
        (
            FORMULA,
            "return 0.0\n    def choose(self, run, winner):\n        return run.k",
            ["line 16", "arm 10", "0 to 9"],
        ),
        (
            FORMULA,
            "return 0.0\n    def learn(self, arm, run, reward):\n        run.memory[3] = 1",
            ["line 17", "IndexError"],
        ),
    ],
)
def test_a_mistake_is_named_with_its_line(cli, old, new, words):
    Path("mine.py").write_text(PLUGIN.replace(old, new))
    cli("run", *QUICK, "--plugin", "mine.py", "--policy", "mine").assert_refused("mine.py", *words)


def test_code_that_cannot_be_cached_is_never_stale():
    settings = types.ModuleType("settings")

    class Mine(IndexPolicy):
        name = "mine"

        def index(self, arm, run):
            return arm.mean + settings.c * sqrt(log(run.s) / arm.n)

    for settings.c in (1, 2):
        results = run(load("testbed").edit(runs=3000, steps=20, policy=["mine", f"ucb c={settings.c}"]))
        assert np.array_equal(results.per_run("regret", 0), results.per_run("regret", 1))


def test_debug_stops_at_a_breakpoint():
    Path("mine.py").write_text(PLUGIN.replace(FORMULA, f"breakpoint()\n        {FORMULA}"))
    command = [
        "run",
        "--plugin",
        "mine.py",
        "--policy",
        "mine",
        "--runs",
        "1",
        "--steps",
        "2",
        "--means",
        "0.5",
        "--debug",
    ]
    done = bandit_tui(*command, input="p 'seen', int(arm.n)\nc\n")
    assert "('seen', 1)" in done.stdout and done.returncode == 0


def test_an_installed_package_offers_its_policy_through_an_entry_point():
    Path("site/theirs-1.dist-info").mkdir(parents=True)
    Path("site/theirs-1.dist-info/METADATA").write_text("Name: theirs\nVersion: 1\n")
    Path("site/theirs-1.dist-info/entry_points.txt").write_text("[bandit_tui.policies]\nmine = theirs\n")
    Path("site/theirs.py").write_text(PLUGIN)
    assert (
        "mine has a regret"
        in bandit_tui("run", "--runs", "9", "--policy", "mine", env=os.environ | {"PYTHONPATH": "site"}).stdout
    )


def bandit_tui(*arguments, **options):
    return subprocess.run(
        [Path(sys.executable).with_name("bandit-tui"), *arguments], capture_output=True, text=True, **options
    )
