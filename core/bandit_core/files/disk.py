"""Reads with limits, and writes that either finish or leave things as they were."""

import csv
import os
import secrets
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bandit_core.common.errors import InputError

Reporter = Callable[[float], object] | None  # is given the share that is done, and may raise to stop the writing
_drafts: set[Path] = set()  # being written, by any thread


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


def check_writable(path: Path, suffixes: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse a bad destination before there is work to lose. `inputs` are files that must not be replaced."""
    known = list(suffixes)
    if path.suffix.lower() not in known:
        raise InputError(f"Cannot tell the format of '{path.name}'. End the name with {' or '.join(known)}.", "out")
    with _draft_of(path) as draft:
        if path.exists() and any(os.path.exists(each) and path.samefile(each) for each in inputs):
            raise InputError(f"{path} is an input of this experiment, and would be lost. Choose another name.", "out")
        draft.touch()


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = Path(os.path.realpath(path)).with_name(f".{secrets.token_hex(6)}.part")
    try:
        _check_replaceable(path)
        _drafts.add(draft)
        try:
            yield draft
        finally:
            _drafts.discard(draft)
            draft.unlink(missing_ok=True)
    except FileNotFoundError:
        raise InputError(f"Cannot write {path}: its folder does not exist. Create it first.", "out") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.", "out") from None


def _check_replaceable(path: Path) -> None:
    """A rename would go ahead regardless."""
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is a folder or a device. Give the name of a file.", "out")
    if not path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only. Choose another name, or make it writable.", "out")


def discard_drafts() -> None:
    """For a process that is about to end without waiting for its threads."""
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to fill, which takes the place of `path` only once it is whole and on the disk."""
    with _draft_of(path) as draft:
        yield draft
        _sync(draft, os.O_RDWR)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(os.path.realpath(path))
        with suppress(OSError):  # Windows cannot open a folder
            _sync(draft.parent, os.O_RDONLY)


def _sync(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_text(path: Path, pieces: Iterable[str], limit: int | None = None, remedy: str = "") -> None:
    """`limit` is the size past which the file could not be opened again."""
    with replacing(path) as draft, draft.open("wb") as file:
        for piece in pieces:
            file.write(piece.encode(errors="replace"))
            if limit and file.tell() > limit:
                raise too_large(path, limit, remedy)


def too_large(path: Path, limit: int, remedy: str) -> InputError:
    return InputError(f"{path.name} would be over the {limit / 1e6:,.0f} MB that can be opened again. {remedy}", "out")


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    # The byte-order mark makes spreadsheets read ε as ε.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


def inert(cell: Any) -> Any:
    """Text that a spreadsheet will not run as a formula. Numbers stay as they are."""
    return f"'{cell}" if type(cell) is str and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
