"""Each arm's figures within each value of the column that `segment` names."""

from dataclasses import replace

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.common.text import count_of
from bandit_core.data.cells import without_decimals
from bandit_core.data.load.table import Labels
from bandit_core.data.observations import ObservedArm, ObservedSegment
from bandit_core.data.shape.columns import Column
from bandit_core.data.summarise.arms import counts_and_means, with_amounts, with_pooled_sds
from bandit_core.data.summarise.tallies import Tallies
from bandit_core.worlds.contexts.segments import check_segment_count

BLANK = "(blank)"
FEWEST_AMOUNTS = 20  # that say something of their own shape. Fewer are not kept, and borrow that of their arm.


def segments_of(
    tallies: Tallies, column: Column, arms: tuple[ObservedArm, ...], notes: list[str]
) -> tuple[ObservedSegment, ...]:
    """`arms` are those of the whole table."""
    tallies = tallies.take(tallies.counts > 0)
    names, codes = column.labels.merged(lambda name: without_decimals(name) or BLANK).take(tallies.rows).present()
    _check_count(column, len(names), arms)

    cells = [_unseen(arm) for arm in arms] * len(names)
    filled, filled_codes = np.unique(codes * len(arms) + tallies.arms.codes, return_inverse=True)
    by_cell = replace(tallies, arms=Labels([cells[place].name for place in filled], filled_codes))
    for place, cell in zip(filled, _summarised(by_cell, like=arms[0]), strict=True):
        cells[place] = cell
    starts = range(0, len(cells), len(arms))
    if unseen := len(cells) - len(filled):
        notes.append(f"{count_of(unseen, 'pair')} of an arm and a segment never met, so their means are inferred.")
    return tuple(
        ObservedSegment(name, _with_guesses(cells[start : start + len(arms)], arms))
        for name, start in zip(names, starts, strict=True)
    )


def _check_count(column: Column, segments: int, arms: tuple[ObservedArm, ...]) -> None:
    pulls = sum(arm.count for arm in arms)
    if segments < 2:
        raise InputError(f"--segment: '{column.name}' has only one value. Choose another column.", "data")
    if segments > 20 and pulls < 2 * segments * len(arms):
        problem = f"'{column.name}' has {segments:,} values, too many for {count_of(pulls, 'pull')}"
        raise InputError(f"--segment: {problem}. Group them, or choose another column.", "data")
    try:
        check_segment_count(segments, len(arms), "data")
    except InputError as error:
        raise InputError(f"--segment '{column.name}': {error}", "data") from None


def _summarised(tallies: Tallies, like: ObservedArm) -> list[ObservedArm]:
    """Of the same kind as the table's arms, even where one cell happens to hold only zeros."""
    cells = counts_and_means(tallies)
    if like.sd is None:
        return [replace(cell, mean=min(cell.mean, 1.0)) for cell in cells]
    if like.amounts is None:
        return with_pooled_sds(cells, tallies)
    return [
        cell if cell.count >= FEWEST_AMOUNTS else replace(cell, amounts=None) for cell in with_amounts(cells, tallies)
    ]


def _unseen(arm: ObservedArm) -> ObservedArm:
    return ObservedArm(arm.name, 0, arm.mean, None if arm.sd is None else 0.0)


def _with_guesses(cells: list[ObservedArm], arms: tuple[ObservedArm, ...]) -> tuple[ObservedArm, ...]:
    """An arm that a segment never met lies as far from its own mean as the other arms do there."""
    if all(cell.count for cell in cells):
        return tuple(cells)
    offsets = [cell.mean - arm.fair_mean for cell, arm in zip(cells, arms, strict=True)]
    guesses = np.array([arm.fair_mean for arm in arms]) + np.average(offsets, weights=[cell.count for cell in cells])
    if arms[0].sd is None:
        guesses = guesses.clip(0, 1)
    return tuple(
        cell if cell.count else replace(cell, mean=guess) for cell, guess in zip(cells, guesses.tolist(), strict=True)
    )
