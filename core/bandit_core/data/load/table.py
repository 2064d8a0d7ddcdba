"""A file's cells, held as text in DuckDB. Arrays that come from it have one entry for each row of the file."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
from numpy.typing import NDArray

from bandit_core.common.errors import InputError
from bandit_core.data.cells import folded, tidy
from bandit_core.data.load.delimited import HEAD_LINES, cleaned, load_text
from bandit_core.data.load.header import column_names, find_header

Mask = NDArray[np.bool_]
Codes = NDArray[np.intp]
SAMPLE_CELLS = 8_000
MAX_LABELS = 200_000
FEW_LABELS = 5  # comparing with each is then quicker than looking up


class Workspace(NamedTuple):
    database: duckdb.DuckDBPyConnection
    folder: Path


class Origin(NamedTuple):
    """What the file's format adds to its cells."""

    place_of: Callable[[int], str]  # where the user finds a row, such as "Line 7"
    delimiter: str = ""  # empty where the format has numbers of its own, which need no guess at a decimal mark
    ends_mid_line: bool = False
    header_row: int | None = None


class Labels(NamedTuple):
    """A column as its distinct names, in order of appearance, and each row's place among them."""

    names: list[str]
    codes: Codes

    def where(self, test: Callable[[str], object]) -> Mask:
        return np.array([bool(test(name)) for name in self.names], bool)[self.codes]

    def take(self, rows: Mask | Codes | slice) -> "Labels":
        return Labels(self.names, self.codes[rows])

    def only(self, codes: list[int]) -> "Labels":
        """Just these names, numbered from 0. Whole numbers are put in rising order."""
        if all(re.fullmatch(r"[-+]?\d{1,100}", self.names[code]) for code in codes):
            codes = sorted(codes, key=lambda code: int(self.names[code]))
        places = np.zeros(len(self.names), np.intp)
        places[codes] = np.arange(len(codes))
        return Labels([self.names[code] for code in codes], places[self.codes])

    def present(self) -> "Labels":
        """Just the names that have rows."""
        return self.only(np.flatnonzero(np.bincount(self.codes)).tolist())

    def merged(self, rename: Callable[[str], str]) -> "Labels":
        """Names that then differ only in letter case become one, under the first spelling."""
        places: dict[str, int] = {}
        names: list[str] = []
        new_codes = []
        for name in map(rename, self.names):
            new_codes.append(places.setdefault(folded(name), len(names)))
            if len(places) > len(names):
                names.append(name)
        return Labels(names, np.array(new_codes, np.intp)[self.codes])


class Table:
    """Columns are c0, c1 and so on. A cell is '' when it is empty, and NULL when its row stops short of it."""

    def __init__(self, workspace: Workspace, width: int, origin: Origin) -> None:
        self.workspace = workspace
        self.width = width
        self.origin = origin
        head = [_tidied(row) for row in self.query(f"FROM cells LIMIT {HEAD_LINES}")]
        self.header_row = find_header(head) if origin.header_row is None else origin.header_row
        self.header = head[self.header_row]
        if sum(map(bool, self.header)) < 2:
            raise InputError("Found no header of two or more columns. Separate them with commas or tabs.", "data")
        self.names = column_names(self.header, head[self.header_row + 1 :])
        [(length,)] = self.query("SELECT count(*) FROM cells")
        self.kept = np.ones(length, dtype=bool)
        self.kept[self.header_row] = False
        self.skipped: dict[str, int] = {}

    @classmethod
    def of_rows(cls, workspace: Workspace, rows: Iterable[Iterable[str]], origin: Origin) -> "Table":
        """It takes the place of any table that the workspace held."""
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return cls(workspace, load_text(workspace.database, cleaned(text.getvalue()), ",", workspace.folder), origin)

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return self.workspace.database.execute(sql).fetchall()

    def array(self, sql: str, parameters: list[str] | None = None) -> NDArray[Any]:
        (values,) = self.workspace.database.execute(sql, parameters).fetchnumpy().values()
        return np.asarray(values)

    def where(self, condition: str) -> Mask:
        """The kept rows that meet an SQL condition."""
        mask = np.zeros_like(self.kept)
        mask[self.array(f"SELECT rowid FROM cells WHERE {condition}")] = True
        mask &= self.kept
        return mask

    def skip(self, rows: Mask, reason: str) -> None:
        if number := int(np.count_nonzero(rows & self.kept)):
            self.skipped[reason] = self.skipped.get(reason, 0) + number
            self.kept &= ~rows

    def labels(self, expression: str) -> Labels | None:
        """The names that an SQL expression gives, or None if there are far too many."""
        cell = f"coalesce({expression}, '')"
        # The header comes last, so that an arm called "a" is not spelt like the column "A".
        first_seen = f"min(rowid + (rowid <= {self.header_row})::BIGINT * {len(self.kept)})"
        distinct = f"SELECT {cell} FROM cells GROUP BY 1 ORDER BY {first_seen} LIMIT {MAX_LABELS + 1}"
        spellings = self.array(distinct).tolist()
        if len(spellings) > MAX_LABELS:
            return None
        # Each row gets a small integer, without a Python string being made of it.
        if len(spellings) <= FEW_LABELS:
            cases = " ".join(f"WHEN ? THEN {code}" for code in range(len(spellings)))
            codes = self.array(f"SELECT (CASE {cell} {cases} END)::UTINYINT FROM cells", spellings)
        else:
            self.query(f"CREATE OR REPLACE TYPE spelling AS ENUM ({distinct})")
            codes = self.array(f"SELECT enum_code({cell}::spelling) FROM cells")
        return Labels(spellings, codes).merged(tidy)

    def row(self, index: int) -> list[str]:
        return self.rows(f"rowid = {index}", kept_only=False)[0]

    def rows(self, condition: str = "true", kept_only: bool = True) -> list[list[str]]:
        """Tidy cells, as many in each row as the header has."""
        found = self.query(f"SELECT rowid, * FROM cells WHERE {condition}")
        chosen = (cells for index, *cells in found if self.kept[index] or not kept_only)
        return [[tidy(cell) for cell in cells[: len(self.names)]] for cells in chosen]

    def sample(self) -> list[list[str]]:
        """Kept rows from all over the table, the same ones each time. Chance avoids falling in step with the arms."""
        rows = np.flatnonzero(self.kept)
        size = max(200, SAMPLE_CELLS // max(len(self.names), 8))
        if len(rows) > size:
            rows = np.random.default_rng(0).choice(rows, size, replace=False)
        return self.rows(f"rowid IN (SELECT unnest({rows.tolist()}))")

    def preview(self) -> list[list[str]]:
        first = np.flatnonzero(self.kept)[:5]
        return [self.names, *(self.row(int(index)) for index in first)]

    def error(self, rows: Mask | int, problem: str) -> InputError:
        """An error at a row, or at the first of some."""
        index = rows if isinstance(rows, int) else int(rows.argmax())
        return InputError(f"{self.origin.place_of(index)}: {problem}", "data")


def _tidied(row: tuple[str | None, ...]) -> list[str]:
    return [tidy(cell) for cell in row if cell is not None]


def is_blank(place: int) -> str:
    """An SQL condition. Whatever starts with a visible character sorts after "!", which spares the slower test."""
    return f"(c{place} IS NULL OR (c{place} < '!' AND trim(c{place}, ' ' || chr(9)) = ''))"
