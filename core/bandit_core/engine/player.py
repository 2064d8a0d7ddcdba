"""One policy playing a block of runs."""

import ctypes
from math import prod
from typing import Any

import numpy as np

from bandit_core.common.errors import PolicyError
from bandit_core.compiler.loop_guard import guarded_in_python
from bandit_core.compiler.mistakes import where
from bandit_core.compiler.programs import Program, call_from_python, python_callback
from bandit_core.engine import loop
from bandit_core.engine.luck import POLICY, Luck
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.plugins import located, source_file
from bandit_core.experiment.sizing import pending_size
from bandit_core.policies.contract import Policy
from bandit_core.policies.state import HEADER, RUN_FIELDS, Floats, Frame

NO_TRACE = np.empty((0, 5))


class Player:
    def __init__(
        self, experiment: Experiment, policy: Policy, program: Program, luck: Luck, runs: int, ends: Any
    ) -> None:
        scenario, model, lanes = experiment.scenario, experiment.scenario.reward_model, luck.keys.shape[1]
        self.policy, self._luck, self._ends = policy, luck, ends
        self.program, debug = program, not program.addresses
        layout, slots = self.program.layout, policy.memory_size(scenario.size, experiment.steps)
        rows = len(layout.run_fields) + scenario.size * len(layout.arm_fields) + slots
        self.state = _aligned(layout.header_size + rows * lanes)
        header = {"k": scenario.size, "horizon": experiment.steps, "lanes": lanes, "slots": slots}
        header |= {"s": 1, "width": policy.reward_width(model), "trials": model.trials, "reward_origin": model.origin}
        values = [*(header.get(name, 0) for name in HEADER), *policy.fields().values()]
        self.state[: len(values)] = [np.nan if value is None else value for value in values]
        self.cells = self.state[layout.header_size :].reshape(rows, lanes)
        self.cells[RUN_FIELDS.index("key")] = luck.keys[POLICY].view(np.float64)
        self.pending = _aligned(pending_size(scenario, experiment.steps), 3, lanes)
        self.tally = _aligned(loop.TALLY_ROWS, lanes)
        self.unseen = np.zeros((scenario.size, lanes))  # pulls whose rewards are still on their way
        self.moments = np.zeros((len(ends), loop.MEAN, 2))
        self._error: Exception | None = None
        self._callbacks = [python_callback(lambda n=n: self._in_python(n)) for n in range(3)] if debug else []  # type: ignore[misc]
        addresses = [ctypes.cast(each, ctypes.c_void_p).value for each in self._callbacks] or self.program.addresses
        self._answer_address = int(addresses[2] or 0)
        arm_rows = [len(layout.run_fields) + layout.arm_row(name) * scenario.size for name in ("n", "estimate")]
        flags = [*arm_rows, policy.starts_with_estimates]
        self._wiring = np.array([*addresses[:2], policy.learns_from_scores, runs, *flags], np.int64)

    def frame(self) -> Frame:
        return Frame(self.policy, self.program.layout, self.state)

    @property
    def pulls(self) -> Floats:
        return self.frame().arm_field("n") + self.unseen

    def play(self, start: int, stop: int, trace: Floats = NO_TRACE, choice: int | None = None) -> None:
        """Play the slice of luck just drawn. A given `choice` takes the place of the policy's own."""
        if choice is not None:
            self.cells[loop.CHOICE] = choice
        self._advance(self._wiring if choice is None else self._without(loop.CHOOSE), start, stop, trace)

    def next_choice(self, step: int) -> Frame:
        """A copy of the state just after the next choice, before anything is learnt."""
        before = self.state.copy()
        self._advance(self._without(loop.LEARN), step, step + 1, NO_TRACE)
        chosen, self.state[:] = self.state.copy(), before
        return Frame(self.policy, self.program.layout, chosen)

    def answer_scores(self) -> Floats:
        """By arm and run. The highest marks the arm that the policy would ship now."""
        if not call_from_python(self._answer_address, self.state):
            raise PolicyError(self._diagnose(loop.ANSWER_FAILED))
        return self.frame().arm_field("score")

    def _without(self, kernel: int) -> Any:
        return np.where(np.arange(len(self._wiring)) == kernel, 0, self._wiring)

    def _advance(self, wiring: Any, start: int, stop: int, trace: Floats) -> None:
        luck = self._luck
        own = (self.state, self.cells, self.pending, self.tally, self.unseen, self.moments, self._ends)
        outcome = loop.compiled_loop()(luck.arms, wiring, *own, luck.means, luck.best, luck.noise, start, stop, trace)
        if outcome != loop.FINE:
            raise PolicyError(self._diagnose(outcome))

    def _in_python(self, kernel: int) -> bool:
        try:
            return self.program.kernels[kernel](self.frame())
        except Exception as error:
            self._error = error
            return False

    def _diagnose(self, outcome: int) -> str:
        """Compiled code can only say that it failed. Repeating the call as plain Python finds where and why."""
        frame, kind = self.frame(), type(self.policy)
        step, file = frame.header["s"], source_file(kind)
        scores, choices = frame.arm_field("score").copy(), self.cells[loop.CHOICE].copy()
        if self._error is None:
            with np.errstate(all="ignore"), guarded_in_python():
                self._in_python(outcome - loop.CHOOSE_FAILED)
        if self._error:
            return f"{located(self._error, file)} (policy '{kind.name}', step {step:,})"
        scoring = next(hook for hook in ("chance", "preference", "index") if hook == "index" or hook in vars(kind))
        if outcome == loop.ANSWER_FAILED:
            scoring = "answer_score"
        hook, problem = "learn", "raised an exception"
        if np.isnan(scores).any():
            hook, problem = scoring, f"gave NaN for arm {np.argwhere(np.isnan(scores))[0, 0] + 1}. Look for 0/0 or ∞-∞"
        elif len(wrong := choices[~((choices >= 0) & (choices < len(scores)))]):
            hook, problem = "choose", f"gave arm {wrong[0]:g}, but arms are numbered from 0 to {len(scores) - 1}"
        elif outcome == loop.CHOOSE_FAILED:
            rule = "Every path must return a number" if scoring == "index" else "Chances must be finite, from 0 up"
            hook, problem = scoring, f"gave scores that cannot be used. {rule}"
        line = vars(kind)[hook].__code__.co_firstlineno if hook in vars(kind) else None
        return f"{where(kind, line)}: at step {step:,}, {hook} of policy '{kind.name}' {problem}."


def _aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line, where vector loads are quickest."""
    size = prod(shape)
    spare = np.zeros(size + 7)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size].reshape(shape)
