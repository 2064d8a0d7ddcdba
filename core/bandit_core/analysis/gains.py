"""The question of someone who brings a table: would a bandit have beaten an A/B test?"""

from math import comb
from typing import NamedTuple

import numpy as np

from bandit_core.analysis.results import Estimate, Results, critical_value
from bandit_core.hooks.state import Floats

BASELINES = ("uniform", "explore-then-commit")


class Gain(NamedTuple):
    """In total reward, run by run on the same truth and luck. Above 0 is better, also when minimising."""

    bandit: int  # places in the line-up
    rival: int
    mean: float
    low: float  # the 2.5th and 97.5th percentiles over runs
    high: float


def paired_lead(first: Floats, second: Floats, rivals: int) -> tuple[float, float]:
    """How much higher the first is, run by run, and a margin that holds for all pairs of so many rivals at once.

    All pairs count, because the winner is picked after the results are seen.
    """
    runs = min(len(first), len(second))
    difference = Estimate.of(first[:runs] - second[:runs])
    is_rounding = abs(difference.mean) < 1e-12 * abs(first.mean())  # the same sum in another order
    margin = difference.se * critical_value(runs, comb(rivals, 2)) if difference.se else 0.0
    return 0.0 if is_rounding else difference.mean, margin


def lead(results: Results, first: int, second: int) -> tuple[float, float]:
    """How much less regret the first policy has, and its margin."""
    return paired_lead(results.per_run("regret", second), results.per_run("regret", first), len(results.labels))


def bandits(results: Results) -> list[int]:
    """The places of the policies that are not baselines, the best first."""
    lineup = results.experiment.lineup
    return [place for place in results.ranking() if lineup[place].policy.name not in BASELINES]


def gains(results: Results) -> list[Gain]:
    """The best bandit against the best setting of each baseline."""
    lineup = results.experiment.lineup
    found = []
    for bandit in bandits(results)[:1]:
        for name in BASELINES:
            rivals = [place for place in results.ranking() if lineup[place].policy.name == name]
            found += [paired_gain(results, bandit, rival) for rival in rivals[:1]]
    return found


def paired_gain(results: Results, bandit: int, rival: int) -> Gain:
    experiment = results.experiment
    scored_steps = experiment.steps - experiment.score_from + 1
    per_step = results.per_run("reward", bandit) - results.per_run("reward", rival)
    per_run = experiment.scenario.reward_model.sign * scored_steps * per_step
    if experiment.scenario.world.rewards.pays_whole_numbers():
        per_run = per_run.round()  # a tie in conversions must not come out as 1e-13
    low, high = np.percentile(per_run, [2.5, 97.5]) + 0.0
    return Gain(bandit, rival, float(per_run.mean()), float(low), float(high))
