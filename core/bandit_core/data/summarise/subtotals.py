"""Rows that add up other rows, and would count their visitors twice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bandit_core.data.cells import folded, is_total, key_of, may_be_summary, names_an_arm, total_of
from bandit_core.data.load.table import Codes, Labels, Mask
from bandit_core.data.options import ReadingOptions
from bandit_core.data.questions import Answer, Question
from bandit_core.data.shape.columns import Column
from bandit_core.data.shape.roles import Roles
from bandit_core.data.summarise.groups import combined
from bandit_core.data.summarise.tallies import Tallies
from bandit_core.data.vocabulary import Meaning, sounds_like_arm, words_of

ROUNDING = 0.02  # of a total's reward, which may come from a rounded rate. Its count must be exact.
MOST_SUMMARIES = 20


def without_totals(tallies: Tallies, roles: Roles, options: ReadingOptions) -> Tallies:
    """Also without the rows that name no arm."""
    parts = []  # the columns that divide an arm's rows, such as the device or the date
    if roles.count:
        parts = [column for column in roles.others if _divides_rows(column)]
    if roles.count and options.success and not is_total(options.trial or ""):
        parts.append(roles.reward)
    tallies = tallies.without(_totals_of_an_arm(tallies.arms), "total")
    tallies = _with_arms_filled_down(tallies, parts)
    for column in parts:
        tallies = _without_called_totals(tallies, column, parts, trust_totals=column is not roles.reward)
    tallies = tallies.without(~tallies.arms.where(names_an_arm), "no arm")
    for column in parts:
        tallies = tallies.without(_adding_up(tallies, column, parts), "total")
    if roles.count and not parts:
        tallies = tallies.without(_indented_parts(tallies), "part of the row above")
    if roles.count:
        tallies = tallies.without(_adding_up_the_arms(tallies), "total")
    return _without_plain_total(tallies, roles, options)


def _divides_rows(column: Column) -> bool:
    if column.meaning in (Meaning.DATE, Meaning.AUDIENCE):
        return True
    return not column.numeric and column.meaning is not Meaning.USER


def _totals_of_an_arm(arms: Labels) -> Mask:
    """Such as "A Total", where A is an arm."""
    known = {folded(name) for name in arms.names if name}
    return arms.where(lambda name: key_of(total_of(name) or "") in known)


def _with_arms_filled_down(tallies: Tallies, parts: Sequence[Column]) -> Tallies:
    """A pivot table names each arm once, on the first of its rows."""
    if not parts:
        return tallies
    is_named = tallies.arms.where(bool)
    starts = np.flatnonzero(is_named & ~tallies.arms.where(is_total))
    has_part = np.any([_labels(tallies, column).where(_is_part) for column in parts], axis=0)
    continues = np.append(~is_named & has_part, False)
    named_once = len(set(tallies.arms.codes[starts].tolist())) == len(starts) > 0
    if not (named_once and is_named[0] and continues[starts + 1].all()):
        return tallies
    above = np.maximum.accumulate(np.where(is_named, np.arange(len(is_named)), 0))
    sources = np.where(continues[:-1], above, np.arange(len(is_named)))
    return replace(tallies, arms=tallies.arms.take(sources))


def _is_part(name: str) -> bool:
    return bool(name) and not is_total(name)


def _labels(tallies: Tallies, column: Column) -> Labels:
    return column.labels.take(tallies.rows)


def _groups_across(tallies: Tallies, column: Column, parts: Sequence[Column]) -> Codes:
    """Rows that differ only in this column share a number."""
    return combined([tallies.arms.codes, *(_labels(tallies, other).codes for other in parts if other is not column)])


def _without_called_totals(tallies: Tallies, column: Column, parts: Sequence[Column], trust_totals: bool) -> Tallies:
    """Where a total is not the sum of its parts, they overlap or some are missing, and it is the total that counts."""
    labels = _labels(tallies, column)
    called = labels.where(lambda name: is_total(name) or words_of(name)[:1] == ["all"]) | _totals_of_an_arm(labels)
    if not called.any():
        return tallies
    groups = _groups_across(tallies, column, parts)
    counts = np.nan_to_num(tallies.counts)
    of_total, of_parts = (np.bincount(groups, counts * rows)[groups] for rows in (called, ~called))
    is_off = (np.bincount(groups, called)[groups] == 1) & (of_parts > 0) & ~np.isclose(of_parts, of_total, ROUNDING)
    is_off &= trust_totals & tallies.arms.where(bool)
    has_other_rows = (tallies.by_arm(~called) > 0)[tallies.arms.codes] | ~tallies.arms.where(bool)
    return tallies.without(
        np.where(is_off, ~called, called & has_other_rows), "total or its parts" if is_off.any() else "total"
    )


def _indented_parts(tallies: Tallies) -> Mask:
    """A compact pivot table lists each arm, and then its parts in the same column. Saving loses the indents."""
    rows = np.flatnonzero(~tallies.arms.where(is_total))
    counts = np.nan_to_num(tallies.counts[rows])
    totals = np.nan_to_num(tallies.totals[rows])
    running_counts = np.cumsum(counts)
    running_totals = np.cumsum(totals)
    is_part = np.zeros(len(tallies.rows), bool)
    head = 0
    while head < len(rows):
        last = int(np.searchsorted(running_counts, running_counts[head] + counts[head]))
        if not head < last < len(rows) or running_counts[last] - running_counts[head] != counts[head]:
            return np.zeros_like(is_part)
        if running_totals[last] - running_totals[head] != totals[head]:
            return np.zeros_like(is_part)
        is_part[rows[head + 1 : last + 1]] = True
        head = last + 1
    # Parts have the same names under each arm.
    names_of_parts = tallies.arms.codes[is_part]
    return is_part & (len(np.unique(names_of_parts)) < len(names_of_parts) and len(rows) - is_part.sum() > 1)


def _half_of_their_group(tallies: Tallies, groups: Codes) -> Mask:
    """Whether each row has as many pulls and as much reward as all the others of its group together."""
    counts = np.nan_to_num(tallies.counts)
    totals = np.nan_to_num(tallies.totals)
    half_the_pulls = 2 * counts == np.bincount(groups, counts)[groups]
    return half_the_pulls & np.isclose(2 * totals, np.bincount(groups, totals)[groups], ROUNDING)  # type: ignore[no-any-return]


def _adding_up(tallies: Tallies, column: Column, parts: Sequence[Column]) -> Mask:
    """The rows of a label, such as an empty one, that always equal the sum of the rows beside them."""
    labels = _labels(tallies, column)
    groups = _groups_across(tallies, column, parts)
    is_sum = _half_of_their_group(tallies, groups)
    # Of two equal rows either is the sum of the other, so it takes a telling label to call one a total.
    is_telling = labels.where(lambda name: not name or may_be_summary(name))
    is_sum &= is_telling | (np.bincount(groups)[groups] > 2)
    always = np.bincount(labels.codes, ~is_sum, len(labels.names)) == 0
    sums = is_sum & (is_telling | always[labels.codes])
    # By chance, one day may bring as much as two others, or phones as much as tablets and desktops in a lone group.
    if column.meaning is Meaning.DATE or np.count_nonzero(sums) < 2:
        sums &= is_telling
    return sums  # type: ignore[no-any-return]


def _adding_up_the_arms(tallies: Tallies) -> Mask:
    """The rows of a so-called arm that equals the true arms together."""
    arms = tallies.arms
    is_worded = arms.where(may_be_summary)
    is_sum = np.zeros_like(is_worded)
    for code in np.unique(arms.codes[is_worded])[:MOST_SUMMARIES]:
        own = arms.codes == code
        # An arm's own name may have such a word, and may equal one other arm by chance.
        others = [
            rows for rows in (~is_worded, ~own) if len(np.unique(arms.codes[rows])) > 1 or is_total(arms.names[code])
        ]
        is_sum |= own & any(_sum_alike(tallies, own, rows) for rows in others)
    present = [arms.names[code] for code in np.unique(arms.codes)]
    if is_sum.any() or len(present) <= 2:
        return is_sum
    # A total in any language comes last. But a control may get half the traffic, and round figures then add up.
    last = arms.codes == arms.codes[-1]
    name = arms.names[arms.codes[-1]]
    named_alike = set.intersection(*(set(words_of(each)) for each in present))
    is_odd_one = len(name) > 1 and not sounds_like_arm(name) and not named_alike
    return last & (is_odd_one and _sum_alike(tallies, last, ~last))  # type: ignore[no-any-return]


def _sum_alike(tallies: Tallies, some: Mask, others: Mask) -> bool:
    same_counts = np.nansum(tallies.counts[some]) == np.nansum(tallies.counts[others])
    return bool(
        same_counts and np.isclose(np.nansum(tallies.totals[some]), np.nansum(tallies.totals[others]), ROUNDING)
    )


def _without_plain_total(tallies: Tallies, roles: Roles, options: ReadingOptions) -> Tallies:
    """A row that is called a total and was not seen to add up."""
    called = tallies.arms.where(is_total)
    if len(called) and not roles.count:
        last_row = tallies.table.row(int(tallies.rows[-1]))
        closes_log = np.zeros_like(called)
        closes_log[-1] = any(map(is_total, last_row))
        tallies = tallies.without(closes_log, "total")
        called = called[~closes_log]
    if not called.any() or options.where:  # a filter takes away some of what it added up
        return tallies.without(called, "total")
    name = tallies.arms.names[tallies.arms.codes[called][0]]
    problem = "this total is not the sum of the other rows" if roles.count else "a total among the pulls"
    doubt = str(tallies.error(called, f"{problem}. If it is an arm, rename it."))
    raise Question(doubt, [Answer({"where": [f"{roles.arm.name}!={name}"]}, "leave it out")])
