"""What a policy has learnt about all visitors, beside the truth."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.experiment.scenario import Scenario
from bandit_core.hooks.state import Floats
from bandit_core.worlds.contexts.base import Crowd, Visitor

if TYPE_CHECKING:
    from bandit_core.engine.block import Block

MOST_SEGMENTS = 100
MAP_SHAPE = (24, 48)
MAP_REACH = 1.6  # each feature has an sd of 0.71, so the map holds 95% of visitors
MOST_MAPPED_ARMS = 200


class SegmentGrid(NamedTuple):
    """Arrays are by arm and by place in `segments`, in the user's sign and units."""

    segments: list[int]  # the first ones, and that of the latest visitor
    pulls: Floats
    estimates: Floats  # NaN where the policy has none yet
    truth: Floats
    is_best: NDArray[np.bool_]


class ChoiceMap(NamedTuple):
    """Arms on a grid of visitors. The first feature runs to the right and the second up, each within ±`MAP_REACH`."""

    chosen: NDArray[np.int64]  # or -1 where the policy fails
    best: NDArray[np.int64]


Survey = SegmentGrid | ChoiceMap


def has_map(scenario: Scenario) -> bool:
    return scenario.features == 2 and scenario.size <= MOST_MAPPED_ARMS


def survey(block: "Block", latest: Visitor | None) -> Survey | None:
    """Of a block with one run and one policy. None where the context has no such picture."""
    from bandit_core.engine.probes import forecast

    scenario = block.experiment.scenario
    (player,) = block.players
    if scenario.segments and latest:
        numbers = sorted({*range(min(scenario.segment_count, MOST_SEGMENTS)), latest.number})
        crowd = scenario.segments.crowd(numbers)
        estimates = scenario.reward_model.in_user_units(forecast(player, crowd, block.step).estimates)
        merits = block.luck.merits(block.luck.means_for(crowd))
        truth = scenario.sign * merits + 0.0
        return SegmentGrid(numbers, player.tally[numbers].T, estimates, truth, block.luck.are_best(merits))
    if has_map(scenario):
        crowd = _crowd_on_the_map()
        chosen = forecast(player, crowd, block.step).choices
        best = block.luck.merits(block.luck.means_for(crowd)).argmax(axis=0)
        return ChoiceMap(chosen.reshape(MAP_SHAPE), best.reshape(MAP_SHAPE))
    return None


def _crowd_on_the_map() -> Crowd:
    """One in the middle of each cell, row by row from the top."""
    down, across = (MAP_REACH * (2 * (np.arange(cells) + 0.5) / cells - 1) for cells in MAP_SHAPE)
    x = np.stack(np.meshgrid(across, -down), axis=-1).reshape(-1, 2)
    return Crowd(np.zeros(len(x), np.int64), x)
