"""What every block of an experiment needs, worked out once. It is all that a cluster's workers are sent."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.compiler.classes import lists_of
from bandit_core.compiler.programs import Program, Recipe, build
from bandit_core.engine.arrivals import arrivals_of
from bandit_core.engine.loop import compiled_loop
from bandit_core.engine.recipes import motion_recipe, policy_recipe, referee_recipe, rewards_recipe
from bandit_core.engine.referee import Referee
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.sizing import bin_ends, sampled_points
from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.state import Shapes
from bandit_core.policies.contract import Policy
from bandit_core.policies.declarations import shapes_of
from bandit_core.policies.features import feature_count, sees_features


class Part(NamedTuple):
    """A policy or a piece of the world, ready for any block."""

    owner: Any
    program: Program
    lists: Mapping[str, NDArray[Any]]
    values: Mapping[str, float] = {}  # for its header
    shapes: Shapes = {}
    features: int = 0  # the length of a policy's `run.x`, if it reads that


@dataclass(frozen=True, eq=False)
class Plan:
    experiment: Experiment
    policies: list[Policy]
    bin_ends: NDArray[np.int64]
    debug: bool  # policies, and users' worlds, run as plain Python
    uncompiled: bool = False  # everything does

    @classmethod
    def of(cls, experiment: Experiment, debug: bool = False) -> "Plan":
        return cls(experiment, [each.policy for each in experiment.lineup], bin_ends(experiment.steps), debug)

    @cached_property
    def sampled(self) -> list[int]:
        return sampled_points(self.bin_ends).tolist()  # type: ignore[no-any-return]

    def _part(self, owner: Hooked, recipe: Recipe) -> Part:
        is_debugged = self.debug and (isinstance(owner, Policy) or not owner.is_built_in())
        return Part(owner, build(recipe, is_debugged or self.uncompiled), lists_of(owner))

    @cached_property
    def rewards(self) -> Part:
        scenario = self.experiment.scenario
        rewards = scenario.world.rewards
        return self._part(rewards, rewards_recipe(type(rewards), scenario.draws_means, bool(scenario.segments)))

    @cached_property
    def arrivals(self) -> Program | None:
        context = self.experiment.scenario.context
        return build(arrivals_of(context).recipe(), self.uncompiled) if context else None

    @cached_property
    def motions(self) -> list[Part]:
        recipes = [(motion, motion_recipe(type(motion))) for motion in self.experiment.scenario.world.motions]
        return [self._part(motion, recipe) for motion, recipe in recipes if recipe]

    @cached_property
    def players(self) -> list[Part]:
        return [self._player(policy) for policy in self.policies]

    def _player(self, policy: Policy) -> Part:
        scenario = self.experiment.scenario
        model = scenario.reward_model
        prior = policy.prior_on(model)
        values = {
            "horizon": self.experiment.steps,
            "width": policy.reward_width(model),
            "trials": model.trials,
            "reward_origin": model.origin,
            "_prior_weight": prior.weight,
            "_prior_total": prior.total,
            "risk": policy.common.risk,
            "_risk": policy.common.risk,  # which a field of the policy's own cannot hide
            "_floor": policy.common.floor,
        }
        features = feature_count(policy, scenario.feature_count)
        seen = features if sees_features(type(policy)) else 0
        recipe = policy_recipe(policy, model, seen)
        arrays = recipe.layout.run_arrays + recipe.layout.arm_arrays
        shapes = shapes_of(policy, arrays, scenario.size, self.experiment.steps, features)
        return self._part(policy, recipe)._replace(values=values, shapes=shapes, features=seen)

    @cached_property
    def referee(self) -> Part:
        return self._part(Referee(), referee_recipe(self.experiment.scenario.reward_model.family))

    def compile(self) -> None:
        """Do now what the first block would otherwise wait for."""
        _ = self.rewards, self.motions, self.arrivals, self.players
        for policy in self.policies:
            compiled_loop(self.arrivals is not None, policy.can_stop)
            if policy.stop_rule in ("sequential", "z-test"):
                _ = self.referee
