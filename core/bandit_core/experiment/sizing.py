"""How an experiment is cut into blocks, bins and slices, and how much memory that takes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_MEMORY
from bandit_core.experiment.scenario import Scenario
from bandit_core.policies.contract import Policy
from bandit_core.policies.state import ARM_FIELDS

EXACT_STEPS = 10_000
VECTOR = 8  # runs that the widest processors handle in one instruction
CURVE_BYTES = 6 * 2 * 8  # for each point and policy: a mean and a spread of each series
TOTAL_BYTES = 5 * 8  # for each run and policy


def bin_ends(steps: int) -> NDArray[np.int64]:
    """The last step of each point of a curve. Long runs get bins, fine enough at the start for a log axis."""
    if steps <= EXACT_STEPS:
        return np.arange(1, steps + 1)
    turn = steps / 25  # up to here bins grow by a constant factor, and from here they keep their width
    early, late = np.geomspace(1, turn, 500), np.linspace(turn, steps, 1201)
    return np.unique(np.concatenate([early, late]).round().astype(np.int64))


def pending_size(scenario: Scenario, steps: int) -> int:
    """How many rewards of a run can be on their way at once."""
    first_arrival = -(-(1 + scenario.delay) // scenario.batch) * scenario.batch
    return 1 if first_arrival > steps else min(scenario.delay + scenario.batch, steps)


def block_count(scenario: Scenario, runs: int, steps: int) -> int:
    """Blocks are small for long runs, so that they spread over the cores, and for many arms, to fit the cache.

    The line-up and the workers play no part, so they cannot change the order in which figures are summed.
    """
    plenty = min(1024, max(256, runs // 16))  # with runs to spare, wide blocks spend less time in Python
    widest = min(plenty, max(16, 2**22 // steps), max(16, 2**13 // scenario.size))
    widest = min(widest, max(1, 2**21 // pending_size(scenario, steps)), max(VECTOR, 2**18 // scenario.size))
    count = -(-runs // widest)
    return min(runs, count + count % 2)


def block_runs(block: int, blocks: int, runs: int) -> range:
    return range(block * runs // blocks, (block + 1) * runs // blocks)


def lane_count(runs: int) -> int:
    """Whole vectors are quicker than a remainder, so a block may simulate a few spare runs."""
    lanes = runs if runs <= 2 else -(-runs // VECTOR) * VECTOR
    return lanes + VECTOR * (lanes % 128 == 0)  # rows a power of two apart would fight over the same cache lines


def block_bytes(scenario: Scenario, policies: Sequence[Policy], runs: int, steps: int) -> int:
    lanes = lane_count(-(-runs // block_count(scenario, runs, steps)))
    cells = sum(
        scenario.size * (len(ARM_FIELDS) + len(policy.arm_state) + 1)
        + policy.memory_size(scenario.size, steps)
        + 3 * pending_size(scenario, steps)
        for policy in policies
    )
    return 8 * lanes * cells + 3 * CURVE_BYTES * min(steps, EXACT_STEPS) * len(policies)


def results_bytes(policies: int, runs: int, steps: int) -> int:
    return policies * (TOTAL_BYTES * runs + CURVE_BYTES * min(steps, EXACT_STEPS))


def check_memory(scenario: Scenario, policies: Sequence[Policy], runs: int, steps: int) -> None:
    totals, block = results_bytes(len(policies), runs, steps), block_bytes(scenario, policies, runs, steps)
    if totals + block > MAX_MEMORY:
        remedy = "runs or policies" if totals > block else "arms or policies, or a shorter delay, batch or window"
        raise InputError(
            f"This experiment needs {(totals + block) / 1e9:,.1f} GB of memory, "
            f"but the limit is {MAX_MEMORY / 1e9:g} GB. Use fewer {remedy}."
        )
