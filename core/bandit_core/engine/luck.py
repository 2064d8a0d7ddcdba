"""The world in a block of runs: its arms and its noise, drawn once for the whole line-up, a slice at a time."""

from bisect import bisect
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.errors import PolicyError
from bandit_core.compiler.instances import Instance
from bandit_core.compiler.programs import Kernel
from bandit_core.data.inference.segment_truth import segment_truth_of
from bandit_core.data.inference.truth import truth_of
from bandit_core.engine import world_kernels
from bandit_core.engine.arrivals import Arrivals, arrivals_of
from bandit_core.engine.plan import Part, Plan
from bandit_core.hooks.locating import located, source_file, where_hook
from bandit_core.hooks.state import Floats, aligned_zeros
from bandit_core.maths.random_numbers import random_bits
from bandit_core.worlds.contexts.base import Crowd

# Each run has a key for each stream. Streams 1 and 4 are those of motions, which name their own.
ARMS = 0
NOISE = 2
POLICY = 3
OVERLAY = 5
REWARD = 6
VISITOR = 7
STREAMS = 8
SLICE_CELLS = 2**17  # a slice of luck fits the processor's cache, and takes milliseconds to use up
ROUNDING = 1e-15  # of a mean reward that is worked out: 0.1 × 3 is not quite 0.3 × 1
HOOK_OF_KERNEL: dict[Kernel, str] = {
    world_kernels.draw_arms: "first_mean",
    world_kernels.prepare_slice: "expected",
    world_kernels.rate: "expected",
    world_kernels.pay: "reward",
    world_kernels.move: "move",
    world_kernels.overlay: "mean_at",
}


def stream_keys(seed: int, first_run: int, lanes: int) -> NDArray[np.uint64]:
    """By stream and run."""
    bits: Any = random_bits  # which works on arrays too
    seeds = bits(bits(np.array([seed], np.uint64), 1), np.arange(1, STREAMS + 1))
    return bits(seeds[:, None], np.arange(first_run + 1, first_run + lanes + 1))  # type: ignore[no-any-return]


