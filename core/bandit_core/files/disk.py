"""Reads with limits, and writes that either finish or leave things as they were."""

import csv
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bandit_core.errors import InputError


def read_text(path: Path, limit: int) -> str:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path.name} is larger than the limit of {limit / 1e6:,.0f} MB.")
        with path.open(encoding="utf-8-sig") as file:
            return file.read(limit)
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text. If it is an experiment, save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def check_writable(path: Path, suffixes: Iterable[str]) -> None:
    """Refuse a bad destination before there is work to lose."""
    known = list(suffixes)
    if path.suffix.lower() not in known:
        raise InputError(f"Cannot tell the format of '{path.name}'. End the name with {' or '.join(known)}.", "out")
    with _draft_of(path) as draft:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.", "out")
        draft.touch()


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = Path(os.path.realpath(path)).with_name(f".{secrets.token_hex(6)}.part")
    try:
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)
    except FileNotFoundError:
        raise InputError(f"Cannot write {path}: its folder does not exist. Create it first.", "out") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.", "out") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to fill, which takes the place of `path` only once it is whole."""
    with _draft_of(path) as draft:
        yield draft
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(os.path.realpath(path))


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    # The byte-order mark makes spreadsheets read ε as ε.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
