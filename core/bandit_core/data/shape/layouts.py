"""Tables whose header names the arms.

Totals are turned so that each arm has its own rows. Plain rewards stay as they are, one column for each arm.
"""

import re
from collections import Counter

from bandit_core.data.cells import NO, YES, folded, is_reward, is_total, may_be_summary
from bandit_core.data.load.table import Origin, Table
from bandit_core.data.shape.columns import Column, check_named_once
from bandit_core.data.vocabulary import ARMS, SPREADS, Meaning, meaning_of, names_control, sounds_like_arm, words_of

MOST_TURNED_CELLS = 10**6
TRIALS = {Meaning.COUNT, Meaning.FAILURE}
RESULTS = {Meaning.SUCCESS, Meaning.RATE, Meaning.MEAN, Meaning.MONEY}
MEASURES = TRIALS | RESULTS | set(SPREADS)
BOOKKEEPING = (Meaning.DATE, Meaning.USER, Meaning.ID, Meaning.ASIDE)

Figure = tuple[tuple[str, ...], str, str, str]  # the row's other cells, the arm, the measure and the value


def turned(table: Table, columns: list[Column]) -> Table | None:
    """The table with a column of arms, if its header holds the arms and its figures are totals."""
    if int(table.kept.sum()) * len(columns) > MOST_TURNED_CELLS:
        return None
    numbers = [column for column in columns if _holds_figures(column)]
    others = [column for column in columns if column.cells and not column.numeric]
    others += [column for column in columns if column.numeric and column.meaning is Meaning.DATE]
    if len(numbers) < 2:
        return None
    figures: list[Figure]
    if _is_crosstab(columns[0], arms := [column for column in numbers if column is not columns[0]]):
        figures = [
            ((), column.name, "successes" if folded(row[0])[0] in "1ty" else "failures", row[column.place])
            for row in table.rows()
            for column in arms
            if is_reward(row[0]) or row[0].lower() in YES + NO
        ]
        return _rebuilt(table, [], figures)
    if pairs := _arm_and_measure(numbers):
        rows = table.rows()
        figures = [
            (tuple(row[key.place] for key in others), arm, measure, row[column.place])
            for row in rows
            for column, (arm, measure) in pairs.items()
        ]
        return _rebuilt(table, others, figures)
    if any(meaning_of(column.name) in TRIALS | RESULTS and not sounds_like_arm(column.name) for column in numbers):
        return None
    if measures := next((column for column in others if _names_measures(column, numbers)), None):
        check_named_once(numbers)
        others.remove(measures)
        figures = [
            (tuple(row[key.place] for key in others), column.name, row[measures.place], row[column.place])
            for row in table.rows()
            for column in numbers
        ]
        return _rebuilt(table, others, figures)
    return None


def _holds_figures(column: Column) -> bool:
    unnamed = not column.table.header[column.place]
    is_margin = is_total(column.name) or column.words == ["all"]
    return column.numeric and not unnamed and column.meaning not in BOOKKEEPING and not is_margin


def _is_crosstab(first: Column, arms: list[Column]) -> bool:
    """A row for "no" and a row for "yes", with a count under each arm."""
    outcomes = [cell.lower() for cell in first.cells if not may_be_summary(cell)]
    if len(outcomes) != 2 or not {"0", *NO} & set(outcomes) or not {"1", *YES} & set(outcomes) or len(arms) < 2:
        return False
    are_counts = all(column.whole and not column.binary for column in arms)
    is_outcome = meaning_of(first.name) in (Meaning.SUCCESS, Meaning.EVENT) or _named_as_arms(arms)
    return are_counts and is_outcome and not any(meaning_of(column.name) in TRIALS | RESULTS for column in arms)


def _names_measures(column: Column, arms: list[Column]) -> bool:
    """Such as "Visitors" and "Conversions", down the side of a table."""
    if len(column.distinct) > 50 or column.meaning is Meaning.DATE:
        return False
    labels = column.labels
    names = [labels.names[code] for code in set(labels.codes[column.table.kept].tolist())]
    meanings = set(map(meaning_of, names))
    # "Total" and "Average" may also close a list of single rewards.
    is_more_than_a_summary = any(meaning_of(name) in MEASURES and not may_be_summary(name) for name in names)
    if meanings & TRIALS and meanings & RESULTS and is_more_than_a_summary:
        return True
    heads_measures = column.words in (["metric"], ["measure"]) or not column.table.header[column.place]
    return heads_measures and not column.repeats and len(column.cells) <= 6 and _named_as_arms(arms)


