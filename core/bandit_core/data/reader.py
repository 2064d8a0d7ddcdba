"""Turning a table of totals, a log or one column per arm into arms."""

import re
from collections import Counter
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bandit_core.data.cells import SUMMARY, TOTAL, is_total, tidy
from bandit_core.data.columns import Column, arm_columns
from bandit_core.data.loading import open_table
from bandit_core.data.numerals import read_numbers
from bandit_core.data.observations import Observations, ObservedArm, Role
from bandit_core.data.roles import choose_roles
from bandit_core.data.table import Table
from bandit_core.errors import InputError

MAX_ARMS = 100_000


def read_observations(
    path: Path, arm: str | None = None, reward: str | None = None, count: str | None = None
) -> Observations:
    """Read the arms in a file. The options name columns, and are needed only where there is a choice."""
    asked: dict[Role, str | None] = {"arm": arm, "reward": reward, "count": count}
    options = {role: name for role, name in asked.items() if name}
    shape: Literal["totals", "log", "columns"]
    with open_table(path) as table:
        sample = table.sample()
        columns = [Column(place, name, [row[place] for row in sample]) for place, name in enumerate(table.names)]
        wide = [] if options else arm_columns(columns)
        roles = {} if wide else choose_roles(columns, options)
        spellings = Counter(name.casefold() for name in table.names)
        for column in wide or roles.values():
            if spellings[column.name.casefold()] > 1:
                raise table.error(table.header_row, f"two columns are named '{column.name}'. Rename one.")

        if wide:
            shape, arms = "columns", _read_columns(table, wide)
        elif "count" in roles:
            shape, arms = "totals", _read_totals(table, roles["arm"], roles["reward"], roles["count"])
        else:
            shape, arms = "log", _read_log(table, roles["arm"], roles["reward"])
    if all(re.fullmatch(r"[-+]?\d{1,100}", found.name) for found in arms):
        arms.sort(key=lambda found: int(found.name))
    used = {role: column.name for role, column in roles.items()}
    return Observations(tuple(arms), shape, used, int(table.kept.sum()), table.skipped)


def _read_totals(table: Table, arm: Column, reward: Column, count: Column) -> list[ObservedArm]:
    successes, trials = read_numbers(table, [reward.place, count.place], whole=True)
    places = range(len(table.names))
    adds_up = (2 * trials == np.nansum(trials[table.kept])) & (2 * successes == np.nansum(successes[table.kept]))
    # Of two rows, either is the sum of the other if they are equal, so only the plain word will do.
    table.skip(adds_up & table.matching(SUMMARY if table.kept.sum() > 2 else TOTAL, places), "total")
    if (bad := table.matching(TOTAL, places)).any():
        raise table.error(bad, "this total is not the sum of the other rows. Delete it, or rename it if it is an arm.")
    for column, values in [(count, trials), (reward, successes)]:
        if (bad := table.kept & ((values < 0) | (values > np.floor(values)))).any():
            problem = f"'{column.name}' is {values[bad][0]:.15g}, but totals need whole numbers of 0 or more."
            raise table.error(bad, f"{problem} Correct it, or choose another column.")
    if (bad := table.kept & (successes > trials)).any():
        problem = f"more successes ({successes[bad][0]:,.0f} in '{reward.name}') than trials"
        raise table.error(bad, f"{problem} ({trials[bad][0]:,.0f} in '{count.name}'). Check the row and the columns.")

    names, codes = _group_rows(table, arm, np.where(np.isnan(successes), np.nan, trials), "no count or no successes")
    sums = (np.bincount(codes, values[table.kept]).tolist() for values in (trials, successes))
    return [ObservedArm(name, int(pulls), wins / pulls) for name, pulls, wins in zip(names, *sums, strict=True)]


def _read_log(table: Table, arm: Column, reward: Column) -> list[ObservedArm]:
    _skip_closing_total(table)
    (rewards,) = read_numbers(table, [reward.place])
    names, codes = _group_rows(table, arm, np.where(np.isnan(rewards), np.nan, 1), "no reward")
    if totals := [code for code, name in enumerate(names) if is_total(name)]:
        row = int(np.flatnonzero(table.kept)[codes == totals[0]][0])
        raise table.error(row, "a total among the pulls. Delete the row, or rename it if it is an arm.")
    by_arm = rewards[table.kept][np.argsort(codes, kind="stable")]
    arms = _summarise(names, np.split(by_arm, np.cumsum(np.bincount(codes))[:-1]))
    if arms[0].values and len(arms) == len(codes):
        raise InputError("Each arm has one row and no count. Add a column of trials, or list every pull.", "data")
    return arms


