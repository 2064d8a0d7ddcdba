"""One policy playing a block of runs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.errors import PolicyError
from bandit_core.compiler.instances import Instance
from bandit_core.compiler.programs import Kernel
from bandit_core.engine import loop, policy_kernels, world_kernels
from bandit_core.engine.arrivals import Arrivals
from bandit_core.engine.copies import copies_in, no_copies, rewards_seen, state_of_copy
from bandit_core.engine.feedback import Feedback, Mail
from bandit_core.engine.luck import POLICY, Luck
from bandit_core.engine.plan import Part, Plan
from bandit_core.engine.scoring import Score
from bandit_core.engine.stopper import Stopper
from bandit_core.engine.visitors import Visitors
from bandit_core.experiment.sizing import pending_size
from bandit_core.hooks.locating import located, source_file, where_hook
from bandit_core.hooks.state import Floats, State, aligned_zeros
from bandit_core.maths.vectors import triangle_size
from bandit_core.measures.record import weighted
from bandit_core.policies.contract import ChancePolicy, Policy
from bandit_core.policies.features import uses_context
from bandit_core.policies.state import FEW_FEATURES

NO_PULLS = np.empty(0, loop.PULL)


def start_policy(part: Part, arms: int, lanes: int, copies: int = 1) -> Instance:
    instance = Instance(part.program, part.owner, arms, lanes, part.values, part.lists, part.shapes, copies)
    x = np.zeros((lanes, part.features))
    x[:, -1:] = 1  # a constant, unless a context puts its last feature there
    pairs = triangle_size(part.features) if part.features <= FEW_FEATURES else 0
    instance.state.attach(x=x, _pairs=aligned_zeros(lanes, pairs))
    return instance


class Player:
    def __init__(self, plan: Plan, part: Part, luck: Luck, runs: int, moments: Floats) -> None:
        scenario = plan.experiment.scenario
        steps = plan.experiment.steps
        model = scenario.reward_model
        self.policy: Policy = part.owner
        self._luck = luck
        self.part = part
        self._is_uncompiled = plan.uncompiled
        per_segment = self.policy.common.per_segment
        self.instance = start_policy(part, scenario.size, luck.lanes, scenario.segment_count if per_segment else 1)
        self.state = state = self.instance.state
        state.run_field("_key")[:] = luck.keys[POLICY].view(np.float64)
        self.copies = copies_in(state) if per_segment else no_copies()
        is_watched = scenario.segments and not len(plan.bin_ends)
        self.tally = np.zeros((scenario.segment_count if is_watched else 0, scenario.size))  # of the first run's pulls
        self._visitors = self._visitors_from(luck.arrivals) if luck.arrivals else None
        if luck.arrivals and part.features:  # matrices are worked on run by run, so a spare one is not free
            state.set(_live=runs)
        self.choose = part.program.recipe.kernels[0]
        self.score = Score.empty(runs, luck.lanes, plan.bin_ends, moments, plan.sampled)
        self._mail = Mail.empty(pending_size(scenario, steps), scenario.size, luck.lanes)
        self.stopper = Stopper(plan, self.policy, self.instance, luck) if self.policy.can_stop else None
        self._race = self.stopper.race if self.stopper else None
        self._seat = loop.Seat(
            choose=self.instance.addresses[self.choose],
            learn=self.instance.addresses[policy_kernels.learn],
            clock=state.clock,
            rescores=self.policy.learns_from_scores,
            choice=state.run_field("choice"),
            choice_chance=state.run_field("_choice_chance"),
            feedback=Feedback(state.run_field("pulled"), state.run_field("reward"), state.run_field("chance")),
        )
        self._house = loop.House(
            pay=luck.rewards.addresses[world_kernels.pay],
            clock=luck.rewards.state.clock,
            pulled=self._race.pulled if self._race else self._seat.choice,
            paid=luck.rewards.state.run_field("_paid"),
            expected=luck.rewards.state.run_field("_expected"),
            best=luck.best,
            moving=luck.varies,
            sign=model.sign,
            offset=float(model.offset),
            tolerance=luck.tolerance,
            delay=scenario.delay,
            batch=scenario.batch,
        )
        estimates = state.arm_field("estimate")
        self._no_trace = loop.Trace(NO_PULLS, state.arm_field("n"), estimates, self.policy.starts_with_estimates)

    def _visitors_from(self, arrivals: Arrivals) -> Visitors:
        show = arrivals.show_address if uses_context(self.policy) else 0
        return Visitors(show, arrivals.state.clock, arrivals.shown, self.copies, arrivals.numbers, self.tally)

    @property
    def seen(self) -> Floats:
        """The rewards that have arrived, by arm and lane."""
        return rewards_seen(self.copies, self.state) if self.copies.shelf.size else self.state.arm_field("n")

    @property
    def pulls(self) -> Floats:
        """By arm and run."""
        pulls = self.by_run(self.seen + self._mail.unseen)
        if self.stopper:
            pulls += self.stopper.answers(len(pulls)) * (self.state.values()["s"] - self.stop_step)
        return pulls

    @property
    def stop_step(self) -> Floats:
        """By run, or 0."""
        return self._race.stop_step if self._race else np.zeros(self.state.lanes)

    def state_for(self, segment: int) -> State:
        """A snapshot of the first run's copy for this segment."""
        return state_of_copy(self.copies, self.state, segment)

    def by_run(self, by_lane: Floats) -> Floats:
        return self.stopper.by_run(by_lane) if self.stopper else by_lane

    def arrays(self) -> list[NDArray[Any]]:
        """All that a step changes, apart from the curves."""
        stopping = self.stopper.arrays() if self.stopper else []
        own = [self.state.header, self.state.cells, self.state.store, self.copies.shelf]
        return [*own, self.tally, *self._mail, *self.score.sums, *stopping]

    def play(self, start: int, stop: int) -> None:
        """Play the slice of luck just drawn."""
        self._advance(self._seat, self._no_trace, start, stop)
        if self.stopper:
            self.stopper.note_slice(start)

    def trace(self, start: int, stop: int, choice: int | None = None) -> NDArray[Any]:
        """The same, and return the first run's pulls. A given `choice` takes the place of the policy's own."""
        seat = self._seat
        if choice is not None:
            self._overrule(start, choice)
            seat = seat._replace(choose=0, rescores=False)
        pulls = np.empty(stop - start, loop.PULL)
        self._advance(seat, self._no_trace._replace(pulls=pulls), start, stop)
        return pulls

    def _overrule(self, step: int, choice: int) -> None:
        """The policy still chooses, since that is when it sets itself up and works out its chances."""
        self._advance(self._seat._replace(learn=0), self._no_trace, step, step + 1)
        self._seat.choice[:] = choice
        if isinstance(self.policy, ChancePolicy):
            self._seat.choice_chance[:] = self.state.arm_field("score")[choice] / self.state.run_field("_chance_sum")

    def next_choice(self, step: int) -> State:
        """A copy of the state just after the next choice, before anything is learnt."""
        before = self.state.snapshot()
        self._advance(self._seat._replace(learn=0), self._no_trace, step, step + 1)
        chosen = self.state.snapshot()
        self.state.header[:] = before.header
        self.state.cells[:] = before.cells
        self.state.store[:] = before.store
        return chosen

    def answer(self) -> Floats:
        """By arm and run: the chance that the policy would ship that arm now. Arms that tie share it."""
        if not self.instance.call(policy_kernels.answer):
            raise self._mistake(policy_kernels.answer)
        scores = self.by_run(self.state.arm_field("score"))
        leading = scores == scores.max(axis=0)
        if self.stopper:
            leading = np.where(self.stop_step > 0, self.stopper.answers(len(scores)), leading)
        return leading / leading.sum(axis=0)  # type: ignore[no-any-return]

    def error_of(self, answer: Floats, merits: Floats, offset: float) -> Floats:
        """By run: the answer's observed merit when it was given, minus its true one. 0 if it has had no reward."""
        state = self.state
        observed = weighted(answer, self.by_run(state.arm_field("mean")))
        if {"committed", "committed_mean"} <= set(state.layout.run_fields):
            has_committed = (self.by_run(state.run_field("committed")) > 0) & (self.stop_step == 0)
            observed = np.where(has_committed, self.by_run(state.run_field("committed_mean")), observed)
        has_reward = weighted(answer, self.by_run(state.arm_field("n"))) > 0
        return np.where(has_reward, observed - offset - weighted(answer, merits), 0.0)

    def _advance(self, seat: loop.Seat, trace: loop.Trace, start: int, stop: int) -> None:
        self._luck.rewards.state.attach(choices=self._house.pulled)
        if self._luck.arrivals:
            self._luck.arrivals.state.attach(x=self.state.buffers["x"])
        kind = (self._visitors is not None, self._race is not None)
        advance = loop.advance_uncompiled if self._is_uncompiled else loop.compiled_loop(*kind)
        outcome = advance(seat, self._house, self._mail, self._visitors, self._race, self.score, trace, start, stop)
        if outcome == loop.PAY_FAILED:
            raise self._luck.mistake(self._luck.rewards, world_kernels.pay)
        if outcome != loop.FINE:
            kernels = {loop.CHOOSE_FAILED: self.choose, loop.LEARN_FAILED: policy_kernels.learn}
            raise self._mistake(kernels.get(outcome, policy_kernels.judge))

    def _mistake(self, kernel: Kernel) -> PolicyError:
        kind = type(self.policy)
        step = self.state.values()["s"]
        hook, problem = self._fault_in_state(kernel)  # before the call is repeated
        if error := self.instance.exception_in(kernel):
            return PolicyError(f"{located(error, source_file(kind))} (policy '{kind.name}', step {step:,})")
        return PolicyError(f"{where_hook(kind, hook)}: at step {step:,}, {hook} of policy '{kind.name}' {problem}.")

    def _fault_in_state(self, kernel: Kernel) -> tuple[str, str]:
        """The hook that is to blame, and what it did."""
        if kernel is policy_kernels.learn:
            return "learn", "raised an exception"
        if kernel is policy_kernels.judge:
            return "should_stop", "raised an exception"
        scoring = "index"
        rule = "Every path must return a number"
        if kernel is policy_kernels.answer:
            scoring = "answer_score"
        elif isinstance(self.policy, ChancePolicy):
            scoring = "chance" if self.policy.overrides("chance") else "preference"
            rule = "Chances must be finite, from 0 up"
        scores = self.state.arm_field("score")
        choices = self.state.run_field("choice")
        if np.isnan(scores).any():
            return scoring, f"gave NaN for arm {np.argwhere(np.isnan(scores))[0, 0] + 1}. Look for 0/0 or ∞-∞"
        wrong = choices[~((choices >= 0) & (choices < len(scores)))]
        if len(wrong):
            return "choose", f"gave arm {wrong[0]:g}, but arms are numbered from 0 to {len(scores) - 1}"
        return scoring, f"gave scores that cannot be used. {rule}"
