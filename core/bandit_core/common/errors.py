"""The errors that users are meant to read."""

import difflib
from collections.abc import Collection, Iterable
from typing import Any

MOST_LISTED = 15


class BanditError(Exception):
    """A failure with a short message that names the cause and the remedy."""


class InputError(BanditError, ValueError):
    """Bad input. `field` is the key at fault, where there is one, so that a form can flag it."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class PolicyError(BanditError):
    """A mistake in a policy's code."""


class Cancelled(BanditError):
    """The work was cancelled. `results` holds the runs that were in, if any were."""

    def __init__(self, results: Any = None) -> None:
        super().__init__("Cancelled.")
        self.results = results


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them."""
    choices = list(known)
    if nearest := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean '{nearest[0]}'?"
    choices.sort(key=lambda choice: word.lower() not in choice)
    return f"Choose from: {', '.join(choices[:MOST_LISTED])}{', …' if len(choices) > MOST_LISTED else '.'}"


def check_known(kind: str, word: object, known: Collection[str]) -> None:
    if not isinstance(word, str) or word not in known:
        raise InputError(f"Unknown {kind} {repr(word)[:60]}. {suggestion(str(word), known)}", kind)
