"""Pictures of a context: what has been learnt of each segment, a map of two features, and the visitor."""

from collections.abc import Sequence
from math import isnan

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from bandit_core.analysis.context_verdicts import spell_reward, worth_of_context
from bandit_core.analysis.results import Results
from bandit_core.experiment.scenario import Scenario
from bandit_core.running.surveys import MAP_REACH, ChoiceMap, SegmentGrid
from bandit_core.worlds.contexts.base import Visitor
from bandit_tui.drawing.arms import fixed
from bandit_tui.drawing.axes import Scale
from bandit_tui.drawing.pictures import bar
from bandit_tui.drawing.rows import Row, Span, fit, fit_label, flowed, joined, marker, width_of

NARROWEST_CELL = 8
WIDEST_CELL = 24
CELL_WITH_TRUTH = 17
TEXTURES = "█░▓▒●▲◆■+"  # of arms on a map, which differ without colour too
MAP_GAP = 2
FEATURE_BAR = 3  # cells to either side


class GridView:
    """A row for each segment and a column for each arm: its estimate, and its share of the segment's pulls."""

    def __init__(self, scenario: Scenario, grid: SegmentGrid, visitor: Visitor, truth: bool, width: int) -> None:
        assert scenario.segments
        self._grid = grid
        self._truth = truth
        self._arm_names = scenario.arm_names
        self._latest = grid.segments.index(visitor.number)
        self._names = [scenario.segments.title(segment) for segment in grid.segments]
        self._name_width = min(max(map(cell_len, self._names)), max(width // 4, 6))
        room = width - self._name_width - 1
        self._count_width = max(len(f"{grid.pulls.sum(axis=0).max():.0f}"), 4) + 1
        if room - self._count_width < scenario.size * (NARROWEST_CELL + 1):
            self._count_width = 0
        room -= self._count_width
        self.arms = min(scenario.size, max(room // NARROWEST_CELL, 1))
        self._cell = min(max(room // self.arms, NARROWEST_CELL), WIDEST_CELL)
        self._size = max(float(np.abs(grid.truth).max()), 1e-4)
        self._merits = scenario.sign * grid.estimates

    def rows_each(self, height: int) -> int:
        return min(max((height - 1) // len(self._names), 1), 3)

    def rows(self, top: int, height: int) -> list[Row]:
        """The latest visitor's segment takes the last row when it would be out of sight."""
        rows_each = self.rows_each(height)
        places = list(range(len(self._names)))[top : top + max(height - 1, 1)]
        if places and self._latest not in places:
            places[-1] = self._latest
        names = "".join(f" {fit_label(name, self._cell - 1)}" for name in self._arm_names[: self.arms])
        heading = [Span(" " * (1 + self._name_width) + self._count("N") + names, "dim")]
        return [heading, *(row for place in places for row in self._segment(place, rows_each))]

    def _count(self, text: str) -> str:
        return text.rjust(self._count_width) if self._count_width else ""

    def _segment(self, place: int, height: int) -> list[Row]:
        pulls = self._grid.pulls[:, place]
        shares = pulls / (pulls.sum() or 1)
        pointer, role = ("▶", "strong") if place == self._latest else (" ", "")
        name = f"{pointer}{fit_label(self._names[place], self._name_width)}{self._count(f'{pulls.sum():.0f}')}"
        figures = [Span(name, role)]
        bars = [Span(" " * cell_len(name))]
        for arm in range(self.arms):
            cell = self._figures(arm, place)
            spare = self._cell - sum(len(span.text) for span in cell)
            figures += [*cell, Span(bar(shares[arm], spare) if height == 1 else " " * spare, arm)]
            bars.append(Span(" " + bar(shares[arm], self._cell - 1), arm))
        return [figures, bars, []][:height]

    def _figures(self, arm: int, place: int) -> Row:
        merits = self._merits[:, place]
        is_favourite = not isnan(merits[arm]) and (merits >= merits[arm]).sum() == 1
        estimate = fixed(self._grid.estimates[arm, place], self._size, 5)
        cell = [Span(f" ●{estimate}", "accent") if is_favourite else Span(f"  {estimate}")]
        if self._truth and self._cell >= CELL_WITH_TRUTH:
            cell.append(Span(f" ◆{fixed(self._grid.truth[arm, place], self._size, 5)}", "truth"))
        return [*cell, Span("★" if self._truth and self._grid.is_best[arm, place] else " ", "truth")]


def map_rows(scenario: Scenario, maps: ChoiceMap, visitor: Visitor, truth: bool, width: int, height: int) -> list[Row]:
    """The policy's map and the true one side by side, over the arms' key."""
    titled = [("would choose", maps.chosen), ("truly best", maps.best)][: 2 if truth else 1]
    items = [[Span(_texture(arm) * 2, arm), Span(f" {name}")] for arm, name in enumerate(scenario.arm_names[:20])]
    key = flowed(items, width)[: max(height // 6, 1)]
    down = max(height - len(key) - 1, 1)
    across = max(min((width - MAP_GAP) // 2, 3 * down), 1)
    down = min(down, across * 2 // 3 + 1)
    indent = Span(" " * ((width - len(titled) * (across + MAP_GAP) + MAP_GAP) // 2))
    gap = Span(" " * MAP_GAP)
    rows = [[indent, *(Span(fit(title.center(across), across + MAP_GAP), "dim") for title, _ in titled)]]
    for parts in zip(*(_map(arms, visitor, down, across) for _, arms in titled), strict=True):
        rows.append([indent, *(span for part in parts for span in (*part, gap))])
    if len(rows) + len(key) < height:
        rows.append([])
    return [*rows, *([indent, *row] if width_of([indent, *row]) <= width else row for row in key)]


def _texture(arm: int) -> str:
    return TEXTURES[arm % len(TEXTURES)] if arm >= 0 else " "


def _map(arms: NDArray[np.int64], visitor: Visitor, down: int, across: int) -> list[Row]:
    rows = ((np.arange(down) + 0.5) / down * arms.shape[0]).astype(int)
    columns = ((np.arange(across) + 0.5) / across * arms.shape[1]).astype(int)
    cells = [[Span(_texture(arm), arm) for arm in row] for row in arms[np.ix_(rows, columns)].tolist()]
    scale = Scale.between(-MAP_REACH, MAP_REACH)
    cells[scale.cell(-visitor.x[1], down)][scale.cell(visitor.x[0], across)] = Span("×", "chosen")
    return list(map(joined, cells))


def visitor_rows(scenario: Scenario, visitor: Visitor, width: int) -> list[Row]:
    """Drawn features get a bar to either side of 0."""
    assert scenario.context
    facts = scenario.context.facts(visitor)
    if not scenario.features:
        return flowed([_fact(fit(fact, width).rstrip()) for fact in facts], width)
    longest = max(map(len, facts))
    sds = (visitor.x * np.sqrt(scenario.features)).tolist()
    return flowed([[*_fact(fact.rjust(longest)), _both_ways(sd)] for fact, sd in zip(facts, sds, strict=True)], width)


def _fact(text: str) -> Row:
    name, sign, value = text.partition("=")
    return [Span(name + sign, "dim"), Span(value)]


def _both_ways(sds: float) -> Span:
    length = "█" * min(round(abs(sds) * FEATURE_BAR / 2), FEATURE_BAR)
    left, right = (length, "") if sds < 0 else ("", length)
    return Span(f" {left:>{FEATURE_BAR}}│{right:<{FEATURE_BAR}}", "accent")


def worth_rows(results: Results, width: int) -> list[Row]:
    """Each policy's reward, against the best that is possible with the context and without it."""
    experiment = results.experiment
    worth = worth_of_context(results)
    lines = [
        (Span("best with", "truth"), worth.best_with, "◆"),
        (Span("best without", "truth"), worth.best_without, "◆"),
    ]
    for place, (label, slot) in enumerate(zip(results.labels, experiment.colours, strict=True)):
        name = Span(f"{marker(slot)} {label}", slot, f"watch({place})")
        lines.append((name, results.estimate("reward", place).mean, marker(slot)))
    lines.sort(key=lambda line: -experiment.scenario.sign * line[1])
    rewards = [reward for _, reward, _ in lines]
    scale = Scale.between(min(rewards), max(rewards))
    figures = [spell_reward(results, reward) for reward in rewards]
    figure_width = max(map(len, figures))
    name_width = min(max(cell_len(name.text) for name, _, _ in lines), width // 2)
    cells = max(width - name_width - figure_width - 2, 1)
    guides = [scale.cell(reward, cells) for reward in (worth.best_with, worth.best_without)]
    return [
        [
            name._replace(text=f"{fit_label(name.text, name_width)} {figure:>{figure_width}} "),
            *_dot(Span(glyph, name.role), scale.cell(reward, cells), guides, cells),
        ]
        for (name, reward, glyph), figure in zip(lines, figures, strict=True)
    ]


def _dot(dot: Span, column: int, guides: Sequence[int], cells: int) -> Row:
    row = [Span("┊" if each in guides else " ", "faint") for each in range(cells)]
    row[column] = dot
    return joined(row)
