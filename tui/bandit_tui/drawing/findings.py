"""Tables and small pictures of results."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rich.cells import cell_len

from bandit_core.analysis.results import Results
from bandit_core.analysis.stopping_verdicts import cut_off_notice
from bandit_core.analysis.studies import Point, Study, StudyCurve
from bandit_core.analysis.tables import columns_named, columns_of, interval, signed_interval
from bandit_core.common.text import brief, fraction, percent
from bandit_core.measures.catalogue import MEASURES
from bandit_tui.drawing.axes import Scale, tick_row
from bandit_tui.drawing.pictures import bar
from bandit_tui.drawing.rows import Row, Span, fit, fit_label, marker, paragraphs, table


def _name(label: str, slot: int, action: str = "") -> Span:
    return Span(f"{marker(slot)} {label}", slot, action)


@lru_cache(maxsize=1)  # choosing another policy draws the table again
def _figures(results: Results, names: tuple[str, ...] | None) -> tuple[list[str], list[list[str]]]:
    """The headings, and each policy's figures."""
    columns = columns_of(results, names)
    places = range(len(results.labels))
    texts = [[column.figure(results.per_run(column.measure, place)) for column in columns] for place in places]
    return [column.heading for column in columns], texts


def ranking_rows(
    results: Results, width: int, chosen: int | None = None, names: tuple[str, ...] | None = None
) -> list[Row]:
    headings, texts = _figures(results, names)
    colours = results.experiment.colours
    body = []
    for rank, place in enumerate(results.ranking(), 1):
        action = f"watch({place})"
        role = "strong" if place == chosen else ""
        figures = [Span(text, role, action) for text in texts[place]]
        pointer = ""
        if chosen is not None:
            pointer = "▶" if place == chosen else " "
        body.append(
            [Span(f"{pointer}{rank}", role, action), _name(results.labels[place], colours[place], action), *figures]
        )
    return table(["", "Policy", *headings], body, width, left=2)


def spread_rows(results: Results, width: int) -> list[Row]:
    """A box plot of final regret for each policy: the least, the middle half, the median and the worst run."""
    order = results.ranking()
    boxes = [np.quantile(results.per_run("regret", place), [0, 0.25, 0.5, 0.75, 1]) for place in order]
    indent = min(max(map(cell_len, results.labels)) + 3, width * 2 // 5)
    cells = max(1, width - indent)
    scale = Scale.between(0, max(box[-1] for box in boxes))
    rows = [tick_row(scale, cells, indent)[0]]
    for place, box in zip(order, boxes, strict=True):
        least, lower, median, upper, worst = (scale.cell(value, cells) for value in box)
        glyphs = [" "] * least + ["─"] * (worst - least + 1)
        glyphs[least] = "├"
        glyphs[worst] = "┤"
        glyphs[lower : upper + 1] = "▒" * (upper - lower + 1)
        glyphs[median] = "█"
        name = _name(results.labels[place], results.experiment.colours[place])
        rows.append([Span(fit_label(name.text, indent - 1) + " " + "".join(glyphs), name.role, f"watch({place})")])
    return rows


def pulls_rows(results: Results, place: int, arms: Sequence[int], width: int) -> list[Row]:
    scenario = results.experiment.scenario
    shares = results.pulls[place] / results.experiment.steps
    names = scenario.arm_names
    if scenario.draws_means:
        names = ["best", *(f"#{rank}" for rank in range(2, scenario.size + 1))]
    indent = min(max(map(cell_len, names)), width // 3)
    most = shares.max()
    rows = []
    for arm in arms:
        length = bar(shares[arm] / most, max(width - indent - 8, 0)).rstrip()
        label = f"{fit(names[arm], indent)} {percent(shares[arm]):>6} "
        rows.append([Span(label), Span(length, results.experiment.colours[place])])
    return rows


def best_settings_rows(study: Study, width: int, chosen: int) -> list[Row]:
    places = {curve: place for place, curve in enumerate(study.curves)}
    body = [
        [
            Span(f"{'▶' if places[curve] == chosen else ' '}{marker(curve.slot)} {curve.label}", curve.slot),
            Span(fraction(curve.best.value) if curve.key else ""),
            Span(interval(curve.best.estimate, study.measure)),
        ]
        for curve in study.ranked
        if curve.best
    ]
    return table(["", "★ Best", MEASURES[study.measure].heading], body, width)


@lru_cache(maxsize=1)  # scrolling draws the table again
def _settings_figures(study: Study) -> tuple[list[str], list[Row]]:
    header = [study.heading, MEASURES[study.measure].heading]
    has_quantiles = not study.has_best and study.measure == "regret" and study.runs > 1
    quantiles = columns_named(["regret", "median", "p90"], study.experiment)[1:] if has_quantiles else []
    header += ["Vs best"] if study.has_best else [column.heading for column in quantiles]
    spell = fraction if study.has_best else brief
    body = []
    for curve in study.curves:
        for point in curve.points:
            texts = [spell(point.value) if curve.key else "", interval(point.estimate, study.measure)]
            texts += [column.figure(point.per_run) for column in quantiles]
            if study.has_best:
                texts.append(_against_best(study, curve, point) if curve.key else "")
            body.append([Span(text) for text in texts])
    return header, body


def all_settings_rows(study: Study, width: int, chosen: int | None = None) -> list[Row]:
    """Each curve's settings under its name, with how far each is from the curve's best, or else with quantiles."""
    heading, *rest = table(*_settings_figures(study), width)
    rows = [*paragraphs(cut_off_notice(study), width, "notice"), heading]
    settings = iter(rest)
    for place, curve in enumerate(study.curves):
        pointer = [Span("▶", curve.slot)] if place == chosen else []
        rows += [[*pointer, _name(curve.label, curve.slot)], *(next(settings) for _ in curve.points)]
    return rows


def _against_best(study: Study, curve: StudyCurve, point: Point) -> str:
    return "★ best" if point is curve.best else signed_interval(curve.against_best(point), study.measure)
