"""Tallies become each arm's count, mean and spread."""

from dataclasses import replace

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_ARMS
from bandit_core.common.text import count_of
from bandit_core.data.observations import ObservedArm
from bandit_core.data.summarise.groups import Comparison
from bandit_core.data.summarise.tallies import Tallies

MOST_NAMED = 3


def arms_named(tallies: Tallies) -> list[int]:
    """The codes of the arms that have a row, in order of appearance."""
    codes = np.flatnonzero(np.bincount(tallies.arms.codes)).tolist()
    if len(codes) > MAX_ARMS:
        raise InputError(f"The table is over the limit of {MAX_ARMS:,} arms. Choose another column with --arm.", "data")
    return codes


def with_pulled_arms(tallies: Tallies, named: list[int], notes: list[str]) -> Tallies:
    """Only the arms that have pulls, numbered from 0 in the order of the report."""
    names = tallies.arms.names
    pulls = tallies.by_arm(tallies.counts)
    pulled = [code for code in named if pulls[code] > 0]
    if not pulled:
        raise InputError("No row has an arm, a trial and a reward. Check the columns, or fill the rows in.", "data")
    if idle := [f"'{names[code][:40]}'" for code in named if not pulls[code] > 0]:
        more = f" and {count_of(len(idle) - MOST_NAMED, 'other')}" if len(idle) > MOST_NAMED else ""
        notes.append(f"Left out for lack of data: {', '.join(idle[:MOST_NAMED])}{more}.")
        tallies = tallies.without(pulls[tallies.arms.codes] <= 0, "no trials")
    return replace(tallies, arms=tallies.arms.only(pulled))


def summarise(tallies: Tallies, comparison: Comparison | None) -> tuple[ObservedArm, ...]:
    arms = counts_and_means(tallies)
    binary = tallies.binary
    if tallies.variances is not None:
        arms = with_pooled_sds(arms, tallies)
    elif not binary and not (binary := bool(((tallies.totals == 0) | (tallies.totals == 1)).all())):
        if len(tallies.totals) == len(arms):
            raise InputError("Each arm has one row and no count. Add a column of trials, or list every pull.", "data")
        arms = with_amounts(arms, tallies)
    if binary and (arm := next((arm for arm in arms if not 0 <= arm.mean <= 1), None)):
        problem = f"'{arm.name}' has {arm.mean * arm.count:,.0f} successes in {count_of(arm.count, 'trial')}."
        raise InputError(f"{problem} Check the columns, or count each user once with --user.", "data")
    if comparison and comparison.means is not None and comparison.counts is not None:
        fair_means = comparison.means.clip(0, 1) if binary else comparison.means
        pairs = zip(fair_means.tolist(), comparison.counts.tolist(), strict=True)
        arms = [replace(arm, like_for_like=pair) for arm, pair in zip(arms, pairs, strict=True)]
    return tuple(arms)


def counts_and_means(tallies: Tallies) -> list[ObservedArm]:
    counts = tallies.by_arm(tallies.counts)
    means = tallies.by_arm(tallies.totals) / counts
    columns = (tallies.arms.names, counts.tolist(), means.tolist())
    return [ObservedArm(name, round(count), mean) for name, count, mean in zip(*columns, strict=True)]


def with_pooled_sds(arms: list[ObservedArm], tallies: Tallies) -> list[ObservedArm]:
    """An arm's variance is that within its rows, plus that between them."""
    means = np.array([arm.mean for arm in arms])
    gaps = tallies.totals / np.maximum(tallies.counts, 1) - means[tallies.arms.codes]
    squares = tallies.by_arm(tallies.counts * (tallies.variances + gaps**2))
    return [replace(arm, sd=float(np.sqrt(total / arm.count))) for arm, total in zip(arms, squares, strict=True)]


def with_amounts(arms: list[ObservedArm], tallies: Tallies) -> list[ObservedArm]:
    codes = tallies.arms.codes.astype(np.min_scalar_type(len(arms)))  # NumPy sorts narrow integers much faster
    by_arm = tallies.totals[np.argsort(codes, kind="stable")]
    samples = np.split(by_arm, np.cumsum([arm.count for arm in arms])[:-1])
    return [
        replace(arm, mean=float(amounts.mean()), sd=float(amounts.std()), amounts=np.sort(amounts))
        for arm, amounts in zip(arms, samples, strict=True)
    ]