def _read_columns(table: Table, columns: list[Column]) -> list[ObservedArm]:
    _skip_closing_total(table)
    places = [column.place for column in columns]
    table.skip(table.matching(SUMMARY, {0} - set(places)), "total")
    rewards = read_numbers(table, places)
    table.skip(np.isfinite(rewards).sum(axis=0) == 0, "no reward")
    rewards = rewards[:, table.kept]
    samples = [values[~np.isnan(values)] for values in rewards]
    for column, values in zip(columns, samples, strict=True):
        if not len(values):
            raise table.error(table.header_row, f"arm '{column.name}' has no data. Fill its column in, or delete it.")
    last = rewards[:, -1]
    if rewards.shape[1] > 3 and np.abs(last).max() > 1 and np.allclose(last, np.nansum(rewards[:, :-1], axis=1)):
        raise table.error(int(np.flatnonzero(table.kept)[-1]), "this row is the total of those above. Delete it.")
    return _summarise([column.name for column in columns], samples)


def _skip_closing_total(table: Table) -> None:
    last = int(np.flatnonzero(table.kept)[-1])
    if any(map(is_total, table.row(last))):
        table.skip(np.arange(len(table.kept)) == last, "total")


def _group_rows(
    table: Table, arm: Column, pulls: NDArray[np.float64], why_missing: str
) -> tuple[list[str], NDArray[np.integer]]:
    """Skip the rows that lack an arm or `pulls`. Return the arms as they first appear, and each kept row's arm."""
    cell = f"coalesce(c{arm.place}, '')"
    table.query(f"CREATE TABLE spellings AS SELECT {cell} AS name FROM cells GROUP BY 1 ORDER BY min(rowid)")
    too_many = InputError(f"'{arm.name}' is over the limit of {MAX_ARMS:,} arms. Choose another with --arm.", "data")
    # Titles and stray spaces add spellings, so this early check leaves room and the exact one comes later.
    if table.query("SELECT count(*) FROM spellings")[0][0] > 2 * MAX_ARMS:
        raise too_many
    # An enum gives each row a small integer without making a Python string of it.
    table.query("CREATE TYPE spelling AS ENUM (SELECT name FROM spellings)")
    spellings = np.array([tidy(name) for name in table.query("SELECT enum_range(NULL::spelling)")[0][0]], dtype=object)
    names, merged = np.unique(spellings, return_inverse=True)
    codes = merged[table.array(f"SELECT enum_code({cell}::spelling) FROM cells")]
    table.skip((names == "")[codes], "no arm")
    if not table.kept.any():
        raise InputError(f"'{arm.name}' names no arms. Fill it in, or choose another column with --arm.", "data")

    rows = np.flatnonzero(table.kept)
    first_row = np.full(len(names), len(codes))
    np.minimum.at(first_row, codes[rows], rows)
    order = np.argsort(first_row)[: np.count_nonzero(first_row < len(codes))]
    if len(order) > MAX_ARMS:
        raise too_many
    table.skip(np.isnan(pulls), why_missing)
    if len(empty := order[np.bincount(codes[table.kept], pulls[table.kept], len(names))[order] == 0]):
        problem = f"arm '{names[empty[0]][:60]}' has no data. Fill it in, or delete its rows."
        raise table.error(int(first_row[empty[0]]), problem)
    rank = np.zeros(len(names), dtype=np.min_scalar_type(len(order)))  # NumPy sorts narrow integers much faster
    rank[order] = np.arange(len(order))
    return names[order].tolist(), rank[codes[table.kept]]


def _summarise(names: list[str], samples: list[NDArray[np.float64]]) -> list[ObservedArm]:
    binary = all(((values == 0) | (values == 1)).all() for values in samples)
    return [
        ObservedArm(name, len(values), float(values.mean()), () if binary else tuple(values.tolist()))
        for name, values in zip(names, samples, strict=True)
    ]
