"""Tables with the best figures marked, for LaTeX, Markdown and HTML to lay out."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from bandit_core.analysis.gains import paired_lead
from bandit_core.analysis.results import Results
from bandit_core.analysis.stopping_verdicts import enough_stopped
from bandit_core.analysis.studies import Point, Study, StudyCurve
from bandit_core.analysis.tables import Column, columns_named, columns_of
from bandit_core.common.text import fraction
from bandit_core.hooks.state import Floats
from bandit_core.measures.catalogue import MEASURES

Mark = Literal["", "best", "close"]
Source = Callable[[str], Floats]  # of a row: the value of a measure in each run


class Cell(NamedTuple):
    text: str
    mark: Mark = ""


class Table(NamedTuple):
    headings: list[str]
    groups: list[list[list[Cell]]]  # of rows that are compared with each other
    left: int  # the first columns, which name a row

    @property
    def rows(self) -> list[list[Cell]]:
        return [row for group in self.groups for row in group]

    @property
    def key(self) -> str:
        """What the marks mean. Empty if there are none."""
        marks = {cell.mark for row in self.rows for cell in row}
        if "best" not in marks:
            return ""
        return "Bold: best." + (" † Too close to call." if "close" in marks else "")


def table_of(found: Results | Study, columns: Sequence[str] | None = None) -> Table:
    return _study_table(found, columns) if isinstance(found, Study) else _results_table(found, columns)


def _results_table(results: Results, names: Sequence[str] | None) -> Table:
    places = results.ranking()
    columns = columns_of(results, names)
    sign = results.experiment.scenario.sign
    sources = [partial(results.per_run, policy=place) for place in places]
    cells = [_cells(column, sources, sign) for column in columns]
    rows = [[Cell(results.labels[place]), *row] for place, *row in zip(places, *cells, strict=True)]
    return Table(["Policy", *(column.heading for column in columns)], [rows], left=1)


def _study_table(study: Study, names: Sequence[str] | None) -> Table:
    """Along a policy's parameter its values are compared, and along any other key the policies are."""
    quantiles = ["median", "p90"] if study.measure == "regret" else []
    columns = columns_named(names or [study.measure, *quantiles], study.experiment)
    keys = list(study.curves[0].points[0].settings)
    pairs = [(curve, point) for curve in study.curves for point in curve.points]
    if study.has_best:
        headings = ["Policy", study.heading]
        groups = [[(curve, point) for point in curve.points] for curve in study.curves]
    else:
        headings = [*keys, "Policy"]
        pairs.sort(key=_setting)
        groups = [list(group) for _, group in groupby(pairs, key=_setting)]
    sign = study.experiment.scenario.sign
    tables = []
    for group in groups:
        sources = [partial(study.per_run, point=point) for _, point in group]
        cells = [_cells(column, sources, sign) for column in columns]
        titles = [_titles(study, curve, point, is_first=not order) for order, (curve, point) in enumerate(group)]
        tables.append([[*map(Cell, title), *row] for title, *row in zip(titles, *cells, strict=True)])
    return Table([*headings, *(column.heading for column in columns)], tables, left=len(headings))


def _setting(pair: tuple[StudyCurve, Point]) -> list[float]:
    return list(pair[1].settings.values())


def _titles(study: Study, curve: StudyCurve, point: Point, is_first: bool) -> list[str]:
    """What the rows of a group share stands only in the first."""
    if study.has_best:
        return [curve.label if is_first else "", fraction(point.value) if curve.key else ""]
    values = [f"{value:,.7g}" if is_first else "" for value in point.settings.values()]
    return [*values, study.results[0].labels[point.place]]


def _cells(column: Column, sources: Sequence[Source], sign: float) -> list[Cell]:
    per_run = [source(column.measure) for source in sources]
    merits = [MEASURES[column.measure].merits(values, sign) for values in per_run]
    best = int(np.argmax([each.mean() for each in merits]))
    has_a_test = column.share is None and min(map(len, per_run)) > 1
    is_cut_off = column.measure == "stop_step" and not enough_stopped(sources[best]("stopped"))
    marks = [_mark(merits[best], each, len(merits)) if has_a_test and not is_cut_off else "" for each in merits]
    is_a_draw = set(marks) == {"best"}
    return [Cell(column.figure(values), "" if is_a_draw else mark) for values, mark in zip(per_run, marks, strict=True)]


def _mark(best: Floats, merits: Floats, rivals: int) -> Mark:
    gap, margin = paired_lead(best, merits, rivals)
    if gap == margin == 0:
        return "best"
    return "close" if gap <= margin else ""
