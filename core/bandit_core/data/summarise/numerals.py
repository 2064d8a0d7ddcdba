"""Reading columns as numbers, with a decimal point or a decimal comma."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.limits import MAX_MAGNITUDE
from bandit_core.data.cells import CURRENCIES, MISSING, NO, YES
from bandit_core.data.load.table import Table
from bandit_core.data.shape.columns import Column

_BARE = f"trim(replace(cell, '−', '-'), ' {CURRENCIES}')"
_SWAPPED = "replace(replace(replace(cell, '.', chr(13)), ',', '.'), chr(13), ',')"
_GROUPED = r"[-+]?[1-9]\d{0,2}([, '']\d{3})+(\.\d*)?"
# NULL where the cell is not a number with a decimal point. The plain cast comes first because it is the quickest.
# DuckDB would read 1_5 as 15.
_NUMBER = f"""CASE WHEN NOT contains(cell, '_') THEN coalesce(
    try_cast(cell AS DOUBLE),
    try_cast({_BARE} AS DOUBLE),
    CASE WHEN regexp_full_match({_BARE}, '{_GROUPED}')
        THEN try_cast(regexp_replace({_BARE}, '[, '']', '', 'g') AS DOUBLE) END) END"""
_WORD = f"CASE WHEN lower(trim(cell)) IN {YES} THEN 1 WHEN lower(trim(cell)) IN {NO} THEN 0 END"
_FLAG = """CASE cell WHEN '0' THEN 0 WHEN '1' THEN 1 WHEN 'False' THEN 0 WHEN 'True' THEN 1 WHEN 'false' THEN 0
    WHEN 'true' THEN 1 WHEN 'no' THEN 0 WHEN 'yes' THEN 1 WHEN '' THEN 2 ELSE 3 END::UTINYINT"""
# Infinity stands for anything unreadable, so that NaN can stand for an empty cell.
_UNREAD = "CASE WHEN cell IS NULL OR lower(trim(cell)) IN {} THEN 'nan' ELSE 'inf' END::DOUBLE"


def read_numbers(
    columns: Sequence[Column], whole: bool = False, percent: bool = False, blanks: tuple[str, ...] = MISSING
) -> NDArray[np.float64]:
    """One array for each column, NaN where a cell is empty.

    `whole` says that the columns hold counts, and `percent` that a percent sign may follow a number. `blanks` are
    the ways to write an empty cell.
    """
    table = columns[0].table
    if all(column.binary for column in columns) and (flags := _read_flags(columns)) is not None:
        return flags
    cells = ", ".join(f"c{column.place}" for column in columns)
    cell = cells if len(columns) == 1 else f"unnest([{cells}])"
    source = f"(SELECT rowid AS row, {cell} AS cell FROM cells)"
    if percent:
        source = f"(SELECT row, rtrim(cell, '% ') AS cell FROM {source})"
    if _has_decimal_comma(table, source, whole):
        source = f"(SELECT {_SWAPPED} AS cell FROM {source})"
    number = f"coalesce(nullif({_NUMBER}, 'nan'::DOUBLE), {_WORD}, {_UNREAD.format(blanks)})"
    values = table.array(f"SELECT {number} FROM {source}").reshape(-1, len(columns)).T
    values[:, ~table.kept] = np.nan
    for column, numbers in zip(columns, values, strict=True):
        _check(column, numbers)
    return values


def _read_flags(columns: Sequence[Column]) -> NDArray[np.float64] | None:
    """A shortcut, for columns that hold only the commonest ways to write 0, 1 and nothing."""
    table = columns[0].table
    codes = np.array([table.array(f"SELECT {_FLAG.replace('cell', f'c{each.place}')} FROM cells") for each in columns])
    codes[:, ~table.kept] = 2
    return None if (codes == 3).any() else np.array([0, 1, np.nan])[codes]


def _check(column: Column, numbers: NDArray[np.float64]) -> None:
    table = column.table
    bad = np.abs(numbers) > MAX_MAGNITUDE
    if not bad.any():
        return
    row = int(bad.argmax())
    if np.isinf(numbers[row]):
        problem = "is not a finite number written like the others. Correct it, or leave the cell empty."
    else:
        problem = f"is beyond the limit of ±{MAX_MAGNITUDE:.0e}. Use a larger unit."
    raise table.error(row, f"'{table.row(row)[column.place][:40]}' in '{column.name}' {problem}")


def _has_decimal_comma(table: Table, source: str, whole: bool) -> bool:
    """The first number that can be read only one way decides for the rest."""
    delimiter = table.origin.delimiter
    with_marks = f"FROM {source} WHERE row > {table.header_row} AND (contains(cell, '.') OR contains(cell, ','))"
    if not table.query(f"SELECT row {with_marks} LIMIT 1"):
        return False
    marked = f"""SELECT row, cell, ({_NUMBER}) IS NOT NULL AS point,
        ({_NUMBER.replace("cell", _SWAPPED)}) IS NOT NULL AS comma {with_marks}"""
    if decisive := table.query(f"SELECT comma FROM ({marked}) WHERE point <> comma LIMIT 1"):
        return bool(decisive[0][0])
    # All that is left looks like 1,234 or 1.234.
    for mark in ",.":
        found = table.query(f"SELECT row, trim(cell) FROM ({marked}) WHERE point AND contains(cell, '{mark}') LIMIT 1")
        if not found or (mark == "." and not delimiter):
            continue
        row, cell = found[0]
        if whole and (mark == "," or delimiter == ";"):
            return mark == "."
        if whole or mark == "," or delimiter != ",":
            plain = cell.replace(mark, "")
            raise table.error(row, f"'{cell}' can be read in two ways. Write {plain}, or {cell}0 if it has decimals.")
    return False
