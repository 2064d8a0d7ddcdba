from math import inf, sqrt
from typing import Any, ClassVar

import numpy as np

from bandit_core.hooks.hooked import parameter
from bandit_core.hooks.layout import Array, symmetric, vector
from bandit_core.maths.vectors import add_identity, add_outer, add_scaled, dot, multiply
from bandit_core.policies.contract import Policy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.worlds.reward_model import RewardModel

Fit = Any  # an arm or a run with the arrays below, which a type checker would take for numbers


def doubt(run: Run, leverage: float) -> float:
    """u, from xᵀA⁻¹x."""
    return run.width / 2 * sqrt(max(leverage, 0.0))


class Regression(Policy):
    """A ridge regression of each arm's rewards on the features: A = ridge·I + Σxxᵀ, and θ̂ = A⁻¹Σrx."""

    arm_state = ("estimate", "leverage", vector("weights", "features"), symmetric("inverse", "features"))
    run_state: ClassVar[tuple[str | Array, ...]] = (vector("gain", "features"),)
    starts_with_estimates = True

    ridge: float = parameter(1.0, "How strongly the weights are held to 0 at first.", symbol="λ", ge=1e-4, le=1e12)
    intercept: bool = parameter(True, "End the features with a constant 1.")

    def start(self, arm: Fit, run: Run) -> None:
        add_identity(arm.inverse, 1 / self.ridge, len(run.x))

    def prepare(self, run: Fit) -> None:
        for arm in run.arms:
            arm.estimate = dot(arm.weights, run.x)

    def learn(self, arm: Fit, run: Fit, reward: float) -> None:
        """Sherman and Morrison's update. The weights move by their own error, so rounding cannot build up in them."""
        multiply(arm.inverse, run.x, run.gain)
        step = 1 / (1 + dot(run.gain, run.x))
        add_scaled(arm.weights, step * (reward - dot(arm.weights, run.x)), run.gain)
        add_outer(arm.inverse, -step, run.gain)

    def answer_score(self, arm: Arm, run: Run) -> float:
        return arm.mean if arm.n else -inf

    def tries_each_arm(self, model: RewardModel) -> bool:
        return False

    def details(self, arm: Fit, run: Run) -> dict[str, float]:
        # This is not compiled, and `run.quadratic` would take long as plain Python.
        rows, columns = np.tril_indices(len(run.x))
        pairs = run.x[rows] * run.x[columns] * (2 - (rows == columns))
        return {"doubt": doubt(run, arm.inverse[: len(pairs)] @ pairs)}

    def explain_update(self, before: Fit, after: Fit, run: Run, reward: float, words: Words) -> str:
        old, new = (words.value(arm.weights @ run.x) for arm in (before, after))
        return f"A reward of {words.plain_value(reward)} moves Q for its visitor from {old} to {new}."


class DoubtingRegression(Regression):
    """It adds a multiple of each arm's doubt to its estimate."""

    alpha: float = parameter(1.0, "How much the doubt counts.", symbol="α", ge=0, le=1e6)

    def prepare(self, run: Fit) -> None:
        for arm in run.arms:
            arm.estimate = dot(arm.weights, run.x)
            arm.leverage = run.quadratic(arm.inverse)

    def details(self, arm: Arm, run: Run) -> dict[str, float]:
        return {"doubt": doubt(run, arm.leverage)}
