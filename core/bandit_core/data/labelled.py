"""Reading a labelled table: each label is an arm, and the other columns are the visitor's features."""

import hashlib
from collections import defaultdict
from typing import Any

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_FEATURES
from bandit_core.common.text import count_of, listed
from bandit_core.data.cells import MISSING, is_number, is_total, without_decimals
from bandit_core.data.load.table import Labels, Table
from bandit_core.data.observations import Observations, ObservedArm
from bandit_core.data.options import ReadingOptions
from bandit_core.data.shape.columns import Column, check_named_once, find_place
from bandit_core.data.summarise.numerals import read_numbers
from bandit_core.data.vocabulary import Meaning
from bandit_core.hooks.state import Floats
from bandit_core.worlds.contexts.rows import FeatureColumn, LabelledRows, Rows

MOST_LABELS = 1000
MOST_VALUES = 200  # of a column of text that nobody asked for
MANY_ROWS = 20  # among which values that never repeat are no accident
MOST_NAMED = 4
BLANK_NUMBERS = (*MISSING, "nan", "?")  # as NumPy and the UCI archive write them


def read_labelled(table: Table, columns: list[Column], options: ReadingOptions) -> Observations:
    assert options.label
    label = columns[find_place(table, "label", options.label)]
    chosen = _chosen(columns, label, options.features)
    check_named_once([label, *chosen])
    table.skip(label.labels.where(lambda name: not name), "no label")
    _skip_total(table)
    names, labels = label.labels.merged(without_decimals).take(table.kept).present()
    _check_labels(label, len(names), len(labels))

    notes: list[str] = []
    features, cells = _features(chosen, is_asked_for=bool(options.features), notes=notes)
    counts = np.bincount(labels)
    rows = Rows(tuple(features), np.stack(cells, axis=1), labels.astype(np.int32), counts / len(labels))
    size = sum(feature.width for feature in features)
    notes.insert(0, f"{count_of(len(features), 'column')} gave {count_of(size, 'feature')}.")
    digest = hashlib.sha256(rows.cells.data)
    digest.update(rows.labels.data)
    return Observations(
        arms=tuple(map(ObservedArm, names, counts.tolist(), rows.shares.tolist())),
        shape="labelled",
        columns={"label": label.name},
        rows_used=len(labels),
        skipped=table.skipped,
        notes=tuple(notes),
        labelled=LabelledRows(size, digest.hexdigest()[:16], rows),
    )


def _skip_total(table: Table) -> None:
    """A spreadsheet's closing row of sums is no example."""
    for row in np.flatnonzero(table.kept)[-1:].tolist():
        if is_total(table.row(row)[0]):
            alike = table.where(f"c0 = (SELECT c0 FROM cells WHERE rowid = {row})")
            table.skip(alike & (alike.sum() == 1), "total")


def _chosen(columns: list[Column], label: Column, names: tuple[str, ...]) -> list[Column]:
    if not names:
        return [column for column in columns if column is not label]
    chosen = list(dict.fromkeys(columns[find_place(label.table, "features", name)] for name in names))
    if label in chosen:
        raise InputError(
            f"--features has '{label.name}', which is the label and would give it away. Remove it.", "data"
        )
    return chosen


def _check_labels(label: Column, labels: int, rows: int) -> None:
    if labels < 2:
        problem = "has only one value" if labels else "is empty"
        raise InputError(f"--label: '{label.name}' {problem}, so there is nothing to choose. Name another.", "data")
    if labels > MOST_LABELS or _hardly_repeats(labels, rows):
        problem = f"'{label.name}' has {labels:,} values in {rows:,} rows, and each would be an arm"
        raise InputError(f"--label: {problem}. Name a column of up to {MOST_LABELS:,} classes that repeat.", "data")


def _hardly_repeats(values: int, rows: int) -> bool:
    return rows >= MANY_ROWS and values > rows / 2


def _features(chosen: list[Column], is_asked_for: bool, notes: list[str]) -> tuple[list[FeatureColumn], list[Any]]:
    features = []
    cells = []
    left_out: dict[str, list[Column]] = defaultdict(list)  # by the reason
    with_blanks = []
    for column in chosen:
        if _holds_numbers(column):
            (numbers,) = read_numbers([column], percent=True, blanks=BLANK_NUMBERS)[:, column.table.kept]
            if not is_asked_for and _numbers_the_rows(column, numbers):
                left_out["as an id"].append(column)
                continue
            if np.isnan(numbers).any():
                with_blanks.append(column)
            feature, values = _standardised(column.name, numbers)
        else:
            labels = _text_of(column)
            if not labels or (not is_asked_for and _says_too_little(labels)):
                left_out["as empty" if labels and labels.names == [""] else "for having too many values"].append(column)
                continue
            if _hardly_repeats(len(labels.names), len(labels.codes)):
                notes.append(f"{_names([column])} hardly repeats, so a policy can only learn its rows by heart.")
            feature = FeatureColumn(column.name, tuple(labels.names))
            values = labels.codes.astype(float)
        features.append(feature)
        cells.append(values.astype(np.float32))
        _check_size(features, chosen)
    reasons = [f"Left out {why}: {_names(columns)}." for why, columns in left_out.items()]
    if reasons and (is_asked_for or not features):
        raise InputError(f"{' '.join(reasons)} Choose other columns with --features.", "data")
    notes += reasons
    if with_blanks:
        notes.append(f"Took a blank as the column's mean in {_names(with_blanks)}.")
    return features, cells


def _holds_numbers(column: Column) -> bool:
    """Yes and no are text here. A stray word among numbers is reported at its line."""
    return bool(column.cells) and 2 * sum(map(is_number, column.cells[:200])) > len(column.cells[:200])


def _numbers_the_rows(column: Column, numbers: Floats) -> bool:
    """In a table that is sorted by label, such a column would give the label away."""
    is_named_so = column.meaning in (Meaning.ID, Meaning.USER, Meaning.ASIDE)
    return is_named_so and column.whole and len(numbers) >= MANY_ROWS and len(np.unique(numbers)) == len(numbers)


def _standardised(name: str, numbers: Floats) -> tuple[FeatureColumn, Floats]:
    known = numbers[~np.isnan(numbers)]
    if known.min() == known.max():
        return FeatureColumn(name, mean=float(known[0])), np.zeros_like(numbers)
    mean = float(known.mean())
    sd = float(known.std())
    return FeatureColumn(name, mean=mean, sd=sd), np.nan_to_num((numbers - mean) / sd)


def _text_of(column: Column) -> Labels | None:
    """None if it has too many values to list. All ways to write a blank are one value, but "none" may be an answer."""
    labels = column.table.labels(f"c{column.place}")
    if labels is None:
        return None
    merged = labels.merged(lambda name: "" if name.lower() in MISSING and name.lower() != "none" else name)
    return merged.take(column.table.kept).present()


def _says_too_little(labels: Labels) -> bool:
    values = len(labels.names)
    return labels.names == [""] or values > MOST_VALUES or _hardly_repeats(values, len(labels.codes))


def _check_size(features: list[FeatureColumn], chosen: list[Column]) -> None:
    if max(sum(feature.width for feature in features), len(chosen)) <= MAX_FEATURES:
        return
    widest = max(features, key=lambda feature: feature.width)
    cause = f": '{widest.name}' alone has {widest.width:,} values" if widest.width > MOST_VALUES else ""
    raise InputError(f"The table gives over {MAX_FEATURES:,} features{cause}. Choose fewer with --features.", "data")


def _names(columns: list[Column]) -> str:
    return listed([f"'{column.name[:40]}'" for column in columns], MOST_NAMED)