class Luck:
    """`means` and `best` hold the slice last drawn. With segments, `current` and `means` have the arms of them all."""

    def __init__(self, plan: Plan, first_run: int, lanes: int) -> None:
        scenario = plan.experiment.scenario
        self._plan = plan
        self.lanes = lanes
        self.keys = stream_keys(plan.experiment.seed, first_run, lanes)
        self.moving = scenario.world.moves_at_every_step
        self.varies = self.moving or scenario.context is not None  # whether each step has its own best arm
        self._last_row: int | None = None
        self._jumps = {step - 1: jumps for step, jumps in scenario.world.jumps_by_segment.items()}
        self._jump_times = [*self._jumps, inf]
        phase_ends = sorted({0, *self._jumps, plan.experiment.score_from - 1, plan.experiment.steps})
        self._phases = {start: end - start for start, end in pairwise(phase_ends) if end <= plan.experiment.steps}
        self._slice_steps = self._longest_slice()
        rows = self._slice_steps if self.moving else 1
        self.current = aligned_zeros(scenario.segment_count * scenario.size, lanes)  # each mean, before any overlay
        self.means = aligned_zeros(rows, *self.current.shape) if self.moving else self.current[None]
        self.best = aligned_zeros(self._slice_steps if self.varies else 1, lanes)
        self.arrivals = self._start_arrivals()
        self._merit_sums = aligned_zeros(scenario.size, lanes)
        self._best_sums = aligned_zeros(lanes)
        self.rewards = self._start_rewards(plan.rewards)
        motions = [self._start_motion(part) for part in plan.motions]
        self._movers = [each for each in motions if world_kernels.move in each.addresses]
        self._overlays = [each for each in motions if world_kernels.overlay in each.addresses]
        self._set_first_means()
        if self.arrivals:
            self.arrivals.start(self.keys[ARMS], self.merits)

    def _longest_slice(self) -> int:
        scenario = self._plan.experiment.scenario
        if sum(motion.overrides("move") for motion in scenario.world.motions) > 1:
            return 1  # they must take turns at every step
        cells_in_a_step = scenario.segment_count * scenario.size // 2 + 1 if self.moving else scenario.size // 64 + 1
        if scenario.context:
            matrices = max((part.features**2 for part in self._plan.players), default=0)
            cells_in_a_step += scenario.size // 2 + (scenario.features or 0) + scenario.size * matrices // 256
        return max(1, min(self._plan.experiment.steps, SLICE_CELLS // (self.lanes * cells_in_a_step)))

    def _start_arrivals(self) -> Arrivals | None:
        scenario = self._plan.experiment.scenario
        if not scenario.context or not self._plan.arrivals:
            return None
        shape = (self._slice_steps, scenario.size, self.lanes)
        kind = arrivals_of(scenario.context)
        return kind(scenario.context, self._plan.arrivals, shape, self.keys[VISITOR])

    def _start(self, part: Part, **values: float) -> Instance:
        values["horizon"] = self._plan.experiment.steps
        instance = Instance(
            part.program, part.owner, self._plan.experiment.scenario.size, self.lanes, values, part.lists
        )
        instance.state.attach(means=self.means, current=self.current)
        return instance

    def _start_rewards(self, part: Part) -> Instance:
        ceiling = part.owner.ceiling()
        least, most = (-world_kernels.HUGE, world_kernels.HUGE) if ceiling is None else (0, ceiling)
        sign = self._plan.experiment.scenario.sign
        rewards = self._start(part, moving=self.varies, sign=sign, least_reward=least, most_reward=most)
        rewards.state.attach(best=self.best, merit_sums=self._merit_sums, best_sums=self._best_sums)
        rewards.state.attach(noises=aligned_zeros(self._slice_steps, self.lanes))
        rewards.state.attach(arm_keys=self.keys[ARMS], noise_keys=self.keys[NOISE], reward_keys=self.keys[REWARD])
        if self.arrivals:
            rewards.state.attach(means=self.arrivals.offered, segments=self.arrivals.numbers)
        return rewards

    def _start_motion(self, part: Part) -> Instance:
        rewards = self.rewards.owner
        motion = self._start(part, lowest=rewards.lowest_mean, highest=rewards.highest_mean)
        motion.state.attach(motion_keys=self.keys[part.owner.luck_stream], overlay_keys=self.keys[OVERLAY])
        return motion

    def _set_first_means(self) -> None:
        scenario = self._plan.experiment.scenario
        rewards = scenario.world.rewards
        if scenario.data and scenario.draws_truth:
            observed = scenario.data.observations
            drawn = (segment_truth_of(observed) if scenario.segments else truth_of(observed)).draw(self.keys[ARMS])
            self.current[:] = drawn.clip(rewards.lowest_mean, rewards.highest_mean)
        elif scenario.segments:
            self.current[:] = scenario.segments.means.reshape(-1, 1)
        elif scenario.first_means:
            self.current[:] = np.array(scenario.first_means)[:, None]
        elif scenario.draws_means:
            self.call(self.rewards, world_kernels.draw_arms)
            is_legal = (self.current >= rewards.lowest_mean) & (self.current <= rewards.highest_mean)
            if not (is_legal & np.isfinite(self.current)).all():
                raise self.mistake(self.rewards, world_kernels.draw_arms)

    def draw(self, start: int, stop: int) -> int:
        """Draw the steps after `start`, up to `stop` or as many as make a slice. Returns where the slice ends."""
        next_jump = self._jump_times[bisect(self._jump_times, start)]
        stop = int(min(stop, start + self._slice_steps, next_jump))
        for segment, means in self._jumps.get(start, ()):
            by_segment = self.current.reshape(-1, len(means), self.lanes)
            by_segment[slice(None) if segment is None else segment] = np.array(means)[:, None]
        for mover in self._movers:
            mover.state.set(start=start, stop=stop, just_set=start == 0 or start in self._jumps)
            self.call(mover, world_kernels.move)
        if self.moving and not self._movers:
            self.means[: stop - start] = self.current
        for motion in self._overlays:
            motion.state.set(start=start, stop=stop)
            self.call(motion, world_kernels.overlay)
        # Steady means are summed a phase at a time. Sums by slice would be rounded as the width of the block has it.
        steps_in_a_row = 1 if self.moving else self._phases.get(start, 0)
        if self.arrivals:
            self.arrivals.draw(start, stop, self.means, self.merits, steps_in_a_row)
        self.rewards.state.set(start=start, stop=stop, steps_in_a_row=1 if self.varies else steps_in_a_row)
        self.call(self.rewards, world_kernels.prepare_slice)
        self._last_row = stop - start - 1
        return stop

    def call(self, instance: Instance, kernel: Kernel) -> None:
        if not instance.call(kernel):
            raise self.mistake(instance, kernel)

    def mistake(self, instance: Instance, kernel: Kernel) -> PolicyError:
        kind = type(instance.owner)
        hook = HOOK_OF_KERNEL[kernel]
        if error := instance.exception_in(kernel):
            return PolicyError(f"{located(error, source_file(kind))} (world '{kind.name}')")
        wanted = "a finite number"
        if hook == "reward" and (ceiling := instance.owner.ceiling()) is not None:
            wanted = f"a number from 0 to its ceiling, {ceiling:g}"
        elif hook == "first_mean":
            wanted = "a finite number from lowest_mean to highest_mean"
        return PolicyError(f"{where_hook(kind, hook)}: {hook} of '{kind.name}' must always give {wanted}.")

    def _last_of_all_means(self) -> Floats:
        return self.current if self._last_row is None else self.means[self._last_row if self.moving else 0]

    def last_means(self) -> Floats:
        """By arm and run, at the last step drawn, as in `means` of the scenario. Before that, at the first."""
        if not self.arrivals:
            return self._last_of_all_means()
        if self._last_row is None:
            return self.means_for(Crowd.of(self.arrivals.visitor_at(0)))
        return self.arrivals.offered[self._last_row]  # type: ignore[no-any-return]

    def means_for(self, crowd: Crowd) -> Floats:
        """The same by arm and visitor, in the first run."""
        assert self.arrivals
        return self.arrivals.means_for(crowd, self._last_of_all_means())

    def forget_slice(self) -> None:
        """For a replay that has put `current` back to an earlier step."""
        self._last_row = None

    def merits(self, means: Floats | None = None) -> Floats:
        """The mean rewards of the same or of other `means`, negated when minimising."""
        means = self.last_means() if means is None else means
        if world_kernels.rate not in self.rewards.addresses:
            return self._plan.experiment.scenario.sign * means
        unrated = np.ascontiguousarray(means).reshape(-1, *means.shape[-2:])
        merits = np.empty_like(unrated)
        self.rewards.state.attach(unrated=unrated, merits=merits)
        self.call(self.rewards, world_kernels.rate)
        return merits.reshape(means.shape)

    def ceilings(self, steps: int) -> Floats:
        """By run: the most merit that the `steps` drawn could give with the context, and without it."""
        if not self.arrivals:
            return np.zeros((2, self.lanes))
        return self.arrivals.ceilings(steps, self._best_sums)

    @cached_property
    def tolerance(self) -> float:
        """The relative gap within which two merits are equal."""
        return ROUNDING if self.rewards.owner.overrides("expected") else 0.0

    def are_best(self, merits: Floats) -> NDArray[np.bool_]:
        top = merits.max(axis=0)
        return top - merits <= self.tolerance * abs(top)  # type: ignore[no-any-return]

    def regret_of_arms(self) -> Floats:
        """By arm and run: the regret of pulling that arm at every step drawn."""
        regrets = self._best_sums - self._merit_sums
        return np.where(regrets > ROUNDING * abs(self._best_sums), regrets, 0.0)
