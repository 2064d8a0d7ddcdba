"""Comparing like with like, where the split of traffic differs between dates or other groups of rows.

Each arm's mean is then taken over the same mix of groups. A pooled mean could reverse the winner (Simpson's paradox).
An arm may suit one audience and not another, so audiences count by their traffic. It is taken to be as good on one date
as on another, so dates count by their evidence, with Cochran's weights.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bandit_core.data.load.table import Codes
from bandit_core.data.options import NO_COLUMN, is_switched_off
from bandit_core.data.questions import Answer, Question
from bandit_core.data.shape.columns import Column, find_place
from bandit_core.data.shape.roles import Roles
from bandit_core.data.summarise.tallies import Tallies
from bandit_core.data.vocabulary import Meaning
from bandit_core.hooks.state import Floats
from bandit_core.maths.significance import beyond_chance

MOST_CELLS = 10**7
MOST_GROUPS_IN_A_LOG = 250
PERIODS = 20  # that a column of raw timestamps is cut into
LEAST_OVERLAP = 0.1  # a column that leaves less of the evidence than this is another name for the arm


class Comparison(NamedTuple):
    """By arm. Without `means`, the arms never met in one group."""

    columns: tuple[str, ...]
    means: Floats | None = None
    counts: Floats | None = None  # of independent pulls that would be as precise


def combined(parts: Sequence[Codes]) -> Codes:
    """Numbers from 0 for the combinations of codes that occur."""
    joint = np.zeros_like(parts[0])
    for codes in parts:
        joint = np.unique(joint * (codes.max(initial=0) + 1) + codes, return_inverse=True)[1]
    return joint


def like_for_like(tallies: Tallies, roles: Roles, within: str | None) -> Comparison | None:
    """None where pooling is fair. Each of the tallies' arms must have pulls."""
    if is_switched_off(within) or len(tallies.arms.names) < 2:
        return None
    uneven = {}
    audiences = {}
    for column in roles.others:
        is_asked_for = within and column.place == find_place(tallies.table, "within", within)
        if is_asked_for or column is roles.segment or _may_group(column, roles):
            groups = _groups(column, tallies)
            if groups is not None and (is_asked_for or _confounds(column, groups, tallies, roles, bool(within))):
                uneven[column.name] = groups
                if column.meaning is not Meaning.DATE or column is roles.segment:
                    audiences[column.name] = groups
    if not uneven:
        return None
    audience = combined(list(audiences.values())) if audiences else None
    options = [_compare(tallies, tuple(uneven), combined(list(uneven.values())), audience)]
    if options[0].means is None:  # too finely divided, so one column has to do
        options += [_compare(tallies, (name,), groups, audiences.get(name)) for name, groups in uneven.items()]
    return next((option for option in options if option.means is not None), options[0])


def _may_group(column: Column, roles: Roles) -> bool:
    if not column.varies:
        return False
    if column.meaning is Meaning.DATE:
        return True
    if column.numeric:
        return column.meaning is Meaning.AUDIENCE and column.coded
    is_few = bool(roles.count) or len(column.distinct) <= min(MOST_GROUPS_IN_A_LOG, len(column.cells) / 2)
    return is_few and column.meaning is not Meaning.USER


def _groups(column: Column, tallies: Tallies) -> Codes | None:
    table = tallies.table
    cell = f"c{column.place}"
    if column.meaning is not Meaning.DATE:
        labels = table.labels(cell)
    elif column.numeric and len(column.distinct) > MOST_GROUPS_IN_A_LOG:
        times = table.array(f"SELECT coalesce(try_cast({cell} AS DOUBLE), 0) FROM cells")[tallies.rows]
        return np.searchsorted(np.quantile(times, np.arange(1, PERIODS) / PERIODS), times)
    else:
        # DuckDB drops the minutes, which leaves few enough names for Python to drop the hour.
        labels = table.labels(f"split_part({cell}, ':', 1)")
        if labels and any(":" in each for each in column.distinct):
            labels = labels.merged(lambda name: re.sub(r"[ T]\d\d?$", "", name))
    return labels.codes[tallies.rows] if labels else None


def _cells(tallies: Tallies, groups: Codes, values: Floats) -> Floats:
    """Sums by arm and group."""
    shape = (len(tallies.arms.names), int(groups.max()) + 1)
    return np.bincount(tallies.arms.codes * shape[1] + groups, values, shape[0] * shape[1]).reshape(shape)  # type: ignore[return-value]


def _is_too_fine(tallies: Tallies, groups: Codes) -> bool:
    return len(tallies.arms.names) * int(groups.max()) > MOST_CELLS


def _confounds(column: Column, groups: Codes, tallies: Tallies, roles: Roles, is_settled: bool) -> bool:
    if _is_too_fine(tallies, groups):
        return False
    counts = _cells(tallies, groups, tallies.counts)
    counts = counts[:, counts.sum(axis=0) > 0]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum())
    if not beyond_chance(counts, expected, freedom=(len(counts) - 1) * (counts.shape[1] - 1)):
        return False
    if column.meaning is Meaning.DATE or column is roles.segment:
        return True
    kept = _compare(tallies, (), groups).counts
    if kept is None or (1 / kept).sum() * LEAST_OVERLAP > (1 / counts.sum(axis=1)).sum():
        return False
    if roles.count or column.meaning is Meaning.AUDIENCE:
        return True
    # A log also records what the arm led to. Comparing within that would hide the very effect that is sought.
    if is_settled or _gives_the_reward_away(tallies, groups):
        return False
    answers = [
        Answer({"within": column.name}, "it was fixed before the arm was shown"),
        Answer({"within": NO_COLUMN}, "the arm may have caused it"),
    ]
    raise Question(f"The arms got different mixes of '{column.name}'. Should they be compared within it?", answers)


def _gives_the_reward_away(tallies: Tallies, groups: Codes) -> bool:
    """Such as a plan of "none" for everyone who did not buy."""
    paid = tallies.totals != 0
    has_paid = np.bincount(groups, paid) > 0
    has_unpaid = np.bincount(groups, ~paid) > 0
    return bool(paid.any() and not paid.all() and not (has_paid & has_unpaid).any())


def _compare(tallies: Tallies, columns: tuple[str, ...], groups: Codes, audiences: Codes | None = None) -> Comparison:
    """Each group lies within one of the `audiences`. Both are by row."""
    if _is_too_fine(tallies, groups):
        return Comparison(columns)
    counts = _cells(tallies, groups, tallies.counts)
    shared = (counts > 0).all(axis=0)
    if not shared.any():
        return Comparison(columns)
    counts = counts[:, shared]
    means = _cells(tallies, groups, tallies.totals)[:, shared] / counts
    weights = 1 / (1 / counts).sum(axis=0)
    if audiences is not None:
        owners = np.zeros(shared.size, audiences.dtype)
        owners[groups] = audiences
        owners = owners[shared]
        traffic = np.bincount(audiences, tallies.counts)
        weights *= traffic[owners] / np.bincount(owners, weights)[owners]
    weights /= weights.sum()
    return Comparison(columns, (weights * means).sum(axis=1), 1 / (weights**2 / counts).sum(axis=1))
