"""Totals that run on from date to date, so that each row repeats the visitors of the one before."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.data.load.table import Codes, Mask
from bandit_core.data.questions import Answer, Question
from bandit_core.data.shape.columns import Column
from bandit_core.data.shape.roles import Roles
from bandit_core.data.summarise.groups import combined
from bandit_core.data.summarise.tallies import Tallies
from bandit_core.data.vocabulary import Meaning
from bandit_core.hooks.state import Floats

TELLING_WORDS = {"cumulative", "cum", "cumul", "running", "accumulated"}
DATE_FORMATS = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y", "%b %d, %Y")
FEWEST_RISING_AMOUNTS = 5  # fewer may rise by chance
MOST_DATED_ROWS = 50_000  # a longer table is a log


def settle_running_totals(tallies: Tallies, roles: Roles, cumulative: bool | None, notes: list[str]) -> Tallies:
    if not roles.count:
        refuse_running_rewards(tallies, roles.others, cumulative)
        return tallies
    if cumulative is False or not len(tallies.rows):
        return tallies
    dates = _date_column(roles)
    series = _series(tallies, roles, dates)
    orders = [order for order in _orders(tallies, series, dates) if _runs_on(tallies.counts[order], series[order])]
    if cumulative is None:
        is_named_so = bool(TELLING_WORDS & {*roles.reward.words, *roles.count.words})
        if not dates or dates.meaning is not Meaning.DATE:  # rows sorted by size would pass for dates in reverse
            is_long = np.bincount(series).min() > 2
            orders = [order for order in orders if is_long and _rises(tallies.rows[order], series[order])]
        if (is_named_so and np.bincount(series).max() > 1) or _only_grow(tallies, series, orders):
            answers = [
                Answer({"cumulative": True}, "each row includes the rows before it"),
                Answer({"cumulative": False}, "each row has visitors of its own"),
            ]
            raise Question("The figures only ever grow. Are they running totals?", answers)
        return tallies
    if not orders:
        problem = f"'{roles.count.name}' falls from one date to the next, so it is not a running total."
        raise InputError(f"{problem} Leave --cumulative out.", "data")
    notes.append("Took the figures as running totals.")
    return _increments(tallies.take(orders[0]), series[orders[0]])


def _date_column(roles: Roles) -> Column | None:
    """The column that tells an arm's rows apart in time, even if it is called "snapshot"."""
    dates = [column for column in roles.others if column.meaning is Meaning.DATE and column.varies]
    unnamed = [column for column in _parts(roles) if column.meaning in (Meaning.UNKNOWN, Meaning.ASIDE)]
    is_long = [column for column in unnamed if len(column.distinct) > 2]
    return max(dates or is_long, key=lambda column: len(column.distinct), default=None)


def _parts(roles: Roles) -> list[Column]:
    worded = [column for column in roles.others if not column.numeric or column.meaning is Meaning.AUDIENCE]
    return [column for column in worded if column.meaning is not Meaning.DATE and column.varies]


def _series(tallies: Tallies, roles: Roles, dates: Column | None) -> Codes:
    """Rows that continue one another share a number: an arm on one device, say."""
    parts = [column for column in _parts(roles) if column is not dates]
    if roles.counts_outcomes or roles.counts_amounts:
        parts.append(roles.reward)
    return combined([tallies.arms.codes, *(column.labels.codes[tallies.rows] for column in parts)])


def _orders(tallies: Tallies, series: Codes, dates: Column | None) -> Iterator[Codes]:
    """Each order that may be the one in time, series by series. 01/02 can be read in two ways."""
    if dates:
        names, codes = dates.labels.take(tallies.rows)
        present = np.unique(codes)
        readings = list(_readings_of_dates([names[code] for code in present]))
        for times in readings:
            yield np.lexsort((np.array(times)[np.searchsorted(present, codes)], series))
        if readings:
            return
    yield np.lexsort((tallies.rows, series))
    yield np.lexsort((-tallies.rows, series))


def _readings_of_dates(dates: list[str]) -> Iterator[list[float]]:
    with suppress(ValueError):
        yield [float(date) for date in dates]
    with suppress(ValueError, OverflowError):
        yield [datetime.fromisoformat(date).timestamp() for date in dates]
    for form in DATE_FORMATS:
        with suppress(ValueError):
            yield [float(datetime.strptime(date, form).toordinal()) for date in dates]


def _continues(series: Codes) -> Mask:
    """For rows in order: whether each one after the first is in the series of the one before."""
    return series[1:] == series[:-1]  # type: ignore[no-any-return]


def _rises(values: Floats | Codes, series: Codes) -> bool:
    return bool((np.diff(values)[_continues(series)] >= 0).all())


def _runs_on(values: Floats, series: Codes) -> bool:
    """Like `_rises`, but a refund or a filter of bots may lower a running total a little now and then."""
    continues = _continues(series)
    before = values[:-1][continues]
    after = values[1:][continues]
    return bool((after >= 0.9 * before).all() and np.count_nonzero(after < before) <= len(before) / 3)


def _only_grow(tallies: Tallies, series: Codes, orders: list[Codes]) -> bool:
    lengths = np.bincount(series)
    if 2 * np.count_nonzero(lengths > 1) <= len(lengths):
        return False
    for order in orders:
        arrivals = np.diff(tallies.counts[order])[_continues(series[order])]
        rewards_run_on = not tallies.binary or _runs_on(tallies.totals[order], series[order])
        # Steady daily traffic also has only small falls, but it does not grow.
        grows = (arrivals >= 0).all() or tallies.counts.max() > 1.5 * tallies.counts.min()
        if np.mean(arrivals > 0) >= 1 / 3 and grows and rewards_run_on:
            return True
    return False


def _increments(tallies: Tallies, series: Codes) -> Tallies:
    """What each row adds to the one before. Of running means, only the last is needed."""
    continues = _continues(series)
    if tallies.variances is not None:
        return tallies.without(np.append(continues, False), "included in a later row")
    counts = tallies.counts.copy()
    totals = tallies.totals.copy()
    counts[1:] -= tallies.counts[:-1] * continues
    totals[1:] -= tallies.totals[:-1] * continues
    return replace(tallies, counts=counts, totals=totals)


def refuse_running_rewards(tallies: Tallies, columns: list[Column], cumulative: bool | None) -> None:
    """Running sums with no trials beside them cannot be read, but they must not pass for single rewards."""
    if cumulative:
        raise InputError("--cumulative needs running totals of trials as well as rewards. Add the trials.", "data")
    dates = next((column for column in columns if column.meaning is Meaning.DATE), None)
    if cumulative is False or not dates or not FEWEST_RISING_AMOUNTS <= len(tallies.rows) <= MOST_DATED_ROWS:
        return
    series = combined([tallies.arms.codes])
    if np.bincount(series).min() < FEWEST_RISING_AMOUNTS or len(np.unique(tallies.totals)) < FEWEST_RISING_AMOUNTS:
        return
    if any(_rises(tallies.totals[order], series[order]) for order in _orders(tallies, series, dates)):
        doubt = "The rewards only ever grow. If they are running totals, add a column of the trials so far."
        raise Question(doubt, [Answer({"cumulative": False}, "each is a reward of its own")])
