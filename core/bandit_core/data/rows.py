"""Step 2: choosing the rows that hold data."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bandit_core.common.errors import InputError, suggestion
from bandit_core.data.cells import folded, is_number, is_reward, key_of, tidy
from bandit_core.data.load.delimited import too_many_cells
from bandit_core.data.load.table import Table, is_blank
from bandit_core.data.shape.columns import find_place, labels_of

LONGEST_FOOTER = 20


def skip_clutter(table: Table) -> None:
    """Skip blank rows, titles, comments and repeats of the header. Refuse rows that do not fit the header."""
    table.skip(table.where(" AND ".join(map(is_blank, range(table.width)))), "blank")
    table.skip(np.arange(len(table.kept)) < table.header_row, "above the header")
    _skip_repeated_headers(table)
    _skip_comments(table)
    if not table.kept.any():
        raise InputError("The table has a header but no rows of data. Export it again with its rows.", "data")
    spare = range(len(table.names), table.width)
    if spare and (long := table.where(f"NOT ({' AND '.join(map(is_blank, spare))})")).any():
        raise table.error(long, too_many_cells(table.origin.delimiter))
    if table.origin.ends_mid_line:
        short = table.where(f"c{len(table.names) - 1} IS NULL")
        if short[-1] and short.sum() == 1:
            raise table.error(short, "the file stops in mid-row, so it looks cut off. Export it again.")
    _skip_footer(table)


def _skip_footer(table: Table) -> None:
    """Closing lines of words that are not split into cells, such as "Source: our shop"."""
    footer = np.zeros_like(table.kept)
    for row in np.flatnonzero(table.kept)[:0:-1][:LONGEST_FOOTER]:
        [(first, second)] = table.query(f"SELECT c0, c1 FROM cells WHERE rowid = {row}")
        if second is not None or is_reward(tidy(first)):
            break
        footer[row] = True
    table.skip(footer, "comment")


def _skip_repeated_headers(table: Table) -> None:
    named = [(place, name) for place, name in enumerate(table.header) if name][:10]
    if all(is_number(name) for _, name in named):
        return  # a row of data could match a header of numbers
    # Few rows of data are long enough to pass the first test, which is much the quicker.
    long_enough = " AND ".join(f"strlen(c{place}) >= {len(name)}" for place, name in named)
    same = " AND ".join(
        f"lower(trim(c{place})) = (SELECT lower(trim(c{place})) FROM cells WHERE rowid = {table.header_row})"
        for place, _ in named
    )
    table.skip(table.where(f"{long_enough} AND {same}"), "repeated header")


def _skip_comments(table: Table) -> None:
    """An arm may be called "#1" or "#ff0000", but then its row has figures."""
    no_figures = " AND ".join(f"try_cast(c{place} AS DOUBLE) IS NULL" for place in range(1, table.width))
    like_prose = f"(starts_with(c0, '# ') OR {is_blank(1)})"
    # The test is there twice: once to pass over whole blocks of rows, and once to spare the casts in the others.
    table.skip(
        table.where(f"c0 LIKE '#%' AND CASE WHEN c0 LIKE '#%' THEN {like_prose} AND {no_figures} END"), "comment"
    )


def apply_filters(table: Table, filters: Sequence[str]) -> None:
    """Keep the rows that pass every filter. Several `=` on one column keep each of their values."""
    wanted: dict[int, set[str]] = defaultdict(set)
    unwanted: dict[int, set[str]] = defaultdict(set)
    for text in filters:
        match = re.fullmatch(r"(.+?)(!=|==?)(.*)", text, re.DOTALL)
        if not match:
            raise InputError(f"--where is '{text}', but it must be COLUMN=VALUE or COLUMN!=VALUE.", "data")
        column, operator, value = match.groups()
        values = unwanted if operator == "!=" else wanted
        values[find_place(table, "where", column)].add(key_of(value))
    for place in wanted.keys() | unwanted.keys():
        _filter_column(table, place, wanted[place], unwanted[place])
    if not table.kept.any():
        raise InputError("No row passes every --where. Loosen one, or leave it out.", "data")


def _filter_column(table: Table, place: int, wanted: set[str], unwanted: set[str]) -> None:
    labels = labels_of(table, place)
    known = {folded(name) for name in labels.names} - {folded(table.names[place])}
    for absent in sorted(wanted - known):
        advice = suggestion(absent, sorted(known))
        raise InputError(f"--where: '{table.names[place]}' is never '{absent}'. {advice}", "data")
    passing = (wanted or known) - unwanted
    table.skip(labels.where(lambda name: folded(name) not in passing), "filtered out")
