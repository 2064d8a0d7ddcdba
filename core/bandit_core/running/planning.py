"""Planning a test: three ways to run it, simulated where one arm is better and where none is."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from bandit_core.analysis.results import Results
from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_TRIALS
from bandit_core.common.settings import Settings
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.hooked import parameter
from bandit_core.running.simulation import Progress, run

HORIZONS = 3  # the simulation lasts so many times as long as the fixed-size test
FLOOR_SHARE = 0.4  # of the traffic, which Thompson leaves evenly split
MOST_STEPS = 50_000  # beyond these, one pull stands for a group of visitors
GROUPED_STEPS = 10_000  # fewer, since a group takes longer to draw


class Wish(Settings):
    """What the test should be able to find."""

    rate: float = parameter(..., "The control's conversion rate, such as 4%.", gt=0, lt=1)
    lift: float = parameter(..., "The least relative gain worth finding, such as 25%.", gt=-1, le=1000)
    per_day: int = parameter(..., "Visitors a day, over all arms.", ge=1, le=10**10)
    arms: int = parameter(2, "With the control.", ge=2, le=50)
    risk: float = parameter(0.05, "The accepted chance of naming a winner between equal arms.", ge=1e-9, le=0.5)
    power: float = parameter(0.8, "The wanted chance of finding that lift.", ge=0.5, le=0.9999)
    runs: int = parameter(1000, "Simulated tests of each kind.", ge=2, le=10**6)
    seed: int = parameter(0, "The same seed gives the same result.", ge=0, le=2**63 - 1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if abs(self.lift) < 1e-6:
            raise InputError(
                "lift is 0, which no test can find. Give the least gain that matters, such as 10%.", "lift"
            )
        if self.lifted_rate >= 1:
            raise InputError(
                f"A lift of {self.lift:.0%} takes the rate past 100%. Write 25% or 0.25 for a quarter.", "lift"
            )
        return self

    @property
    def lifted_rate(self) -> float:
        return float(f"{self.rate * (1 + self.lift):.12g}")


class Design(NamedTuple):
    """One way to run the test. All but the last are for a world in which one arm is better."""

    name: str
    days: float  # to a decision, on average. A test that has made none counts for the whole horizon.
    median_days: float
    undecided: float  # the share of tests that are still running at the horizon
    conversions_lost: float  # over the horizon, against knowing the best arm from the start
    finds_winner: float
    false_winner: float  # where all arms are equal


@dataclass(frozen=True, eq=False)
class TestPlan:
    __test__ = False  # pytest would collect it by its name

    wish: Wish
    visitors_per_arm: int  # the textbook size
    horizon_days: float
    group: int  # visitors that one pull stands for
    designs: list[Design]
    with_lift: Results
    without_lift: Results


def textbook_size(wish: Wish) -> int:
    """Visitors on each arm for a two-sided z-test, in which the better arm must beat every other."""
    normal = NormalDist()
    rates = (wish.rate, wish.lifted_rate)
    pooled = sum(rates) / 2
    null_sd = sqrt(2 * pooled * (1 - pooled))
    sd = sqrt(sum(rate * (1 - rate) for rate in rates))
    reach = normal.inv_cdf(1 - wish.risk / 2) * null_sd + _z_for_power(wish.power, wish.arms - 1) * sd
    return ceil((reach / (rates[1] - rates[0])) ** 2)


def _z_for_power(power: float, rivals: int) -> float:
    """The normal quantile, for comparisons that share an arm and so have a correlation of ½."""
    from scipy.optimize import brentq
    from scipy.special import ndtr

    nodes, weights = np.polynomial.hermite_e.hermegauss(61)

    def shortfall(z: float) -> float:
        return float(weights @ ndtr(sqrt(2) * z + nodes) ** rivals / weights.sum()) - power

    return float(brentq(shortfall, -1, 10))


def plan_test(wish: Wish, *, progress: Callable[[Progress], object] | None = None, **options: Any) -> TestPlan:
    """The other options are those of `run`."""
    size = textbook_size(wish)
    visitors = HORIZONS * size * wish.arms
    group = 1 if visitors <= MOST_STEPS else ceil(visitors / GROUPED_STEPS)
    if group > MAX_TRIALS:
        raise InputError(
            f"That lift takes {size:,} visitors an arm, too many to simulate. Look for a larger one.", "lift"
        )
    lifted, level = _experiments(wish, size, group)
    with_lift, without_lift = (run(each, progress=progress, **options) for each in (lifted, level))
    in_a_pull = lifted.scenario.reward_model.trials  # visitors
    days_per_step = in_a_pull / wish.per_day
    designs = [_design(with_lift, without_lift, place, days_per_step) for place in range(len(lifted.lineup))]
    return TestPlan(wish, size, lifted.steps * days_per_step, in_a_pull, designs, with_lift, without_lift)


def _experiments(wish: Wish, size: int, group: int) -> tuple[Experiment, Experiment]:
    """Results arrive once a day, and that is when tests are made."""
    # With a whole number of pulls for each arm in a day, the groups are about as large as was asked.
    day = wish.per_day if group == 1 else max(round(wish.per_day / group / wish.arms), 1) * wish.arms
    if group > 1:
        group = min(max(round(wish.per_day / day), group // 2), MAX_TRIALS)
    length = ceil(size * wish.arms / (group * day)) * day
    daily = {"stop": "sequential", "risk": wish.risk, "look": day}
    once = {"stop": "z-test", "risk": wish.risk, "look": length, "last_look": length}
    lineup = [
        {"name": "explore-then-commit", "label": "Fixed size", "pulls": length // wish.arms, **once},
        {"name": "uniform", "label": "Sequential", **daily},
        {"name": "thompson", "label": "Thompson with a floor", "floor": round(FLOOR_SHARE / wish.arms, 4), **daily},
    ]
    rewards = {"rewards": "bernoulli"} if group == 1 else {"rewards": "binomial", "trials": group}

    def experiment(means: list[float]) -> Experiment:
        scenario = {**rewards, "means": means, "batch": day}
        return Experiment(scenario=scenario, policy=lineup, steps=HORIZONS * length, runs=wish.runs, seed=wish.seed)

    worse, better = sorted((wish.rate, wish.lifted_rate))
    return experiment([worse] * (wish.arms - 1) + [better]), experiment([wish.rate] * wish.arms)


def _design(with_lift: Results, without_lift: Results, place: int, days_per_step: float) -> Design:
    last_look = with_lift.experiment.lineup[place].policy.common.last_look
    days = with_lift.per_run("stop_step", place) * days_per_step
    stopped = with_lift.estimate("stopped", place).mean
    return Design(
        name=with_lift.labels[place],
        days=float(days.mean()),
        median_days=float(np.median(days)),
        undecided=0.0 if last_look else 1 - stopped,
        conversions_lost=with_lift.estimate("regret", place).mean,
        finds_winner=stopped - with_lift.estimate("wrong_stop", place).mean,
        false_winner=without_lift.estimate("wrong_stop", place).mean,
    )
