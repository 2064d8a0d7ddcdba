"""One policy's stopping rule at work on a block of runs."""

from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.limits import MAX_STEPS
from bandit_core.compiler.instances import Instance
from bandit_core.engine import policy_kernels, referee
from bandit_core.engine.luck import Luck
from bandit_core.engine.plan import Plan
from bandit_core.engine.stopping import Race
from bandit_core.hooks.state import Floats
from bandit_core.policies.contract import Policy


class Stopper:
    def __init__(self, plan: Plan, policy: Policy, playing: Instance, luck: Luck) -> None:
        keys = policy.common
        self._luck = luck
        self._policy_state = playing.state
        self.is_own = policy.stop_rule == "own"
        self._judge = playing if self.is_own else _referee(plan, policy, playing)
        self.race = Race(
            judge=self._judge.addresses[policy_kernels.judge if self.is_own else referee.judge],
            clock=self._judge.state.clock,
            is_own=self.is_own,
            look=keys.look,
            last_look=keys.last_look or MAX_STEPS,
            verdicts=self._judge.state.run_field("_verdict"),
            cells=playing.state.cells,
            run_in_lane=np.arange(luck.lanes),
            paid=np.zeros(luck.lanes),
            pulled=np.zeros(luck.lanes),
            stop_step=np.zeros(luck.lanes),
        )
        self._means_at_stop = np.zeros_like(luck.current)

    def arrays(self) -> list[NDArray[Any]]:
        """All that a step changes."""
        return [self._judge.state.header, self.race.run_in_lane, self.race.pulled, self.race.stop_step]

    def by_run(self, by_lane: Floats) -> Floats:
        return by_lane[..., np.argsort(self.race.run_in_lane)]

    def answers(self, arms: int) -> NDArray[np.bool_]:
        """By arm and run: whether it stopped on that arm."""
        return (np.arange(arms)[:, None] == self.race.pulled) & (self.race.stop_step > 0)  # type: ignore[no-any-return]

    def note_slice(self, start: int) -> None:
        """Keep the means that the arms had when each run stopped in the slice just played."""
        runs = np.flatnonzero(self.race.stop_step > start)
        rows = (self.race.stop_step[runs] - 1 - start).astype(int) if self._luck.moving else 0
        self._means_at_stop[:, runs] = self._luck.means[rows, :, runs].T

    def merits_at_answer(self) -> Floats:
        """By arm and run: when it stopped, or else at the last step."""
        return self._luck.merits(np.where(self.race.stop_step > 0, self._means_at_stop, self._luck.last_means()))

    def weigh(self) -> tuple[float, float]:
        """A built-in test's evidence and bar in the first lane, as they now stand."""
        state = self._judge.state
        header = state.header.copy()
        state.set(learnt=self._policy_state.values()["learnt"], _live=1)
        self._judge.call(referee.judge)
        state.header[:] = header
        return float(state.run_field("evidence")[0]), float(state.run_field("bar")[0])


def _referee(plan: Plan, policy: Policy, playing: Instance) -> Instance:
    model = plan.experiment.scenario.reward_model  # its own width, whatever `scale` the policy has
    risk = policy.common.risk
    fixed_bar = NormalDist().inv_cdf(risk / 2) ** 2 / 2 if policy.stop_rule == "z-test" else 0.0
    values = {"width": model.width, "trials": model.trials, "_risk": risk, "fixed_bar": fixed_bar}
    state = playing.state
    instance = Instance(plan.referee.program, plan.referee.owner, state.arms, state.lanes, values, {})
    instance.state.attach(counts=state.arm_field("n"), means=state.arm_field("mean"))
    return instance
