"""Reading columns as numbers, with a decimal point or a decimal comma."""

import numpy as np
from numpy.typing import NDArray

from bandit_core.data.cells import MISSING, NO, YES
from bandit_core.data.table import Table

MAX_MAGNITUDE = 1e15

_BARE = "trim(replace(cell, '−', '-'), ' $€£')"
_SWAPPED = "replace(replace(replace(cell, '.', chr(13)), ',', '.'), chr(13), ',')"
_GROUPED = r"[-+]?[1-9]\d{0,2}([, '']\d{3})+(\.\d*)?"
# NULL where the cell is not a number with a decimal point. The plain cast comes first because it is the quickest.
_NUMBER = f"""coalesce(
    try_cast(cell AS DOUBLE),
    try_cast({_BARE} AS DOUBLE),
    CASE WHEN regexp_full_match({_BARE}, '{_GROUPED}')
        THEN try_cast(regexp_replace({_BARE}, '[, '']', '', 'g') AS DOUBLE) END)"""
_WORD = f"CASE WHEN lower(trim(cell)) IN {YES} THEN 1 WHEN lower(trim(cell)) IN {NO} THEN 0 END"
_COMMON = "CASE WHEN cell IN ('0', 'False', 'false', 'no') THEN 0 WHEN cell IN ('1', 'True', 'true', 'yes') THEN 1 END"


def read_numbers(table: Table, places: list[int], whole: bool = False) -> NDArray[np.float64]:
    """One array for each column, NaN where a cell is empty. `whole` says that the columns hold counts."""
    cells = f"c{places[0]}" if len(places) == 1 else f"unnest([{', '.join(f'c{place}' for place in places)}])"
    source = f"(SELECT rowid AS row, {cells} AS cell FROM cells)"
    if _has_decimal_comma(table, source, whole):
        source = f"(SELECT {_SWAPPED} AS cell FROM {source})"
    # Infinity stands for anything unreadable, so that NaN can stand for an empty cell.
    number = f"""coalesce(
        {_COMMON}, nullif({_NUMBER}, 'nan'::DOUBLE), {_WORD},
        CASE WHEN cell IS NULL OR lower(trim(cell)) IN {MISSING} THEN 'nan' ELSE 'inf' END::DOUBLE)"""
    values = table.array(f"SELECT {number} FROM {source}").reshape(-1, len(places)).T
    for place, column in zip(places, values, strict=True):
        if (bad := table.kept & (np.abs(column) > MAX_MAGNITUDE)).any():
            row = int(bad.argmax())
            problem = (
                "is not a finite number written like the others. Correct it, or leave the cell empty."
                if np.isinf(column[row])
                else f"is beyond the limit of ±{MAX_MAGNITUDE:.0e}. Use a larger unit."
            )
            raise table.error(row, f"'{table.row(row)[place][:40]}' in '{table.names[place]}' {problem}")
    return values


def _has_decimal_comma(table: Table, source: str, whole: bool) -> bool:
    """The first number that can be read only one way decides for the rest."""
    marked = f"""SELECT row, cell, {_NUMBER} IS NOT NULL AS point,
            {_NUMBER.replace("cell", _SWAPPED)} IS NOT NULL AS comma
        FROM {source} WHERE row > {table.header_row} AND (contains(cell, '.') OR contains(cell, ','))"""
    if not table.query(f"SELECT row FROM ({marked}) LIMIT 1"):
        return False
    if decisive := table.query(f"SELECT comma FROM ({marked}) WHERE point <> comma LIMIT 1"):
        return bool(decisive[0][0])
    # All that is left looks like 1,234 or 1.234.
    for mark in ",.":
        found = table.query(f"SELECT row, trim(cell) FROM ({marked}) WHERE point AND contains(cell, '{mark}') LIMIT 1")
        if not found:
            continue
        row, cell = found[0]
        if whole and (mark == "," or table.delimiter == ";"):
            return mark == "."
        if whole or mark == "," or table.delimiter != ",":
            plain = cell.replace(mark, "")
            raise table.error(row, f"'{cell}' can be read in two ways. Write {plain}, or {cell}0 if it has decimals.")
    return False
