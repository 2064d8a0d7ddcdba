"""A file's cells, as text in DuckDB. Nothing here uses the network."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import duckdb
from bs4 import UnicodeDammit

from bandit_core.common.errors import InputError
from bandit_core.data.load.delimited import check_width, cleaned, find_delimiter, first_lines, load_text
from bandit_core.data.load.table import Origin, Table, Workspace
from bandit_core.data.load.workbooks import sheet_rows
from bandit_core.data.options import STANDARD_INPUT

MAX_BYTES = 500 * 10**6
MAX_CELLS = 250 * 10**6  # what a text file of that size could hold. Parquet packs far more into it.
ENCODINGS = ["utf-8", "cp1252", "latin-1"]  # tried in this order, unless there is a byte-order mark
GZIP = b"\x1f\x8b"
PARQUET = b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def open_table(path: Path, sheet: str | None) -> Iterator[Table]:
    content = _read_bytes(path)
    name = "Standard input" if str(path) == STANDARD_INPUT else f"'{path.name}'"
    if sheet and not content.startswith(WORKBOOKS):
        raise InputError(f"{name} is not a workbook, so it has no sheets. Leave --sheet out.", "data")
    with _workspace() as workspace:
        if content.startswith(WORKBOOKS):
            yield Table.of_rows(workspace, sheet_rows(content, name, sheet), Origin(lambda row: f"Row {row + 1}"))
        elif content.startswith(PARQUET):
            yield _load_records(workspace, content, name, "read_parquet(?, hive_partitioning = false)")
        else:
            yield _load_text(workspace, content, name)


@contextmanager
def _workspace() -> Iterator[Workspace]:
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    try:
        with TemporaryDirectory() as folder, duckdb.connect(config={**offline}) as database:
            database.execute("SET temp_directory = ?", [folder])
            database.execute("SET enable_progress_bar = false")
            # This optimiser would work out the slow ways to read a number even where the quick one succeeds.
            database.execute("SET disabled_optimizers = 'common_subexpressions'")
            yield Workspace(database, Path(folder))
    except RuntimeError as error:
        if "interrupted" in str(error):  # how DuckDB passes Ctrl+C on
            raise KeyboardInterrupt from None
        raise
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except OSError as error:
        raise InputError(f"Cannot use the temporary folder: {error.strerror}. Set TMPDIR to another.", "data") from None


def _read_bytes(path: Path) -> bytes:
    too_large = InputError(f"'{path.name}' is over the limit of {MAX_BYTES // 10**6} MB. Give totals per arm.", "data")
    try:
        if str(path) == STANDARD_INPUT:
            content = _drain(sys.stdin)
        elif not path.is_file():
            raise InputError(f"There is no file at '{path}'. Check the path.", "data")
        elif path.stat().st_size > MAX_BYTES:
            raise too_large
        else:
            content = path.read_bytes()
        if content.startswith(GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"'{path.name}' is cut off or damaged. Compress or download it again.", "data") from None
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path and permissions.", "data") from None
    if len(content) > MAX_BYTES:
        raise too_large
    return content


@cache  # the table is read again after each answer to a question
def _drain(stream: TextIO | None) -> bytes:
    if not stream or stream.isatty():
        raise InputError("--data - reads the table from standard input. Pipe one in, or name a file.", "data")
    return stream.buffer.read(MAX_BYTES + 1)


def _load_text(workspace: Workspace, content: bytes, name: str) -> Table:
    text = cleaned(UnicodeDammit(content, user_encodings=ENCODINGS).unicode_markup or "")
    if not content or not text or text.isspace():
        raise InputError(f"{name} is empty. Export the table again.", "data")
    if "\0" in text:
        raise InputError(f"{name} is not a table that can be read. Save it as CSV in UTF-8.", "data")
    if text[:100].lstrip("[ \t\n").startswith("{"):
        query = "read_json(?, hive_partitioning = false, sample_size = -1, map_inference_threshold = -1)"
        return _load_records(workspace, text.encode(errors="replace"), name, query)
    delimiter = find_delimiter(text)

    def line_of(row: int) -> str:
        return f"Line {next(islice(first_lines(text, delimiter), row, None))}"

    width = load_text(workspace.database, text, delimiter, workspace.folder)
    return Table(workspace, width, Origin(line_of, delimiter, ends_mid_line=not text.endswith("\n")))


def _load_records(workspace: Workspace, content: bytes, name: str, source: str) -> Table:
    """From a format whose columns have names and types. The names become a first row, as in a text file."""
    database = workspace.database
    copy = workspace.folder / "records"
    copy.write_bytes(content)
    try:
        # JSON is parsed once into a table. Parquet is only looked at, until its size is known.
        holder = "VIEW" if content.startswith(PARQUET) else "TABLE"
        quoted_path = "'" + str(copy).replace("'", "''") + "'"
        database.execute(f"CREATE {holder} records AS FROM {source.replace('?', quoted_path)}")
        described = database.execute("DESCRIBE records").fetchall()
        names = [name for name, *_ in described]
        check_width(len(names))
        [(records,)] = database.execute("SELECT count(*) FROM records").fetchall()
        if records * len(names) > MAX_CELLS:
            raise InputError(f"{name} is over the limit of {MAX_CELLS:,} cells. Give totals per arm.", "data")
        places = range(len(names))
        database.execute(f"CREATE TABLE cells AS SELECT {', '.join(f'? AS c{place}' for place in places)}", names)
        # A field of mixed types stays JSON, whose text would keep its quotes.
        casts = [" ->> '$'" if kind == "JSON" else "::VARCHAR" for _, kind, *_ in described]
        as_text = ", ".join(f"coalesce(#{place + 1}{casts[place]}, '')" for place in places)
        database.execute(f"INSERT INTO cells SELECT {as_text} FROM records")
        database.execute(f"DROP {holder} records")
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error:
        raise InputError(f"{name} is cut off or damaged, or does not hold records. Export it again.", "data") from None
    finally:
        copy.unlink()
    return Table(workspace, len(names), Origin(lambda row: f"Record {row}" if row else "The header", header_row=0))
