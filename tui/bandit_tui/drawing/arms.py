"""The arms of the watched run: figures, and a picture of each."""

from collections.abc import Callable, Sequence
from math import floor, isfinite, isnan, log10, nan
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from bandit_core.common.text import number, printable
from bandit_core.experiment.scenario import Scenario
from bandit_core.hooks.state import Floats
from bandit_core.policies.contract import Policy
from bandit_core.running.replay import Moment
from bandit_core.worlds.state import TrueArm
from bandit_tui.drawing import pictures
from bandit_tui.drawing.arm_scales import noise_of, scale_of_means, scale_of_rewards
from bandit_tui.drawing.axes import Scale, tick_row
from bandit_tui.drawing.rows import Row, Span, fit, fit_label, joined

BAR_CELLS = 4
PICTURE_SHARE = 0.38  # of the width, at least
BELIEF_SHARE = 0.62
SHARP = 10  # a density that is this many times as high as a flat one fills its rows
PRIORITIES = {  # among the columns. Any others come after these.
    "bound": ("pulls", "estimate", "score", "truth", "late", "bar"),
    "belief": ("pulls", "best", "late", "bar", "law", "score", "truth", "estimate"),
    "chance": ("pulls", "score", "detail 0", "estimate", "truth", "bar"),
}


def fixed(value: float, size: float, width: int) -> str:
    """A figure with the decimals that suit values of about this size, so that a column lines up and holds still."""
    if isnan(value):
        return "·".rjust(width)
    if not isfinite(value):
        return number(value).rjust(width)
    decimals = min(max(2 - floor(log10(size or 1)), 0), 6)
    text = f"{value:z.{decimals}f}"
    for digits in (4, 3, 2, 1):
        if len(text) > width:
            text = f"{value:.{digits}g}".replace("e+", "e")
    return text.rjust(width)


class Column(NamedTuple):
    heading: str
    width: int
    text_of: Callable[[int], str]  # an arm's
    role: str = ""


