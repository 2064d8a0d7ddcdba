"""The arms of the watched run: figures, and estimates against the truth on one scale."""

from collections.abc import Sequence
from math import floor, isfinite, isnan, log10

import numpy as np
from rich.cells import cell_len

from bandit_core.analysis.theory import reward_masses, reward_range
from bandit_core.experiment.scenario import Scenario
from bandit_core.policies.contract import ChancePolicy, Policy
from bandit_core.running.replay import Moment
from bandit_tui.drawing.axes import Scale, tick_row
from bandit_tui.drawing.rows import Row, Span, fit, joined

RIDGE = " ▁▂▃▄▅▆▇"  # no full block, so that rows stay apart


def fixed(value: float, size: float, width: int) -> str:
    """A figure with the decimals that suit values of about this size, so that a column lines up and holds still."""
    if not isfinite(value):
        return ("·" if isnan(value) else "∞" if value > 0 else "-∞").rjust(width)
    text = f"{value:z.{min(max(2 - floor(log10(size or 1)), 0), 6)}f}"
    for digits in (4, 3, 2, 1):
        text = text if len(text) <= width else f"{value:.{digits}g}".replace("e+", "e")
    return text.rjust(width)


def arm_rows(
    scenario: Scenario, policy: Policy, moment: Moment, arms: Sequence[int], width: int, ridges: bool = False
) -> list[Row]:
    """A heading, then a row for each of `arms`."""
    names, size = scenario.arm_names, max(float(np.abs(moment.truth).max()), _noise(scenario), 1e-4)
    name_width = min(max(map(cell_len, names)), max(width // 5, 5))
    count_width = max(len(f"{moment.pulls.max():.0f}") + 1, 4)
    figure = max(6, len(fixed(-size if moment.truth.min() < 0 else size, size, 8).strip()) + 1)
    scored = policy.score_name != "estimate" and not ridges
    heading = " " * (name_width + 2) + "N".rjust(count_width) + "Q(a)".rjust(figure) + "q*(a)".rjust(figure)
    score_width = max(figure, min(len(policy.score_name), 9) + 1)
    heading += policy.score_name[:9].rjust(score_width) * scored + " "
    cells = width - len(heading)
    scale = Scale.between(*reward_range(scenario, moment.truth)) if ridges else _scale(scenario, moment)
    rows = [[Span(heading, "dim"), *(tick_row(scale, cells)[0] if cells > 4 else [])]]
    pulled = moment.recent[-1].arm if moment.recent else None
    for arm in arms:
        text = f"{moment.pulls[arm]:{count_width}.0f}"
        text += "".join(" " + fixed(values[arm], size, figure - 1) for values in (moment.estimates, moment.truth))
        if scored:
            text += " " + _score(policy, moment.scores[arm], size, score_width - 1)
        role = "strong" if arm == pulled else ""
        row = [Span(("▶" if arm == pulled else " ") + fit(names[arm], name_width), role)]
        row += [Span("★", "truth"), Span(text + " ", role)] if moment.best[arm] else [Span(f" {text} ", role)]
        if cells > 4:
            row += _ridge(scenario, moment, arm, scale, cells) if ridges else _gauge(policy, moment, arm, scale, cells)
        rows.append(row)
    return rows


def _noise(scenario: Scenario) -> float:
    """How far a first estimate strays, where that has nothing to do with the size of the means."""
    width = scenario.reward_model.width
    return width / 2 if scenario.kind in ("gaussian", "resampled") and width > 1e-90 else 0.0


def _score(policy: Policy, score: float, size: float, width: int) -> str:
    if isinstance(policy, ChancePolicy) and not isnan(score):
        return f"{score:{width}.1%}"
    return fixed(score, size if policy.score_is_reward else 1, width)


def _scale(scenario: Scenario, moment: Moment) -> Scale:
    """Round ends with room around the truth. Estimates play no part, so the scale holds still while they settle."""
    phases = [means for means in (scenario.means, *(change.means for change in scenario.change)) if means]
    means = np.concatenate([moment.truth, *(np.multiply(means, scenario.scales) for means in phases[:100])])
    low, high = float(means.min()), float(means.max())
    room = max(0.3 * (high - low), _noise(scenario)) or 0.5 * abs(high) or 1.0
    unit = 10.0 ** floor(log10(room))
    low, high = floor((low - room) / unit) * unit, -floor(-(high + room) / unit) * unit
    if scenario.kind not in ("gaussian", "resampled"):
        low, high = (
            max(low, 0.0),
            min(high, max(scenario.scales)) if scenario.kind in ("bernoulli", "binomial") else high,
        )
    return Scale.between(low, high)


def _gauge(policy: Policy, moment: Moment, arm: int, scale: Scale, cells: int) -> Row:
    glyphs = [Span(" ", "faint")] * cells
    estimate, score, truth = moment.estimates[arm], moment.scores[arm], scale.cell(moment.truth[arm], cells)
    if isnan(estimate):
        glyphs[truth] = Span("◆", "truth")
        return joined(glyphs)
    here = scale.cell(estimate, cells)
    there = (
        scale.cell(score, cells)
        if policy.score_is_reward and policy.score_name != "estimate" and not isnan(score)
        else here
    )
    for cell in range(min(here, there), max(here, there) + 1):
        ends = cell == there and scale.low <= score <= scale.high  # a whisker that runs off the scale stays open
        glyphs[cell] = Span("─" if not ends else "┤" if there > here else "├", "faint")
    glyphs[here] = Span("◀" if estimate < scale.low else "▶" if estimate > scale.high else "●", "accent")
    glyphs[truth] = Span("◆", "truth") if truth != here else Span("◈", "accent")
    return joined(glyphs)


def _ridge(scenario: Scenario, moment: Moment, arm: int, scale: Scale, cells: int) -> Row:
    edges = np.linspace(scale.low, scale.high, cells + 1)
    edges[0] = np.nextafter(edges[0], -np.inf)  # so that a reward on the low end counts
    masses = reward_masses(scenario, arm, float(moment.truth[arm]), edges)
    heights = np.ceil(masses / (masses.max() or 1) * 7 - 0.07).clip(0, 7).astype(int)
    glyphs, truth = [Span(RIDGE[height], "accent") for height in heights], scale.cell(moment.truth[arm], cells)
    glyphs[truth] = Span(RIDGE[heights[truth]].replace(" ", "◆"), "truth")
    return joined(glyphs)
