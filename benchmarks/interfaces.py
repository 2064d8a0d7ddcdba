"""Memory, start-up, tables, plug-ins, sweeps and exports."""

import os
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from timing import PROGRAM, best_of, table, timed

from bandit_core import (
    Experiment,
    IndexPolicy,
    Replay,
    Rewards,
    Scenario,
    TrueArm,
    Wish,
    WorldRun,
    export,
    export_pulls,
    load,
    plan_test,
    run,
    sweep,
    trace_run,
)
from bandit_core.experiment.presets import PRESETS
from bandit_core.policies.builtin.ucb1 import UCB1


class PlugIn(IndexPolicy):
    name = "plug-in"
    index = UCB1.index


def peak_megabytes(*arguments: object) -> float:
    # Through a small shell, since a child's peak would otherwise start at that of this large process.
    script = '"$@" > /dev/null & p=$!; while v=$(grep VmHWM /proc/$p/status); do last=$v; sleep 0.02; done; echo $last'
    command = ["sh", "-c", script, "sh", PROGRAM, "run", *map(str, arguments), "--json"]
    return int(subprocess.run(command, capture_output=True, text=True).stdout.split()[1]) / 1000


class Coin(Rewards):
    name = "coin"

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        return 1.0 * (run.noise < arm.mean)

    def ceiling(self) -> float:
        return 1.0


def memory() -> None:
    rows = [
        [f"testbed, {runs:,} runs of {steps:,} steps", f"{peak_megabytes('--runs', runs, '--steps', steps):.0f}"]
        for runs, steps in ((200, 20_000), (200, 200_000), (100_000, 100), (1_000_000, 100))
    ]
    for name in PRESETS:
        run(load(name).cut_to(1, runs=1))  # compiled, as on a second start
    peaks = {name: peak_megabytes(name) for name in PRESETS}
    largest = max(peaks, key=peaks.__getitem__)
    os.environ["BANDIT_TUI_CACHE"], usual = "empty", os.environ.get("BANDIT_TUI_CACHE", "")
    cold = peak_megabytes("ucb-family")
    os.environ["BANDIT_TUI_CACHE"] = usual
    rows += [[f"the largest preset, {largest}", f"{peaks[largest]:.0f}"], ["ucb-family, compiling", f"{cold:.0f}"]]
    table(["Peak memory of `run`", "MB"], rows)


def first_run() -> None:
    with TemporaryDirectory() as empty:
        subprocess.run([PROGRAM, "run"], capture_output=True, env=os.environ | {"BANDIT_TUI_CACHE": empty})


def interfaces() -> None:
    chance = np.random.default_rng(0)
    arms, amounts = chance.integers(10, size=10**6), chance.exponential(20, 10**6).round(2)
    for name, rewards in (("clicks", (amounts > 50).astype(int)), ("amounts", amounts)):
        Path(f"{name}.csv").write_text(
            "arm,reward\n" + "".join(f"ad {a},{r}\n" for a, r in zip(arms, rewards, strict=True))
        )
    users = zip(chance.permutation(10**6), arms, amounts, strict=True)
    Path("users.csv").write_text(
        "user_id,variant,converted\n" + "".join(f"{u},{a % 2},{int(r > 50)}\n" for u, a, r in users)
    )
    base, study = Experiment(scenario={"arms": 10}, policy="ucb1", runs=5000), load("parameter-study").edit(runs=1000)
    resampled, delays = base.edit(scenario={"data": {"file": "amounts.csv"}}), base.edit(sweep={"delay": [0, 1, 9, 99]})
    clicks = base.edit(scenario={"rewards": "bernoulli", "arms": 10})
    own_world = base.edit(scenario={"rewards": "coin", "arms": 10})
    stopping = Experiment(scenario={"means": [0.1, 0.9, 0.1]}, policy="thompson stop=z-test", runs=500, steps=20_000)
    pairs = {
        **{
            f"Loading a million rows of {name}, against DuckDB alone": (
                partial(Scenario, data={"file": f"{name}.csv"}),
                lambda name=name: duckdb.connect().read_csv(f"{name}.csv").fetchnumpy(),
            )
            for name in ("clicks", "amounts", "users")
        },
        "Resampling those amounts, against Gaussian arms": (partial(run, resampled), partial(run, base)),
        "A plug-in, against the same built-in": (partial(run, base.edit(policy="plug-in")), partial(run, base)),
        "A world as a plug-in, against the same built-in": (partial(run, own_world), partial(run, clicks)),
        "Thompson that stops early, against Thompson": (
            partial(run, stopping),
            partial(run, stopping.edit(policy="thompson")),
        ),
        "A sweep of lists, against `run`": (partial(sweep, study), partial(run, study)),
        "A sweep of 4 delays, against 4 runs": (partial(sweep, delays), lambda: [run(base) for _ in range(4)]),
    }
    ratios = {name: best_of(*(partial(timed, side) for side in sides)) for name, sides in pairs.items()}
    table(["Python API", "Seconds", "Ratio"], ([name, f"{a:.2f}", f"{a / b:.1f}"] for name, (a, b) in ratios.items()))
    results, long = run(load("drift-constant")), load("rare-clicks")
    replay = Replay(long)
    tasks = {
        **{
            f"`bandit-tui {words}`": partial(subprocess.run, [PROGRAM, *words.split()], capture_output=True)
            for words in ("--help", "list", "run")
        },
        "`bandit-tui run`, the very first": first_run,
        **{
            f"Exporting drift-constant as {kind}": partial(export, results, f"out.{kind}")
            for kind in ("csv", "json", "pdf")
        },
        "Exporting 200,000 pulls": partial(export_pulls, long, "pulls.csv"),
        "Tracing 200,000 steps of two policies": partial(trace_run, long),
        "Planning a test of 4% against 5%": partial(plan_test, Wish(rate=0.04, lift=0.25, per_day=100)),
        "Planning one of 0.1% against 0.105%": partial(plan_test, Wish(rate=0.001, lift=0.05, per_day=100_000)),
        "A first jump to step 200,000 of KL-UCB": lambda: Replay(long).at(200_000),
        "A later jump": lambda: replay.at(chance.integers(200_000)),
    }
    replay.at(200_000)
    table(["Task", "ms"], ([name, f"{best_of(partial(timed, task))[0] * 1000:,.0f}"] for name, task in tasks.items()))
