"""A file's cells, held as text in DuckDB. Arrays that come from it have one entry for each row of the file."""

from collections.abc import Iterable
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from bandit_core.data.cells import is_number, is_total, tidy
from bandit_core.data.header import find_header
from bandit_core.errors import InputError

HEAD_ROWS = 100
SAMPLE_CELLS = 8_000


class Table:
    """Columns are c0, c1 and so on. A cell is '' when it is empty, and NULL when its row stops short of it."""

    def __init__(self, database: duckdb.DuckDBPyConnection, delimiter: str, width: int) -> None:
        self.database, self.delimiter, self._width = database, delimiter, width
        self._all_cells = f"concat({', '.join(f'c{place}' for place in range(width))})"
        head = [[tidy(cell) for cell in row if cell is not None] for row in self.query(f"FROM cells LIMIT {HEAD_ROWS}")]
        self.header_row = find_header(head)
        header = head[self.header_row]
        self.names = [name or f"column {place + 1}" for place, name in enumerate(header)]
        if sum(map(bool, header)) < 2:
            raise InputError("Found no header of two or more columns. Separate them with commas or tabs.", "data")

        self.kept = np.ones(self.query("SELECT count(*) FROM cells")[0][0], dtype=bool)
        self.kept[self.header_row] = False
        self.skipped: dict[str, int] = {}
        self.skip(self.where(" AND ".join(_blank(place) for place in range(width))), "blank")
        self.skip(np.arange(len(self.kept)) < self.header_row, "above the header")
        if not all(map(is_number, filter(None, header))):  # a row of data could match a header of numbers
            self._skip_repeats_of(header)

    def _skip_repeats_of(self, header: list[str]) -> None:
        named = [(place, name) for place, name in enumerate(header) if name][:10]
        # Few rows of data are long enough to pass the first test, which is much the quicker.
        long_enough = " AND ".join(f"strlen(c{place}) >= {len(name)}" for place, name in named)
        same = " AND ".join(
            f"lower(trim(c{place})) = (SELECT lower(trim(c{place})) FROM cells WHERE rowid = {self.header_row})"
            for place, _ in named
        )
        self.skip(self.where(f"{long_enough} AND {same}"), "repeated header")

    def check_rows(self, open_quote: bool, ends_mid_line: bool) -> None:
        short = self.where(f"c{len(self.names) - 1} IS NULL")
        if open_quote:
            # The cells before the quote, if there are any, were loaded as a short row.
            row = len(short) - int(short[-1])
            raise self.error(row, "a quote never closes. Close it, or export a cut-off file again.")
        if not self.kept.any():
            raise InputError("The table has a header but no rows of data. Export it again with its rows.", "data")
        spare = " AND ".join(_blank(place) for place in range(len(self.names), self._width)) or "true"
        if (long := self.where(f"NOT ({spare})")).any():
            remedy = f"Give each row its own line, and put quotes around values that hold {self.delimiter!r}."
            raise self.error(long, f"more cells than the header. {remedy}")
        if ends_mid_line and short[-1] and short.sum() == 1:
            raise self.error(short, "the file stops in mid-row, so it looks cut off. Export it again.")

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return self.database.execute(sql).fetchall()

    def array(self, sql: str) -> NDArray[Any]:
        (values,) = self.database.execute(sql).fetchnumpy().values()
        return np.asarray(values)

    def where(self, condition: str) -> NDArray[np.bool_]:
        """A mask of the kept rows that meet an SQL condition."""
        mask = np.zeros_like(self.kept)
        mask[self.array(f"SELECT rowid FROM cells WHERE {condition}")] = True
        mask &= self.kept
        return mask

    def matching(self, pattern: str, places: Iterable[int]) -> NDArray[np.bool_]:
        """A mask of the kept rows where a cell of these columns matches a pattern."""
        return self.where(" OR ".join(f"regexp_full_match(c{place}, '{pattern}')" for place in places) or "false")

    def skip(self, rows: NDArray[np.bool_], reason: str) -> None:
        if number := int((rows & self.kept).sum()):
            self.skipped[reason] = self.skipped.get(reason, 0) + number
            self.kept &= ~rows

    def row(self, index: int) -> list[str]:
        return [tidy(cell) for cell in self.query(f"FROM cells WHERE rowid = {index}")[0]]

    def sample(self) -> list[list[str]]:
        """Rows from all over the table, the same ones each time. Hashing avoids falling in step with the arms."""
        step = max(1, int(self.kept.sum()) // max(200, SAMPLE_CELLS // len(self.names)))
        found = self.query(f"SELECT rowid, * FROM cells WHERE hash(rowid) % {step} = 0")
        rows = ([tidy(cell) for cell in cells[: len(self.names)]] for index, *cells in found if self.kept[index])
        return [row for row in rows if not any(map(is_total, row))]

    def error(self, rows: NDArray[np.bool_] | int, problem: str) -> InputError:
        """An error at the first of some rows, with its line as an editor numbers it."""
        index = rows if isinstance(rows, int) else int(rows.argmax())
        breaks = f"sum(strlen({self._all_cells}) - strlen(replace({self._all_cells}, chr(10), '')))"
        inside_quotes = self.query(f"SELECT {breaks} FROM cells WHERE rowid < {index}")[0][0] or 0
        return InputError(f"Line {index + inside_quotes + 1}: {problem}", "data")


def _blank(place: int) -> str:
    # Whatever starts with a visible character sorts after "!", which spares most cells the slower test.
    return f"(c{place} IS NULL OR (c{place} < '!' AND trim(c{place}, ' ' || chr(9)) = ''))"
