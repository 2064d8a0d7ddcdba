"""Finding the header among the first rows of a table."""

from statistics import mode

from bandit_core.common.errors import InputError
from bandit_core.data.cells import is_reward, may_be_summary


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
    is_crosstab = heads_outcomes(rows[first]) and any(map(_has_counts, rows[first + 1 :]))
    if not is_crosstab and not _numbers_are_names(rows[first], rows[first + 1 :]):
        raise InputError("The table starts with data. Add a first row that names each column in words.", "data")
    return first


def heads_outcomes(row: list[str]) -> bool:
    """Such as "variant,0,1", over the counts of each arm's failures and successes."""
    outcomes = sorted(cell.lower() for cell in row[1:] if cell and not may_be_summary(cell))
    return not is_reward(row[0]) and outcomes in (["0", "1"], ["false", "true"], ["no", "yes"])


def _has_counts(row: list[str]) -> bool:
    return len(row) > 2 and not is_reward(row[0]) and any(cell.isdecimal() and len(cell) > 1 for cell in row[1:])


def column_names(header: list[str], below: list[list[str]]) -> list[str]:
    names = [name or f"column {place + 1}" for place, name in enumerate(header)]
    if heads_outcomes(header) and any(map(_has_counts, below)):
        meanings = dict.fromkeys(["0", "false", "no"], "failures") | dict.fromkeys(["1", "true", "yes"], "successes")
        names = [meanings.get(name.lower(), name) for name in names]
    return names


def _numbers_are_names(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row counts its columns off, or stands over 0/1 rewards, as prices under test would."""
    places = [place for place, cell in enumerate(row) if is_reward(cell)]
    numbers = [row[place] for place in places]
    if len(numbers) < 2 or set(numbers) <= {"0", "1"}:
        return False
    counted = any(numbers == [str(start + step) for step in range(len(numbers))] for start in (0, 1))
    beneath = {other[place] for other in below for place in places if place < len(other)}
    return counted or beneath <= {"0", "1", ""}
