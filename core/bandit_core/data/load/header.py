"""Finding the header among the first rows of a table."""

from statistics import mode

from bandit_core.data.cells import is_reward
from bandit_core.errors import InputError


def find_header(rows: list[list[str]]) -> int:
    """The index of the fullest row of words above the data, or else of a first row that numbers its columns."""
    filled = [sum(map(bool, row)) for row in rows]
    numeric = [index for index, row in enumerate(rows) if filled[index] > 1 and any(map(is_reward, row))]
    if not any(filled):
        raise InputError("The table does not start with a header. Put one first, and close any quote in it.", "data")
    if not numeric:
        return filled.index(max(filled))
    usual = mode(filled[index] for index in reversed(numeric))
    first = next(index for index in numeric if filled[index] >= usual)
    # One name may be lacking, since pandas leaves its index column unnamed.
    worded = [index for index in range(first) if index not in numeric and filled[index] >= max(2, usual - 1)]
    if worded:
        # Between equals, a blank row marks the end of a title.
        return max(worded, key=lambda index: (min(filled[index], len(rows[first])), index and not filled[index - 1]))
    if not _numbers_are_names(rows[first], rows[first + 1 :]):
        raise InputError("The table starts with data. Add a first row that names each column in words.", "data")
    return first


def _numbers_are_names(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row counts its columns off, or stands over 0/1 rewards, as prices under test would."""
    places = [place for place, cell in enumerate(row) if is_reward(cell)]
    numbers = [row[place] for place in places]
    if len(numbers) < 2 or set(numbers) <= {"0", "1"}:
        return False
    counted = any(numbers == [str(start + step) for step in range(len(numbers))] for start in (0, 1))
    beneath = {other[place] for other in below for place in places if place < len(other)}
    return counted or beneath <= {"0", "1", ""}
