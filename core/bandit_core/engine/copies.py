"""A policy's copies under `per_segment`, as Python sees them."""

import numpy as np

from bandit_core.engine.visitors import Copies
from bandit_core.hooks.state import Floats, State
from bandit_core.policies.state import OWN_CLOCK, RUN_FIELDS

FIRST_OWN_ROW = RUN_FIELDS.index("_store_at")


def no_copies() -> Copies:
    row = np.zeros(0)
    return Copies(np.zeros((0, 0, 0)), np.zeros((0, 0)), row, row, row, row)


def copies_in(state: State) -> Copies:
    """One for each that the store has room for."""
    lanes, segments, store_size = state.store.shape
    cells = state.cells[FIRST_OWN_ROW:]
    shelf = np.zeros((lanes, segments, len(cells)))
    shelf[..., 0] = store_size * np.arange(lanes * segments).reshape(lanes, segments)
    return Copies(shelf, cells, state.run_field("_segment"), *map(state.run_field, OWN_CLOCK))


def up_to_date(copies: Copies) -> Floats:
    """The shelf, with the copies that are in the lanes."""
    copies.shelf[np.arange(len(copies.shelf)), copies.segment.astype(int)] = copies.cells.T
    return copies.shelf


def rewards_seen(copies: Copies, state: State) -> Floats:
    """By arm and run, over all copies."""
    first = len(state.layout.run_fields) + state.layout.arm_row("n") * state.arms - FIRST_OWN_ROW
    return up_to_date(copies)[..., first : first + state.arms].sum(axis=1).T  # type: ignore[no-any-return]


def state_of_copy(copies: Copies, state: State, segment: int) -> State:
    """A snapshot with this segment's copy in the first lane."""
    snapshot = state.snapshot()
    snapshot.cells[FIRST_OWN_ROW:, 0] = up_to_date(copies)[0, segment]
    return snapshot
