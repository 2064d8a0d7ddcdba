"""What the reader asks when a table can be read in more than one way."""

import json
import shlex
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bandit_core.common.errors import InputError

MOST_CHARACTERS = 220  # of answers in a message. The app offers them all.


class Answer(NamedTuple):
    options: dict[str, Any]  # to add to those already given
    meaning: str = ""

    def as_flags(self) -> str:
        return " ".join(_flag(key, value) for key, value in self.options.items())

    def as_keys(self) -> str:
        return ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in self.options.items())


class Question(InputError):
    """The likeliest answer comes first. `sequel` says what will be asked next, where that is already known."""

    def __init__(self, doubt: str, answers: Sequence[Answer], sequel: str = "") -> None:
        self.doubt = doubt
        self.answers = answers
        self.preview: list[list[str]] = []  # the header and the first rows
        super().__init__(f"{self.worded(Answer.as_flags)} {sequel}".strip(), "data")

    def worded(self, spell: Callable[[Answer], str]) -> str:
        listed: list[str] = []
        for answer in self.answers:
            if len(listed) > 1 and len(" or ".join(listed)) > MOST_CHARACTERS:
                listed.append(f"one of {len(self.answers) - len(listed)} more")
                break
            listed.append(f"{spell(answer)} ({answer.meaning})" if answer.meaning else spell(answer))
        return f"{self.doubt} Give {' or '.join(listed)}."


def _flag(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"--{key}" if value else f"--no-{key}"
    values = value if isinstance(value, list) else [value]
    return " ".join(f"--{key} {shlex.quote(each)}" for each in values)
