"""The arms of the watched run: figures, and estimates against the truth on one scale."""

from collections.abc import Sequence
from math import ceil, floor, isfinite, isnan, log10

import numpy as np
from rich.cells import cell_len

from bandit_core.common.text import number
from bandit_core.experiment.scenario import Scenario
from bandit_core.policies.contract import ChancePolicy, Policy
from bandit_core.running.replay import Moment
from bandit_core.worlds.state import TrueArm
from bandit_tui.drawing.axes import Scale, tick_row
from bandit_tui.drawing.rows import Row, Span, fit, joined

RIDGE = " ▁▂▃▄▅▆▇"  # no full block, so that rows stay apart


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


def arm_rows(
    scenario: Scenario, policy: Policy, moment: Moment, arms: Sequence[int], width: int, ridges: bool = False
) -> list[Row]:
    """A heading, then a row for each of `arms`."""
    names = scenario.arm_names
    size = max(float(np.abs(moment.truth).max()), _noise(scenario), 1e-4)
    name_width = min(max(map(cell_len, names)), max(width // 5, 5))
    count_width = max(len(f"{moment.pulls.max():.0f}") + 1, 4)
    widest_value = -size if moment.truth.min() < 0 else size
    figure_width = max(6, len(fixed(widest_value, size, 8).strip()) + 1)
    score_width = max(figure_width, min(len(policy.score_name), 9) + 1)
    shows_score = policy.score_name != "estimate" and not ridges

    heading = "N".rjust(name_width + 2 + count_width) + "Q(a)".rjust(figure_width) + "q*(a)".rjust(figure_width)
    if shows_score:
        heading += policy.score_name[:9].rjust(score_width)
    heading += " "
    cells = width - len(heading)
    has_room = cells > 4
    scale = _scale_of_rewards(scenario, moment) if ridges else _scale(scenario, moment)
    rows = [[Span(heading, "dim")]]
    if has_room:
        rows[0] += tick_row(scale, cells)[0]

    pulled = moment.recent[-1].arm if moment.recent else None
    for arm in arms:
        figures = [fixed(values[arm], size, figure_width - 1) for values in (moment.estimates, moment.truth)]
        if shows_score:
            figures.append(_score(policy, moment.scores[arm], size, score_width - 1))
        text = f"{moment.pulls[arm]:{count_width}.0f} {' '.join(figures)} "
        pointer, role = ("▶", "strong") if arm == pulled else (" ", "")
        row = [Span(pointer + fit(names[arm], name_width), role)]
        row += [Span("★", "truth"), Span(text, role)] if moment.best[arm] else [Span(f" {text}", role)]
        if has_room:
            row += _ridge(scenario, moment, arm, scale, cells) if ridges else _gauge(policy, moment, arm, scale, cells)
        rows.append(row)
    return rows


def _noise(scenario: Scenario) -> float:
    """How far a first estimate strays, where that has nothing to do with the size of the means."""
    width = scenario.reward_model.width
    can_lie_anywhere = scenario.world.rewards.lowest_mean < 0 and not scenario.world.rewards.ceiling()
    return width / 2 if can_lie_anywhere and width > 1e-90 else 0.0


def _score(policy: Policy, score: float, size: float, width: int) -> str:
    if isinstance(policy, ChancePolicy) and not isnan(score):
        return f"{score:{width}.1%}"
    return fixed(score, size if policy.score_is_reward else 1, width)


def _scale(scenario: Scenario, moment: Moment) -> Scale:
    """Round ends with room around the truth. Estimates play no part, so the scale holds still while they settle."""
    rewards = scenario.world.rewards
    means = np.concatenate([moment.truth, scenario.span_of_set_means])
    low, high = float(means.min()), float(means.max())
    room = max(0.3 * (high - low), _noise(scenario)) or 0.5 * abs(high) or 1.0
    unit = 10.0 ** floor(log10(room))
    low = floor((low - room) / unit) * unit
    high = ceil((high + room) / unit) * unit
    if rewards.lowest_mean >= 0 or rewards.ceiling():
        low = max(low, 0.0)
    return Scale.between(low, min(high, rewards.ceiling() or high))


def _scale_of_rewards(scenario: Scenario, moment: Moment) -> Scale:
    least, most = float(moment.truth.min()), float(moment.truth.max())
    return Scale.between(*scenario.world.rewards.usual_rewards(least, most, scenario.reward_model.width))


def _gauge(policy: Policy, moment: Moment, arm: int, scale: Scale, cells: int) -> Row:
    glyphs = [Span(" ", "faint")] * cells
    estimate = moment.estimates[arm]
    score = moment.scores[arm]
    truth_cell = scale.cell(moment.truth[arm], cells)
    if isnan(estimate):
        glyphs[truth_cell] = Span("◆", "truth")
        return joined(glyphs)
    estimate_cell = scale.cell(estimate, cells)
    if policy.score_is_reward and policy.score_name != "estimate" and not isnan(score):
        score_cell = scale.cell(score, cells)
        for cell in range(min(estimate_cell, score_cell), max(estimate_cell, score_cell) + 1):
            glyphs[cell] = Span("─", "faint")
        if scale.low <= score <= scale.high:  # a whisker that runs off the scale stays open
            glyphs[score_cell] = Span("┤" if score_cell > estimate_cell else "├", "faint")
    glyphs[estimate_cell] = Span(_estimate_glyph(estimate, scale), "accent")
    glyphs[truth_cell] = Span("◈", "accent") if truth_cell == estimate_cell else Span("◆", "truth")
    return joined(glyphs)


def _estimate_glyph(estimate: float, scale: Scale) -> str:
    if estimate < scale.low:
        return "◀"
    return "▶" if estimate > scale.high else "●"


def _ridge(scenario: Scenario, moment: Moment, arm: int, scale: Scale, cells: int) -> Row:
    edges = np.linspace(scale.low, scale.high, cells + 1)
    edges[0] = np.nextafter(edges[0], -np.inf)  # so that a reward on the low end counts
    masses = np.diff(scenario.world.rewards.chance_below(TrueArm(arm, float(moment.settings[arm])), edges))
    heights = np.ceil(masses / (masses.max() or 1) * 7 - 0.07).clip(0, 7).astype(int)
    glyphs = [Span(RIDGE[height], "accent") for height in heights]
    truth_cell = scale.cell(moment.truth[arm], cells)
    glyphs[truth_cell] = Span(RIDGE[heights[truth_cell]].replace(" ", "◆"), "truth")
    return joined(glyphs)
