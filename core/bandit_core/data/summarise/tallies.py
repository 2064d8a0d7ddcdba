"""Every shape of table becomes one list of tallies."""

from dataclasses import dataclass, replace

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.data.cells import is_total, may_be_summary
from bandit_core.data.load.table import Codes, Labels, Mask, Table
from bandit_core.data.options import NO_COLUMN, ReadingOptions
from bandit_core.data.shape.columns import Column, check_named_once
from bandit_core.data.shape.outcomes import rows_with
from bandit_core.data.shape.roles import Roles
from bandit_core.data.summarise.numerals import read_numbers
from bandit_core.data.vocabulary import Meaning
from bandit_core.hooks.state import Floats


@dataclass(frozen=True)
class Tallies:
    """So many pulls of an arm, with so much reward in all. NaN stands for an empty cell."""

    table: Table
    rows: Codes  # where each tally stands in the table
    arms: Labels
    counts: Floats
    totals: Floats
    binary: bool  # whether each pull paid 0 or 1
    variances: Floats | None = None  # of the pulls in each tally, where the table gives means of amounts

    def take(self, chosen: Mask | Codes | slice) -> "Tallies":
        return replace(
            self,
            rows=self.rows[chosen],
            arms=self.arms.take(chosen),
            counts=self.counts[chosen],
            totals=self.totals[chosen],
            variances=None if self.variances is None else self.variances[chosen],
        )

    def without(self, unwanted: Mask, reason: str) -> "Tallies":
        """The rest. A row of the table counts as skipped once none of its tallies is left."""
        if not unwanted.any():
            return self
        rest = self.take(~unwanted)
        gone = np.zeros_like(self.table.kept)
        gone[self.rows[unwanted]] = True
        gone[rest.rows] = False
        self.table.skip(gone, reason)
        return rest

    def by_arm(self, values: Floats | Mask) -> Floats:
        """The sum of some values for each arm's code."""
        return np.bincount(self.arms.codes, values, len(self.arms.names))  # type: ignore[return-value]

    def error(self, tallies: Mask, problem: str) -> InputError:
        return self.table.error(int(self.rows[tallies.argmax()]), problem)


def tally_rows(roles: Roles, options: ReadingOptions, notes: list[str]) -> Tallies:
    """One tally for each row."""
    table = roles.arm.table
    variances = None
    if roles.counts_outcomes:
        counts, totals = _outcomes(roles, options)
    elif roles.count and roles.counts_amounts:
        (counts,) = read_numbers([roles.count], whole=True)
        (amounts,) = read_numbers([roles.reward])
        totals = counts * amounts
        variances = np.zeros_like(counts)
    elif roles.count is None:
        _refuse_bare_rates(roles.reward)
        counts = np.ones(len(table.kept))
        (totals,) = read_numbers([roles.reward])
    elif roles.spread:
        counts, totals, variances = _means(roles.reward, roles.count, roles.spread)
    elif roles.reward.meaning is Meaning.RATE:
        counts, totals = _rates(roles.reward, roles.count, notes)
    else:
        counts, totals = _successes(roles.reward, roles.count)
    binary = roles.counts_outcomes or (roles.count is not None and variances is None)
    every_row = Tallies(table, np.arange(len(counts)), roles.arm.labels, counts, totals, binary, variances)
    first = int(table.kept.argmax())
    return every_row.take(slice(first, None) if table.kept[first:].all() else table.kept)  # a slice copies nothing


def _outcomes(roles: Roles, options: ReadingOptions) -> tuple[Floats, Floats]:
    times = read_numbers([roles.count], whole=True)[0] if roles.count else np.ones(len(roles.arm.table.kept))
    if not options.success:
        return times, times * read_numbers([roles.reward])[0]
    totals = times * rows_with(roles.reward, "success", options.success)
    if options.trial:
        return times * rows_with(roles.reward, "trial", options.trial), totals
    return times, np.where(roles.reward.labels.where(lambda name: not name), np.nan, totals)


def _refuse_bare_rates(reward: Column) -> None:
    if reward.has_percent_signs:
        raise InputError(f"'{reward.name}' holds rates, with no count. Add a column of trials.", "data")


def _means(mean: Column, count: Column, spread: Column) -> tuple[Floats, Floats, Floats]:
    (counts,) = read_numbers([count], whole=True)
    means, spreads = read_numbers([mean, spread])
    if {"total", "sum"} & set(mean.words):
        means = means / np.maximum(counts, 1)
    elif mean.meaning is not Meaning.MEAN:
        raise InputError(f"'{mean.name}' may be a mean or a sum. Put one of those words in its name.", "data")
    lacking = mean.table.kept & (counts > 1) & np.isfinite(means) & ~(spreads >= 0)
    if lacking.any():
        raise mean.table.error(lacking, f"'{spread.name}' must be a number of 0 or more. Fill it in.")
    variances = spreads if spread.meaning is Meaning.VARIANCE else spreads**2
    if spread.meaning is Meaning.STANDARD_ERROR:
        variances = variances * counts
    # A reported variance divides by n - 1, and ours by n.
    return counts, counts * means, np.nan_to_num(variances) * (1 - 1 / np.maximum(counts, 1))


