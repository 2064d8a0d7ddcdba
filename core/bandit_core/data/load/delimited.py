"""Loading delimited text, such as CSV, into DuckDB."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import duckdb

from bandit_core.common.errors import InputError
from bandit_core.data.cells import is_reward

DELIMITERS = ",;\t|"
HEAD_LINES = 100
MAX_COLUMNS = 1_000
MAX_ROW_BYTES = 2 * 10**6
END_MARK = "\x03"

csv.field_size_limit(2**31 - 1)  # a cell that is too long gets our own message


def cleaned(text: str) -> str:
    """Without the marks that pasting files together leaves."""
    for old, new in [("\r\n", "\n"), ("\r", "\n"), ("\ufeff", ""), ("\xa0", " "), ("\u202f", " ")]:
        if old[0] in text:
            text = text.replace(old, new)
    # A file that lacks a final line end leaves the next one's header stuck to its last number.
    header = text[: text.find("\n") + 1]
    if header[:1].isalpha() and text.find(header, 1) > 0:
        text = re.sub(rf"(?<=\d){re.escape(header)}", "\n", text)
    return text


def find_delimiter(text: str) -> str:
    """The delimiter that splits the most of the first rows alike, header included."""
    fits = {delimiter: _fit(_first_rows(text, delimiter)) for delimiter in DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    agreeing = fits[best][0]
    if not agreeing:
        raise InputError("Found no table of two or more columns. Separate them with commas or tabs.", "data")
    if fits[","][0] == agreeing > 1 and agreeing in (fits[";"][0], fits["\t"][0]) and _commas_part_digits(text):
        raise InputError("The columns can be split in two ways. Take the commas out of the header's names.", "data")
    return best


def _fit(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows have the commonest width, and to break a tie, how many cells are plain numbers."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    numbers = sum(is_reward(cell.strip()) for row in rows[:10] if len(row) > 1 for cell in row)
    return max(widths.values(), default=0), numbers


def _commas_part_digits(text: str) -> bool:
    return bool(re.search(r"\d,\d", text[:10_000]))


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    head = text[: MAX_ROW_BYTES // 10]
    return list(islice(csv.reader(io.StringIO(head), delimiter=delimiter), HEAD_LINES))


def load_text(database: duckdb.DuckDBPyConnection, text: str, delimiter: str, folder: Path) -> int:
    """Fill the table `cells` with one row for each record, and return its width."""
    width = max(map(len, _first_rows(text, delimiter)), default=1)
    check_width(width)
    width += 1  # a spare column catches longer rows
    # DuckDB would drop empty lines, which set a title apart from the header.
    if text.startswith("\n") or "\n\n" in text:
        text = re.sub("(?m)^\n", " \n", text)
    # It gets a copy, and never the user's path, which it could take for a pattern or a URL.
    copy = folder / "table.csv"
    with copy.open("wb") as file:
        file.write(text.encode(errors="replace"))
        # An unclosed quote stops DuckDB silently, and then this mark does not arrive.
        file.write(f"{END_MARK}\n".encode() if text.endswith("\n") else f"\n{END_MARK}\n".encode())
    columns = {f"c{place}": "VARCHAR" for place in range(width)}
    has_quotes = '"' in text
    # It cannot pad rows in parallel when quotes may hold line breaks. No cell equals the null string.
    # Each core takes a buffer, and the default one would hold a million rows.
    options = f"""auto_detect = false, header = false, hive_partitioning = false, quote = '"', escape = '"',
        columns = {columns}, null_padding = true, nullstr = chr(13), max_line_size = {MAX_ROW_BYTES},
        buffer_size = {2 * MAX_ROW_BYTES}, parallel = {not has_quotes}"""
    last_row = "rowid = (SELECT max(rowid) FROM cells)"
    try:
        database.execute(
            f"CREATE OR REPLACE TABLE cells AS FROM read_csv(?, sep = ?, {options})", [str(copy), delimiter]
        )
        [(reached_end,)] = database.execute(f"DELETE FROM cells WHERE {last_row} AND c0 = ?", [END_MARK]).fetchall()
    except (duckdb.InvalidInputException, duckdb.NotImplementedException):
        reached_end = False
    finally:
        copy.unlink()
    if not reached_end:
        raise InputError(_find_fault(text, delimiter, width), "data")
    return width


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"The table is over the limit of {MAX_COLUMNS:,} columns. Give a row per arm.", "data")


def _find_fault(text: str, delimiter: str, width: int) -> str:
    """DuckDB's own message counts records instead of lines, and blames a quote for most things."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    line = 1
    try:
        for row in reader:
            if len(row) > width:
                return f"Line {line}: {too_many_cells(delimiter)}"
            if len(delimiter.join(row).encode(errors="replace")) >= MAX_ROW_BYTES - 2 * width:
                return f"Line {line}: the row is over the limit of {MAX_ROW_BYTES // 10**6} MB. Delete its long cells."
            line = reader.line_num + 1
    except csv.Error as error:
        if "end of data" in str(error):
            return f"Line {line}: a quote never closes. Close it, or export a cut-off file again."
        return f'Line {line}: a stray quote. Remove it, or write it twice ("") inside a quoted cell.'
    return "The table has a stray quote. Remove it, or export the table again."


def too_many_cells(delimiter: str) -> str:
    return f"more cells than the header. Give each row its own line, and quote values that hold {delimiter!r}."


def first_lines(text: str, delimiter: str) -> Iterator[int]:
    """The line on which each record starts, as an editor numbers it."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    yield 1
    for _ in reader:
        yield reader.line_num + 1
