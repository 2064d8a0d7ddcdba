"""How an experiment is cut into blocks, bins and slices, and how much memory that takes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_MEMORY, MAX_RUNS
from bandit_core.experiment.scenario import Scenario
from bandit_core.hooks.layout import Layout
from bandit_core.hooks.state import row_count, store_size
from bandit_core.measures.catalogue import kept_measures
from bandit_core.measures.record import Setting
from bandit_core.measures.series import SERIES
from bandit_core.policies.contract import Policy
from bandit_core.policies.declarations import declared_by, shapes_of
from bandit_core.policies.features import feature_count

EXACT_STEPS = 10_000
SHORT_STEPS = 200
VECTOR = 8  # runs that the widest processors handle in one instruction
SAMPLED_RUNS = 10_000  # whose regret is kept at some steps, for quantiles
SAMPLED_STEPS = 64
CURVE_BYTES = len(SERIES) * 2 * 8  # for each point and policy: a mean and a spread of each series


def bin_ends(steps: int) -> NDArray[np.int64]:
    """The last step of each point of a curve. Long runs get bins, fine enough at the start for a log axis."""
    if steps <= EXACT_STEPS:
        return np.arange(1, steps + 1)
    turn = steps / 25  # up to here bins grow by a constant factor, and from here they keep their width
    early = np.geomspace(1, turn, 500)
    late = np.linspace(turn, steps, 1201)
    return np.unique(np.concatenate([early, late]).round().astype(np.int64))


def sampled_points(ends: NDArray[np.int64]) -> NDArray[np.int64]:
    """The points of a curve at which quantiles are known: some to suit a linear axis, and the rest a log one."""
    if len(ends) <= SAMPLED_STEPS:
        return np.arange(len(ends))
    even = np.linspace(0, ends[-1], 41)
    early = np.geomspace(1, ends[-1], SAMPLED_STEPS - 39)
    return np.unique(np.searchsorted(ends, np.concatenate([even, early]).round()))


def pending_size(scenario: Scenario, steps: int) -> int:
    """How many rewards of a run can be on their way at once."""
    first_arrival = -(-(1 + scenario.delay) // scenario.batch) * scenario.batch
    return 1 if first_arrival > steps else min(scenario.delay + scenario.batch, steps)


def block_count(scenario: Scenario, runs: int, steps: int) -> int:
    """Blocks are small for long runs, so that they spread over the cores, and for many arms, to fit the cache.

    The line-up and the workers play no part, so they cannot change the order in which figures are summed.
    """
    # Very short runs take less time than starting their block does, so they go in wider ones.
    widening = min(max(SHORT_STEPS // steps, 1), 4)
    widest = min(
        1024 * widening,
        max(256, runs // 16),  # enough blocks to share out, and to show progress
        max(16, 2**22 // steps),
        max(16, 2**13 * widening // scenario.size),  # what fits the cache
        max(VECTOR, 2**18 // scenario.size),
        max(1, 2**21 // pending_size(scenario, steps)),
        _widest_for_context(scenario),
    )
    count = -(-runs // widest)
    even_count = count + count % 2
    return min(runs, even_count)


def _widest_for_context(scenario: Scenario) -> int:
    """So that matrices, or else the copies for each segment, fit the cache."""
    if scenario.segments:
        return max(16, 2**15 // (scenario.segment_count * scenario.size))
    if not scenario.context:
        return MAX_RUNS
    matrices = scenario.size * (scenario.feature_count + 1) ** 2
    return max(2**17 // matrices, VECTOR if matrices < 2**17 else 1)


def block_runs(block: int, blocks: int, runs: range) -> range:
    """In whole vectors, where there are enough runs to give each block one."""
    unit = VECTOR if len(runs) >= VECTOR * blocks else 1
    units = -(-len(runs) // unit)
    return runs[block * units // blocks * unit : (block + 1) * units // blocks * unit]


def lane_count(runs: int) -> int:
    """Whole vectors are quicker than a remainder, so a block may simulate a few spare runs."""
    lanes = runs if runs <= 2 else -(-runs // VECTOR) * VECTOR
    if lanes % 128 == 0:  # rows a power of two apart would fight over the same cache lines
        return lanes + VECTOR
    return lanes


def block_bytes(scenario: Scenario, policies: Sequence[Policy], runs: int, steps: int) -> int:
    lanes = lane_count(-(-runs // block_count(scenario, runs, steps)))
    on_their_way = 3 * pending_size(scenario, steps) + scenario.size
    cells = sum(_cells_in_a_run(policy, scenario, steps) + on_their_way for policy in policies)
    cells += scenario.size * (scenario.features or 0)  # the arms' true weights
    return 8 * lanes * cells + 3 * CURVE_BYTES * min(steps, EXACT_STEPS) * len(policies)


def _cells_in_a_run(policy: Policy, scenario: Scenario, steps: int) -> int:
    declared = declared_by(type(policy))
    layout = Layout((), (), (), *declared)
    features = feature_count(policy, scenario.feature_count)
    shapes = shapes_of(policy, declared.run_arrays + declared.arm_arrays, scenario.size, steps, features)
    copies = scenario.segment_count if policy.common.per_segment else 1
    return copies * (row_count(layout, scenario.size) + store_size(layout, scenario.size, shapes))


def results_bytes(policies: int, runs: int, setting: Setting) -> int:
    """Without the sample for quantiles, which a sweep does not keep."""
    return policies * (8 * len(kept_measures(setting)) * runs + CURVE_BYTES * min(setting.steps, EXACT_STEPS))


def check_memory(scenario: Scenario, policies: Sequence[Policy], runs: int, setting: Setting) -> None:
    sample = 4 * len(policies) * min(setting.steps, SAMPLED_STEPS) * min(runs, SAMPLED_RUNS)
    totals = results_bytes(len(policies), runs, setting) + sample
    block = block_bytes(scenario, policies, runs, setting.steps)
    if totals + block > MAX_MEMORY:
        remedy = "runs or policies" if totals > block else "arms or policies, or a shorter delay, batch or window"
        if scenario.context and totals < block:
            remedy = f"{'segments' if scenario.segments else 'features'}, {remedy}"
        raise InputError(
            f"This experiment needs {(totals + block) / 1e9:,.1f} GB of memory, "
            f"but the limit is {MAX_MEMORY / 1e9:g} GB. Use fewer {remedy}."
        )
