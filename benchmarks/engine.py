"""The simulator: against others, policy against policy, and as the work grows."""

import random
import sys
from collections.abc import Iterator
from functools import partial
from math import inf, log, sqrt
from pathlib import Path

from timing import CLICKS, HERE, PROGRAM, best_of, json_of, table, timed

from bandit_core import Experiment, InputError, run
from bandit_core.policies.catalogue import BUILT_IN

WORKLOADS = {"W1": "epsilon-greedy", "W2": "kl-ucb", "W3": "ucb1", "W4": "thompson"}
WORKLOADS |= {"W5": "linucb", "W6": "linear-thompson"}
SCENARIOS = {
    "2 arms": {"means": [0.1, 0.12]},
    "10 arms": {"rewards": "bernoulli", "arms": 10},
    "1,000 arms": {"rewards": "bernoulli", "arms": 1000},
    **{rewards: {"rewards": rewards, "arms": 10} for rewards in ("gaussian", "binomial", "poisson", "exponential")},
}


def per_pull(experiment: Experiment, workers: int = 1) -> float:
    return run(experiment, workers=workers).seconds / (experiment.runs * experiment.steps * len(experiment.lineup))


def engine(pymab: Path | None) -> None:
    table(["Workload", "Million pulls a second", "× NumPy", "× PyMAB"], (_workload(name, pymab) for name in WORKLOADS))
    single = Experiment(scenario=CLICKS, policy="kl-ucb", runs=1, steps=200_000)
    ours, plain = best_of(lambda: run(single).seconds, lambda: timed(partial(plain_kl_ucb, single.steps)))
    print(f"\nOne run of 200,000 KL-UCB steps takes {ours:.2f} s: {plain / ours:.0f} times as fast as plain Python.")


def _workload(name: str, pymab: Path | None) -> list[object]:
    runs = 50_000
    options = ["--policy", WORKLOADS[name]]
    if name in ("W5", "W6"):
        runs = 5000
        options = ["--policy", f"{WORKLOADS[name]} intercept=false", "--scenario", "arms=10, features=10"]
    elif name != "W1":
        options += ["--means", "0.02,0.06,0.1"]
    command = [PROGRAM, "run", *options, "--runs", runs, "--workers", 2, "--json"]
    ours, numpy = best_of(
        lambda: json_of(*command)["seconds"] / (runs * 1000),
        lambda: 1 / json_of(sys.executable, HERE / "baseline_numpy.py", name)[name]["pulls_per_second"],
    )
    theirs = "not run"
    if pymab:
        theirs = f"{json_of(pymab, HERE / 'pymab_workloads.py', name) / ours:.0f}"
    return [f"{name}, {WORKLOADS[name]}", f"{1e-6 / ours:.0f}", f"{numpy / ours:.1f}", theirs]


def plain_kl_ucb(steps: int) -> None:
    """The baseline's five Newton steps, without NumPy."""

    def bound(p: float, level: float) -> float:
        p = min(max(p, 1e-12), 1 - 1e-9)
        target, q = p * log(p) + (1 - p) * log(1 - p) - level, min(p + level + sqrt(level * (level + 2 * p)), 1 - 1e-12)
        for _ in range(5):
            q = min(q - (target - p * log(q) - (1 - p) * log(1 - q)) * q * (1 - q) / (q - p), 1 - 1e-12)
        return q

    pulls, wins = [0] * 3, [0] * 3
    for t in range(steps):
        indices = [bound(won / n, log(t + 1) / n) if n else inf for won, n in zip(wins, pulls, strict=True)]
        arm = indices.index(max(indices))
        pulls[arm] += 1
        wins[arm] += random.random() < CLICKS["means"][arm]


def policies() -> None:
    print("\nEach policy's time, as a multiple of UCB1's. The named models have 10 arms, and the rest are Bernoulli.")
    table(
        ["Policy", *SCENARIOS],
        ([name, *(_against_ucb1(name, keys) for keys in SCENARIOS.values())] for name in BUILT_IN),
    )


def _against_ucb1(name: str, scenario: dict) -> str:
    runs, steps = (32, 3000) if scenario.get("arms") == 1000 else (496, 1000)
    try:
        pair = [Experiment(scenario=scenario, policy=each, runs=runs, steps=steps) for each in (name, "ucb1")]
    except InputError:
        return "-"
    own, ucb1 = best_of(*(partial(per_pull, each) for each in pair), turns=2)
    return f"{own / ucb1:.1f}"


def scaling() -> None:
    table(["Two workers against one", "Speed-up"], _speed_ups())
    table(["UCB1 on one core", "ns a pull", "× the first row"], _shapes())


def _speed_ups() -> Iterator[list[object]]:
    for policy, runs, steps in (("ucb1", 50_000, 1000), ("ucb1", 50, 200_000), ("kl-ucb", 50, 200_000)):
        experiment = Experiment(scenario=CLICKS, policy=policy, runs=runs, steps=steps)
        one, two = best_of(partial(per_pull, experiment, 1), partial(per_pull, experiment, 2), turns=5)
        yield [f"{policy}, {runs:,} runs of {steps:,} steps", f"{one / two:.2f}"]


def _shapes() -> Iterator[list[object]]:
    base = Experiment(scenario={"arms": 10}, policy="ucb1", runs=2000)
    shapes = {
        "10 arms, 2,000 runs of 1,000 steps": base,
        "10 times the runs": base.edit(runs=20_000),
        "10 times the steps": base.edit(steps=10_000),
        "100 arms": base.edit(scenario={"arms": 100}, runs=200, steps=3000),
        "1,000 arms": base.edit(scenario={"arms": 1000}, runs=32, steps=10_000),
        "1 run of 2,000,000 steps": base.edit(runs=1, steps=2_000_000),
        "200,000 runs of 10 steps": base.edit(runs=200_000, steps=10),
        "drift": base.edit(scenario={"arms": 10, "drift": 0.01}),
        "drift, shared by 10 policies": base.edit(scenario={"arms": 10, "drift": 0.01}, policy=["ucb1"] * 10),
        "delay 100, batch 10": base.edit(scenario={"arms": 10, "delay": 100, "batch": 10}),
    }
    for name, experiment in shapes.items():
        own, first = best_of(partial(per_pull, experiment), partial(per_pull, base))
        yield [name, f"{own * 1e9:.0f}", f"{own / first:.1f}"]
