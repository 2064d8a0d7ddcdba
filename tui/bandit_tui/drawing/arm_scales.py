"""The scale that the arms' pictures share."""

from math import ceil, floor, log10

import numpy as np

from bandit_core.experiment.scenario import Scenario
from bandit_core.running.replay import Moment
from bandit_tui.drawing.axes import Scale

BODY_OF_BELIEF = np.array([0.02, 0.98])
LEAST_FILLED = 0.55  # of the scale, by what it has to show


def noise_of(scenario: Scenario) -> float:
    """How far a first estimate strays, where that has nothing to do with the size of the means."""
    width = scenario.reward_model.width
    can_lie_anywhere = scenario.world.rewards.lowest_mean < 0 and not scenario.world.rewards.ceiling()
    return width / 2 if can_lie_anywhere and width > 1e-90 else 0.0


def scale_of_means(scenario: Scenario, moment: Moment, bounds: bool, truth: bool, last: Scale | None) -> Scale:
    """Round ends around all that is drawn. The last scale is kept while it will do, so that the picture holds still."""
    decision = moment.decision
    shown = [decision.estimates, *(belief.quantiles(BODY_OF_BELIEF) for belief in decision.beliefs if belief)]
    if not decision.beliefs:
        shown.append(moment.estimates)  # where the latest reward has moved one to
    if bounds:
        shown.append(decision.scores)
    if truth:
        shown += [moment.truth, np.array(_span_of_truth(scenario))]
    values = np.concatenate(shown)
    values = values[np.abs(values) < 1e100]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    fresh = _rounded(scenario, low, high)
    if last and last.low <= low and high <= last.high and fresh.length >= LEAST_FILLED * last.length:
        return last
    return fresh


def _span_of_truth(scenario: Scenario) -> tuple[float, ...]:
    """Where features set the means, each visitor has others, and the scale must hold still for most."""
    if not scenario.context or scenario.segments:
        return scenario.span_of_set_means
    if ceiling := scenario.world.rewards.ceiling():
        return 0.0, ceiling
    return scenario.center - 3 * scenario.spread, scenario.center + 3 * scenario.spread


def _rounded(scenario: Scenario, low: float, high: float) -> Scale:
    room = max(0.08 * (high - low), 0.3 * noise_of(scenario)) or 0.5 * abs(high) or 1.0
    unit = 10.0 ** floor(log10(2 * room))
    start = floor((low - room) / unit) * unit
    end = ceil((high + room) / unit) * unit
    rewards = scenario.world.rewards
    if low >= 0 and (rewards.lowest_mean >= 0 or rewards.ceiling()):
        start = 0.0 if low < 0.4 * high else max(start, 0.0)
    if (ceiling := rewards.ceiling()) and high <= ceiling:
        end = min(end, ceiling)
    return Scale.between(start, end)


def scale_of_rewards(scenario: Scenario, moment: Moment) -> Scale:
    least, most = float(moment.truth.min()), float(moment.truth.max())
    return Scale.between(*scenario.world.rewards.usual_rewards(least, most, scenario.reward_model.width))