def _arm_and_measure(numbers: list[Column]) -> dict[Column, tuple[str, str]]:
    """For names such as "control_visitors", if every arm has both trials and results."""
    pairs = {column: pair for column in numbers if (pair := _split_name(column.name))}
    meanings: dict[str, set[Meaning]] = {}
    for arm, measure in pairs.values():
        meanings.setdefault(arm.casefold(), set()).add(meaning_of(measure))
    complete = all(found & TRIALS and found & RESULTS for found in meanings.values())
    return pairs if len(pairs) == len(numbers) and len(meanings) > 1 and complete else {}


def _split_name(name: str) -> tuple[str, str] | None:
    parts = re.findall(r"[^\W_]+|%", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    measure = [part for part in parts if part == "%" or meaning_of(part) in MEASURES]
    arm = [part for part in parts if part not in measure]
    return (" ".join(arm), " ".join(measure).lower()) if arm and measure else None


def _rebuilt(table: Table, keys: list[Column], figures: list[Figure]) -> Table:
    records: dict[tuple[int, tuple[str, ...], str], dict[str, str]] = {}
    times_seen = Counter[tuple[tuple[str, ...], str, str]]()
    for key, arm, measure, value in figures:
        times_seen[key, arm, measure] += 1  # a repeat starts a new row, rather than replace a figure
        records.setdefault((times_seen[key, arm, measure], key, arm), {})[measure] = value
    measures = list(dict.fromkeys(measure for _, _, measure, _ in figures))
    header = ["arm", *(column.name for column in keys), *measures]
    rows = [[arm, *key, *(values.get(name, "") for name in measures)] for (_, key, arm), values in records.items()]

    def place_of(row: int) -> str:
        return f"Column '{rows[row - 1][0]}'" if row else "The first column"

    rebuilt = Table.of_rows(table.workspace, [header, *rows], Origin(place_of, table.origin.delimiter, header_row=0))
    rebuilt.skipped = table.skipped
    return rebuilt


def arm_columns(columns: list[Column]) -> list[Column]:
    """The arms, if the table has one column of rewards for each and nothing else of note. Otherwise nothing."""
    useful = [column for column in columns if meaning_of(column.name) not in BOOKKEEPING]
    useful = [column for column in useful if column.meaning is not Meaning.DATE and not is_total(column.name)]
    arms = [column for column in useful if column.numeric or not column.cells]
    if len(arms) > 2 and arms[0].numbers_rows and not arms[1].numbers_rows and not _named_alike(arms):
        useful.remove(arms.pop(0))
    words = [column for column in useful if column not in arms]
    if len(arms) < 2 or any(column.meaning in (Meaning.ARM, Meaning.OFFER) or _names_rows(column) for column in words):
        return []
    meanings = {meaning_of(column.name) for column in arms}
    if meanings & TRIALS and meanings & RESULTS:
        return []
    if _named_as_arms(arms):
        return arms
    return arms if meanings == {Meaning.UNKNOWN} and _hold_the_same_kind(arms) else []


def _names_rows(column: Column) -> bool:
    return len({cell for cell in column.distinct if not may_be_summary(cell)}) > 1


def _named_as_arms(columns: list[Column]) -> bool:
    """Beside "control", a column named "treatment" holds rewards. A column named just "arm" never does."""
    if any(names_control(column.name) for column in columns):
        return not any(meaning_of(column.name) in MEASURES and not sounds_like_arm(column.name) for column in columns)
    return _named_alike(columns) and not any(set(column.words) <= ARMS for column in columns)


def _named_alike(columns: list[Column]) -> bool:
    """Such as "Ad 1" and "Ad 2", "red button" and "blue button", or "A" and "B"."""
    if all(len(column.name) == 1 for column in columns) and any(column.words == ["a"] for column in columns):
        return True
    shared = set.intersection(*(set(words_of(column.name)) for column in columns))
    return bool(shared - {"is", "has", "id", "of"})


def _hold_the_same_kind(columns: list[Column]) -> bool:
    """Otherwise this is more likely a log whose arms are numbered."""
    filled = [column for column in columns if column.cells]
    if any(_sounds_like_a_flag(column) for column in filled):
        return False
    if any(column.binary for column in filled):
        return all(column.binary for column in filled)
    most_values = max((len(column.distinct) for column in filled), default=0)
    return not any(column.coded and 2 * len(column.distinct) <= most_values for column in filled)


def _sounds_like_a_flag(column: Column) -> bool:
    """Such as "is_new" or "subscribed"."""
    return column.binary and (column.words[0] in ("is", "has") or bool(re.fullmatch(r"\w{4,}ed", column.words[-1])))
