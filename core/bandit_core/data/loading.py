"""Loading a file's cells: charset-normalizer finds the encoding, CleverCSV the delimiter, and DuckDB reads."""

import csv
import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import charset_normalizer
import clevercsv
import duckdb

from bandit_core.data.table import HEAD_ROWS, Table
from bandit_core.errors import InputError

MAX_MEGABYTES = 500
MAX_COLUMNS = 1_000
HEAD_CHARACTERS = 100_000
# Left to choose among every code page, charset-normalizer misreads short Western files.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
END_MARK = "\x03"


@contextmanager
def open_table(path: Path) -> Iterator[Table]:
    text = _read_text(path)
    delimiter, width = _find_layout(text)
    with (
        TemporaryDirectory() as folder,
        duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}) as database,
    ):
        database.execute("SET temp_directory = ?", [folder])
        database.execute("SET enable_progress_bar = false")
        # This optimiser would work out the slow ways to read a number even where the quick one succeeds.
        database.execute("SET disabled_optimizers = 'common_subexpressions'")
        # DuckDB gets a UTF-8 copy, and never the user's path, which it could take for a pattern or a URL.
        closed = _load(database, text, Path(folder) / "table.csv", delimiter, width)
        table = Table(database, delimiter, width)
        table.check_rows(open_quote=not closed, ends_mid_line=not text.endswith("\n"))
        yield table


def _read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(f"There is no file at '{path}'. Check the path.", "data")
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise InputError(f"'{path.name}' is over the limit of {MAX_MEGABYTES} MB. Give totals per arm.", "data")
        matches = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=math.inf)
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path and permissions.", "data") from None
    # Its ranking is made for prose, and can put Windows-1252 ahead for a short table that is valid UTF-8.
    match = min(matches, key=lambda found: "utf_8" not in found.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"'{path.name}' is not a text table. Save it as CSV in UTF-8.", "data")
    # Files that were pasted together mix line ends, and carry byte-order marks midway.
    for old, new in [("\r\n", "\n"), ("\r", "\n"), ("\ufeff", ""), ("\xa0", " "), ("\u202f", " ")]:
        if old[0] in text:
            text = text.replace(old, new)
    if not text or text.isspace():
        raise InputError(f"'{path.name}' is empty. Export the table again.", "data")
    # Joining files that lack a final line end leaves the second header stuck to the first file's last number.
    header = re.escape(text[: text.find("\n") + 1])
    return re.sub(rf"{header}(?<=\d{header})", "\n", text) if text[0].isalpha() and header else text


def _find_layout(text: str) -> tuple[str, int]:
    """The delimiter, and the width of the first rows plus a spare column that catches longer ones."""
    head = "\n".join(text[:HEAD_CHARACTERS].split("\n")[:HEAD_ROWS])
    # CleverCSV takes quadratic time over a long word, and the start of one tells it as much.
    head = re.sub(r'([^,;\t|"\n]{50})[^,;\t|"\n]+', r"\1", head)
    # DuckDB's own sniffer takes decimal commas for delimiters once it may pad short rows.
    dialect = clevercsv.Detector().detect(head, delimiters=",;\t|")
    if dialect is None or not dialect.delimiter:
        raise InputError("Found no table of two or more columns. Separate them with commas or tabs.", "data")
    rows = [row for row in csv.reader(io.StringIO(head), delimiter=dialect.delimiter) if len(row) > 1]
    if dialect.delimiter == "," and rows and all(re.search(r"[^,][;\t][^,]", ",".join(row)) for row in rows):
        raise InputError("The columns can be split in two ways. Take the commas out of the header's names.", "data")
    width = max(map(len, rows), default=1)
    if width > MAX_COLUMNS:
        raise InputError(f"The table is over the limit of {MAX_COLUMNS:,} columns. Give a row per arm.", "data")
    return dialect.delimiter, width + 1


def _load(database: duckdb.DuckDBPyConnection, text: str, copy: Path, delimiter: str, width: int) -> bool:
    """Fill the table `cells`, and say whether that reached the end: an unclosed quote stops DuckDB silently."""
    # DuckDB would drop empty lines, and line numbers depend on them.
    lines = re.sub("\n(?=\n)", "\n ", f"\n{text}")[1:].removesuffix("\n")
    copy.write_bytes(f"{lines}\n{END_MARK}\n".encode())
    columns = {f"c{place}": "VARCHAR" for place in range(width)}
    quoted = '"' in text
    # It cannot pad rows in parallel when quotes may hold line breaks. No cell equals the null string.
    options = f"""auto_detect = false, header = false, quote = '"', escape = '"', columns = {columns},
        null_padding = true, nullstr = chr(13), parallel = {not quoted}"""
    try:
        database.execute(f"CREATE TABLE cells AS FROM read_csv(?, sep = ?, {options})", [str(copy), delimiter])
    except duckdb.Error as error:
        line = re.search(r"Line: (\d+)", str(error))
        place = f"Line {line[1]}" if line else "The table"
        problem = "has a stray quote or too many cells. Correct it, or export a cut-off file again."
        raise InputError(f"{place} {problem}", "data") from None
    last = "rowid = (SELECT max(rowid) FROM cells)"
    return bool(database.execute(f"DELETE FROM cells WHERE {last} AND c0 = ?", [END_MARK]).fetchall()[0][0])
