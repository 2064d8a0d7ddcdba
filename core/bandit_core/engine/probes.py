"""Asking a policy what it would do for visitors who have not come. Its run is left as it was."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.engine.copies import FIRST_OWN_ROW, up_to_date
from bandit_core.engine.player import Player, start_policy
from bandit_core.hooks.state import Floats
from bandit_core.maths.random_numbers import STRIDE, random_bits
from bandit_core.worlds.contexts.base import Crowd

PROBE_CELLS = 2**20


class Forecast(NamedTuple):
    choices: NDArray[np.int64]  # by visitor, or -1 where the policy failed to choose
    estimates: Floats  # by arm and visitor, on the policy's scale. NaN where it has none yet.


def forecast(player: Player, crowd: Crowd, step: int) -> Forecast:
    """For the first run, as it stands after `step`."""
    source = player.state
    lanes = min(len(crowd.x), PROBE_CELLS // (len(source.cells) + source.store.shape[2]) + 1)
    probe = start_policy(player.part, source.arms, lanes)
    state = probe.state
    store_at = state.run_field("_store_at").copy()
    state.set(t=step, s=step + 1, learnt=source.values()["learnt"])
    state.store[:] = source.store[0, 0]
    parts = []
    for first in range(0, len(crowd.x), lanes):
        some = crowd.x[first : first + lanes]
        state.set(_live=len(some))
        state.cells[:] = source.cells[:, :1]
        if player.policy.common.per_segment:
            segments = crowd.numbers[first : first + lanes]
            state.cells[FIRST_OWN_ROW:, : len(some)] = up_to_date(player.copies)[0, segments].T
            state.store[: len(some), 0] = source.store[0, segments]
            state.run_field("t")[:] = state.run_field("s")
            state.run_field("s")[:] += 1
        state.run_field("_store_at")[:] = store_at
        state.run_field("_key")[:] = _steady_keys(first, lanes, step).view(float)
        if state.buffers["x"].size:
            state.buffers["x"][: len(some), : some.shape[1]] = some
        choices = state.run_field("choice") if probe.call(player.choose) else np.full(lanes, -1)
        has_estimate = (state.arm_field("n") > 0) | player.policy.starts_with_estimates
        estimates = np.where(has_estimate, state.arm_field("estimate"), np.nan)
        parts.append((choices[: len(some)].astype(np.int64), estimates[:, : len(some)]))
    return Forecast(*(np.concatenate(part, axis=-1) for part in zip(*parts, strict=True)))


def _steady_keys(first: int, count: int, step: int) -> NDArray[np.uint64]:
    """They give each visitor the same luck at every step, so that a picture changes only as the policy learns."""
    bits: Any = random_bits
    return bits(np.ones(1, np.uint64), np.arange(first, first + count)) - np.array([step], np.uint64) * STRIDE  # type: ignore[no-any-return]