class ArmsView:
    """The arms as a policy saw them when it chose its latest pull, with a picture of what it decides by."""

    def __init__(
        self, scenario: Scenario, policy: Policy, moment: Moment, *, ridges: bool, truth: bool, last_scale: Scale | None
    ) -> None:
        self._scenario = scenario
        self._policy = policy
        self._moment = moment
        self._decision = moment.decision
        self._truth = truth
        self._names = scenario.arm_names
        self._pulled = moment.recent[-1].arm if moment.recent else None
        self.kind: str = policy.decides_by()
        if self.kind == "belief" and not moment.decision.beliefs:  # there are too many arms
            self.kind = "bound"
        if ridges and truth:
            self.kind = "rewards"
            self.scale = scale_of_rewards(scenario, moment)
        else:
            self.scale = scale_of_means(scenario, moment, self.kind == "bound", truth, last_scale)

    @property
    def key(self) -> str:
        """What its marks mean."""
        score = self._policy.score_name
        marks = {"rewards": "spread of rewards", "chance": "chances", "belief": f"┃ {score}", "bound": f"● Q ┤ {score}"}
        key = marks.get(self.kind, "● Q")
        return f"{key} ◆ truth" if self._truth and self.kind not in ("rewards", "chance") else key

    def rows(self, arms: Sequence[int], width: int, height: int) -> list[Row]:
        """A heading, then `height` rows for each of `arms`."""
        longest = max(self._names, key=len)  # measuring the cells of 100,000 names would hold up each frame
        names = [longest, *(self._names[arm] for arm in arms)]
        name_width = min(max(map(cell_len, names)), max(width // 5, 5))
        columns = self._fitting(width - name_width - 2, height)
        heading = " " * (name_width + 2) + "".join(column.heading.rjust(column.width) for column in columns) + " "
        cells = max(width - len(heading), 0)
        rows = [[Span(heading, "dim"), *self._axis(cells)]]
        for arm in arms:
            beside = self._beside(arm, name_width, columns, len(heading), height)
            picture = self._picture(arm, cells, height) if cells > 4 else [[] for _ in beside]
            rows += [left + joined(right) for left, right in zip(beside, picture, strict=True)]
        return rows

    def _beside(self, arm: int, name_width: int, columns: Sequence[Column], width: int, height: int) -> list[Row]:
        """The figures, and under them what there are rows for: a bar for the pulls, and the belief in words."""
        rows = [self._figures(arm, name_width, columns)]
        if height > 1:
            length = pictures.bar(self._share_of_pulls(arm), width - 2).rstrip()
            rows.append([Span(fit(" " + "▀" * len(length), width), "dim")])
        if height > 2 and self.kind == "belief":
            belief = self._decision.beliefs[arm]
            rows.append([Span(fit(f" {belief.describe()}" if belief else "", width), "accent")])
        return [[Span(" " * width)] for _ in range(height - len(rows))] + rows

    def _axis(self, cells: int) -> Row:
        if cells <= 4:
            return []
        if self.kind == "chance":
            return [Span("0" + "50%".center(cells - 5) + "100%" if cells > 12 else "", "dim")]
        return tick_row(self.scale, cells)[0]

    def _figures(self, arm: int, name_width: int, columns: Sequence[Column]) -> Row:
        pointer, role = ("▶", "strong") if arm == self._pulled else (" ", "")
        if self._is_out(arm):
            pointer = "×"
            role = "faint"
        star = Span("★", "truth") if self._truth and self._moment.best[arm] else Span(" ", role)
        figures = [Span(column.text_of(arm).rjust(column.width), column.role or role) for column in columns]
        return joined([Span(pointer + fit_label(self._names[arm], name_width), role), star, *figures, Span(" ")])

    def _share_of_pulls(self, arm: int) -> float:
        """Against the arm with the most."""
        return float(self._decision.pulls[arm] / (self._decision.pulls.max() or 1))

    def _is_out(self, arm: int) -> bool:
        return bool(self._decision.out) and self._decision.out[arm]

    def _short_bar(self, arm: int) -> str:
        return pictures.bar(self._share_of_pulls(arm), BAR_CELLS)

    def _fitting(self, width: int, height: int) -> list[Column]:
        """The columns that leave the picture enough room, in the order of `_columns`."""
        columns = self._columns(height)
        wanted = [*PRIORITIES.get(self.kind, PRIORITIES["bound"]), *columns]
        room = width - 1 - int((BELIEF_SHARE if self.kind == "belief" else PICTURE_SHARE) * width)
        kept = set()
        for name in dict.fromkeys(name for name in wanted if name in columns):
            if columns[name].width <= room:
                kept.add(name)
                room -= columns[name].width
        return [column for name, column in columns.items() if name in kept]

    def _columns(self, height: int) -> dict[str, Column]:
        decision = self._decision
        policy = self._policy
        truth = self._moment.truth
        size = max(float(np.abs(truth).max()), noise_of(self._scenario), 1e-4)
        width = max(6, len(fixed(-size if truth.min() < 0 else size, size, 8).strip()) + 1)
        count_width = max(len(f"{decision.pulls.max():.0f}") + 1, 4)
        columns = {"pulls": Column("N", count_width, lambda arm: f"{decision.pulls[arm]:.0f}")}
        if self._scenario.delay or self._scenario.batch > 1:
            late_width = len(f"{self._scenario.delay + self._scenario.batch}") + 1
            columns["late"] = Column("late", max(late_width, 5), lambda arm: f"{decision.late[arm]:.0f}", "dim")
        if height == 1:
            columns["bar"] = Column("", BAR_CELLS + 1, self._short_bar, "faint")
        columns["estimate"] = _figures_column("Q(a)", decision.estimates, size, width)
        if self._truth:
            columns["truth"] = _figures_column("q*(a)", truth, size, width)
        if self.kind == "rewards":
            return columns
        for place, (heading, values) in enumerate(decision.details.items()):
            largest = float(np.abs(values[np.isfinite(values)]).max(initial=1))
            columns[f"detail {place}"] = _figures_column(printable(heading), values, largest, 6)
        if self.kind == "chance":
            columns["score"] = _shares_column("chance", decision.scores)
        elif self.kind != "estimate":
            score_size = size if policy.score_is_reward else 1
            columns["score"] = _figures_column(policy.score_name, decision.scores, score_size, width)
        if self.kind == "belief":
            columns["best"] = _shares_column("P(best)", decision.chances_of_best)
            if height < 3:
                laws = [belief.describe() if belief else "" for belief in decision.beliefs]
                columns["law"] = Column("", max(12, *map(len, laws)) + 1, laws.__getitem__, "dim")
        return columns

    def _picture(self, arm: int, cells: int, height: int) -> pictures.Cells:
        decision = self._decision
        if self.kind == "chance":
            return pictures.chance_bar(decision.scores[arm], cells, height)
        if self.kind == "rewards":
            true_arm = TrueArm(arm, float(self._moment.settings[arm]))
            below = self._scenario.world.rewards.chance_below(true_arm, pictures.edges_of(self.scale, cells))
            picture = pictures.density(np.diff(below), 1.0, height)
        elif self.kind == "belief":
            picture = self._belief_picture(arm, cells, height)
        else:
            bound = decision.scores[arm] if self.kind == "bound" else nan
            picture = pictures.gauge(decision.estimates[arm], bound, self.scale, cells, height)
            if arm == self._pulled:
                pictures.mark_next_estimate(picture, self._moment.estimates[arm], self.scale)
        if self._is_out(arm):
            picture = [[cell._replace(role="faint") for cell in row] for row in picture]
        if self._truth:
            pictures.mark_truth(picture, self._moment.truth[arm], self.scale)
        return picture

    def _belief_picture(self, arm: int, cells: int, height: int) -> pictures.Cells:
        picture = pictures.blank(cells, height)
        if belief := self._decision.beliefs[arm]:
            masses = np.diff(belief.chance_below(pictures.edges_of(self.scale, cells)))
            # It rises as it narrows, though less than its density does, or the wide ones would vanish.
            sharpness = masses.max() * cells / SHARP
            picture = pictures.density(masses, min(sharpness**0.5, 1.0), height)
        pictures.mark_score(picture, self._decision.scores[arm], self.scale)
        return picture


def _figures_column(heading: str, values: Floats, size: float, width: int) -> Column:
    heading = heading[:9]
    width = max(width, len(heading) + 1)
    return Column(heading, width, lambda arm: fixed(values[arm], size, width - 1))


def _shares_column(heading: str, shares: Floats) -> Column:
    return Column(heading, len(heading) + 1, lambda arm: "·" if isnan(shares[arm]) else f"{shares[arm]:.1%}")
