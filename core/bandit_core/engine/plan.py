"""What every block of an experiment needs, worked out once. It is all that a cluster's workers are sent."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.compiler.assistant import Task, compile_together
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
    def _rewards_recipe(self) -> Recipe:
        scenario = self.experiment.scenario
        return rewards_recipe(type(scenario.world.rewards), scenario.draws_means, bool(scenario.segments))

    @cached_property
    def rewards(self) -> Part:
        return self._part(self.experiment.scenario.world.rewards, self._rewards_recipe)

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
        recipe = self._recipe_of(policy)
        arrays = recipe.layout.run_arrays + recipe.layout.arm_arrays
        shapes = shapes_of(policy, arrays, scenario.size, self.experiment.steps, features)
        part = self._part(policy, recipe)
        return part._replace(values=values, shapes=shapes, features=self._features_seen_by(policy))

    def _features_seen_by(self, policy: Policy) -> int:
        return feature_count(policy, self.experiment.scenario.feature_count) if sees_features(type(policy)) else 0

    def _recipe_of(self, policy: Policy) -> Recipe:
        return policy_recipe(policy, self.experiment.scenario.reward_model, self._features_seen_by(policy))

    @cached_property
    def referee(self) -> Part:
        return self._part(Referee(), referee_recipe(self.experiment.scenario.reward_model.family))

    def compile(self, has_a_spare_core: bool) -> None:
        """Do now what the first block would otherwise wait for."""
        if has_a_spare_core and not self.debug:
            compile_together([*self._built_in_builds(), *self._loop_builds()])
        _ = self.rewards, self.motions, self.arrivals, self.players
        for build_loop in self._loop_builds():
            build_loop()
        if any(policy.stop_rule in ("sequential", "z-test") for policy in self.policies):
            _ = self.referee

    def _built_in_builds(self) -> list[Task]:
        recipes = [self._recipe_of(policy) for policy in self.policies if policy.is_built_in()]
        if self.experiment.scenario.world.rewards.is_built_in():
            recipes.insert(0, self._rewards_recipe)
        return [partial(build, recipe, False) for recipe in dict.fromkeys(recipes)]

    def _loop_builds(self) -> list[Task]:
        has_context = self.experiment.scenario.context is not None
        kinds = {policy.can_stop for policy in self.policies}
        return [partial(compiled_loop, has_context, can_stop) for can_stop in kinds]
