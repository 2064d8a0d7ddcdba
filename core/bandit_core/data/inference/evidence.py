"""What a table itself says, before anything is simulated."""

from dataclasses import dataclass
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from bandit_core.data.inference.truth import cautious_sds, plausible_means
from bandit_core.data.observations import Observations, ObservedArm
from bandit_core.hooks.state import Floats
from bandit_core.maths.significance import beyond_chance

Z = 1.959964  # for 95% intervals
Z_OF_POWER = 0.841621  # for 80%
SURE_ENOUGH = 0.95  # the chance of being best at which an arm should be shipped


class Range(NamedTuple):
    """An end is None where the data sets no limit."""

    value: float
    low: float | None
    high: float | None


class ArmEvidence(NamedTuple):
    arm: ObservedArm
    p_best: float
    next_share: float  # of the traffic, under Thompson sampling
    difference: Range  # from the control's mean
    lift: Range | None  # the same as a share of that mean, if it is above 0


class Outlook(NamedTuple):
    """The further visitors that a decision needs. None where the two best arms are level."""

    if_gap_is_real: int | None
    allowing_for_luck: int | None


@dataclass(frozen=True)
class Evidence:
    arms: tuple[ArmEvidence, ...]
    control: ArmEvidence
    leader: ArmEvidence
    ship: bool
    uneven_split: bool
    maximises: bool
    outlook: Outlook | None  # while it is too early to say


@lru_cache(maxsize=4)
def weigh(observed: Observations, control: int, sign: float) -> Evidence:
    """`sign` is -1 where lower is better."""
    truths = plausible_means(observed)
    p_best = _share_of_wins(sign * truths)
    next_shares = _share_of_wins(sign * _thompson_draws(observed, truths.shape[1]))
    means = _mean_ranges(observed)
    arms = []
    for place, arm in enumerate(observed.arms):
        difference = Range(0.0, 0.0, 0.0)
        lift: Range | None = difference
        if place != control:
            difference = _difference(means[place], means[control])
            lift = _lift(means[place], means[control])
        arms.append(ArmEvidence(arm, p_best[place], next_shares[place], difference, lift))
    leader = max(arms, key=lambda each: each.p_best)
    counts = np.array([arm.count for arm in observed.arms], float)
    ship = leader.p_best >= SURE_ENOUGH and observed.comparable and len(arms) > 1
    is_open = not ship and observed.comparable and len(arms) > 1
    return Evidence(
        arms=tuple(arms),
        control=arms[control],
        leader=leader,
        ship=ship,
        uneven_split=beyond_chance(counts, np.full_like(counts, counts.mean()), freedom=len(counts) - 1),
        maximises=sign > 0,
        outlook=_outlook(observed, sign, truths) if is_open else None,
    )


def _outlook(observed: Observations, sign: float, truths: Floats) -> Outlook:
    as_observed = np.array([[arm.fair_mean] for arm in observed.arms])
    return Outlook(_more_visitors(observed, sign * as_observed), _more_visitors(observed, sign * truths))


def _more_visitors(observed: Observations, merits: Floats) -> int | None:
    """Split evenly, to give a test between the two best arms 80% power at a risk of 5%. The median over the draws."""
    second, first = np.sort(merits, axis=0)[-2:]
    rates = np.abs(first + second) / 2
    variance = rates * (1 - rates) if observed.binary else float(np.mean(cautious_sds(observed) ** 2))
    with np.errstate(all="ignore"):
        each_needs = float(np.median(2 * variance * ((Z + Z_OF_POWER) / (first - second)) ** 2))
    if not each_needs < 1e13:
        return None
    counts = np.array([arm.count for arm in observed.arms], float)
    each_needs = max(each_needs, 1.25 * float(np.median(counts)), 10)  # a table that has not decided needs more
    return int(float(f"{np.maximum(each_needs - counts, 0).sum():.2g}"))


def _share_of_wins(draws: Floats) -> list[float]:
    wins = draws == draws.max(axis=0)
    return (wins / wins.sum(axis=0)).mean(axis=1).tolist()  # type: ignore[no-any-return]


def _thompson_draws(observed: Observations, draws: int) -> Floats:
    """From the posteriors of the policy `thompson`, which takes each arm on its own."""
    generator = np.random.default_rng(0)
    means = np.array([[arm.fair_mean] for arm in observed.arms])
    counts = np.array([[arm.fair_count] for arm in observed.arms])
    shape = (len(means), draws)
    if observed.binary:
        return generator.beta(1 + means * counts, 1 + (1 - means) * counts, shape)
    return generator.normal(means, cautious_sds(observed).max() / np.sqrt(counts), shape)


class _Mean(NamedTuple):
    value: float
    below: float  # how far its 95% interval reaches
    above: float


def _mean_ranges(observed: Observations) -> list[_Mean]:
    if observed.binary:
        return [_wilson(arm.fair_mean, arm.fair_count) for arm in observed.arms]
    margins = Z * cautious_sds(observed) / np.sqrt([arm.fair_count for arm in observed.arms])
    return [_Mean(arm.fair_mean, margin, margin) for arm, margin in zip(observed.arms, margins.tolist(), strict=True)]


def _wilson(rate: float, count: float) -> _Mean:
    centre = (rate * count + Z**2 / 2) / (count + Z**2)
    margin = Z * sqrt(rate * (1 - rate) * count + Z**2 / 4) / (count + Z**2)
    return _Mean(rate, min(max(rate - centre + margin, 0.0), rate), centre + margin - rate)


def _difference(arm: _Mean, control: _Mean) -> Range:
    """Newcombe's interval, which combines the two means' own."""
    gap = arm.value - control.value
    return Range(gap, gap - sqrt(arm.below**2 + control.above**2), gap + sqrt(arm.above**2 + control.below**2))


def _lift(arm: _Mean, control: _Mean) -> Range | None:
    """The ratios r for which that interval of arm - r·control holds 0, less 1. For amounts this is Fieller's."""
    if control.value <= 0:
        return None
    low = _ratio_limit(arm.value, arm.below, control.value, control.above, side=-1)
    high = _ratio_limit(arm.value, arm.above, control.value, control.below, side=1)
    return Range(arm.value / control.value - 1, None if low is None else low - 1, None if high is None else high - 1)


def _ratio_limit(top: float, top_reach: float, bottom: float, bottom_reach: float, side: int) -> float | None:
    """A root of (top - r·bottom)² = top_reach² + (r·bottom_reach)²."""
    square = bottom**2 - bottom_reach**2
    constant = top**2 - top_reach**2
    root = sqrt(max((top * bottom) ** 2 - square * constant, 0.0))
    if side < 0 and top == top_reach:
        return 0.0
    if square > 0:
        return (top * bottom + side * root) / square
    if side < 0 and top > 0 and constant >= 0:  # the same root, in a form that holds for a very uncertain control
        return constant / (top * bottom + root)
    return None