def _rates(rate: Column, count: Column, notes: list[str]) -> tuple[Floats, Floats]:
    (counts,) = read_numbers([count], whole=True)
    (rates,) = read_numbers([rate], percent=True)
    named_percent = "%" in rate.name or bool({"percent", "percentage", "pct"} & set(rate.words))
    if rate.has_percent_signs or named_percent or (rates[rate.table.kept] > 1).any():
        rates = rates / 100
    else:
        notes.append(f"Took '{rate.name}' as a fraction, so 0.5 is 50%. If it is in percent, put % in its name.")
    return counts, counts * rates


def _successes(reward: Column, count: Column) -> tuple[Floats, Floats]:
    counted = reward.meaning is Meaning.SUCCESS  # platforms share a conversion between ads, so it may be fractional
    if reward.meaning in (Meaning.MONEY, Meaning.MEAN) or not (counted or reward.binary or _mostly_whole(reward)):
        raise InputError(
            f"'{reward.name}' holds amounts for many visitors at once, which hides how much they vary. Give a row for "
            f"each visitor, or each arm's mean, sd and count. If each row is one pull, give --count {NO_COLUMN}.",
            "data",
        )
    totals, counts = read_numbers([reward, count], whole=True)
    return (counts + np.nan_to_num(totals) if count.meaning is Meaning.FAILURE else counts), totals


def _mostly_whole(column: Column) -> bool:
    """A stray word or sign is reported later, at its line."""
    fractions = [cell for cell, whole in zip(column.sample, column.integers, strict=True) if whole is None]
    return not any("." in cell or "," in cell for cell in fractions)


def check_counts(tallies: Tallies, roles: Roles) -> None:
    """Refuse figures that no test can have given."""
    if not roles.count:
        return
    counts = tallies.counts
    totals = tallies.totals
    if (bad := (counts < 0) | (counts > np.floor(counts))).any():
        problem = f"'{roles.count.name}' is {counts[bad][0]:.15g}, but counts are whole numbers of 0 or more."
        raise tallies.error(bad, f"{problem} Correct it, or choose another column.")
    if not tallies.binary or roles.counts_outcomes:
        return
    if (bad := totals < 0).any():
        raise tallies.error(bad, f"'{roles.reward.name}' is below 0. Correct it, or choose another column.")
    if (bad := totals > counts).any():
        successes = f"{totals[bad][0]:,.0f} in '{roles.reward.name}'"
        trials = f"{counts[bad][0]:,.0f} in '{roles.count.name}'"
        raise tallies.error(bad, f"more successes ({successes}) than trials ({trials}). Check the row and the columns.")


def tally_columns(arms: list[Column], columns: list[Column]) -> Tallies:
    """One tally for each cell, down to the end of each arm's column."""
    check_named_once(arms)
    table = arms[0].table
    if columns[0] not in arms:
        _skip_closing_summaries(table)
    rewards = read_numbers(arms)
    is_filled = ~np.isnan(rewards)
    ends = np.where(is_filled.any(axis=1), len(table.kept) - is_filled[:, ::-1].argmax(axis=1), 0)
    table.skip(np.arange(len(table.kept)) >= ends.max(), "no reward")
    rows = np.flatnonzero(table.kept)
    if len(rows) > 3 and np.abs(last := rewards[:, rows[-1]]).max() > 1:
        above = np.nansum(rewards[:, : rows[-1]], axis=1)
        if np.allclose(last, above):
            raise table.error(int(rows[-1]), "this row is the total of those above. Delete it.")
    lengths = np.searchsorted(rows, ends)
    return Tallies(
        table,
        rows=np.concatenate([rows[:length] for length in lengths]),
        arms=Labels([column.name for column in arms], np.repeat(np.arange(len(arms)), lengths)),
        counts=np.ones(lengths.sum()),
        totals=np.concatenate([values[rows[:length]] for values, length in zip(rewards, lengths, strict=True)]),
        binary=False,
    )


def _skip_closing_summaries(table: Table) -> None:
    """Rows such as "Total" and "Average", under columns of rewards."""
    summaries = np.zeros_like(table.kept)
    for row in np.flatnonzero(table.kept)[:0:-1][:10]:
        cells = table.row(int(row))
        summaries[row] = may_be_summary(cells[0]) or any(map(is_total, cells))
    table.skip(summaries, "total")
