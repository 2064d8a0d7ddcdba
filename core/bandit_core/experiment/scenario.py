"""The arms that policies face, and how their rewards arrive."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike
from pydantic import model_validator
from pydantic.fields import FieldInfo

from bandit_core.common.text import count_of, printable
from bandit_core.data.inference.evidence import Evidence, weigh
from bandit_core.data.inference.planning import fair_test_sizes
from bandit_core.experiment.scenario_keys import SET_BY_A_TABLE, ScenarioKeys
from bandit_core.experiment.world import (
    World,
    built,
    context_of_table,
    motion_classes,
    rewards_of_table,
    written_out,
)
from bandit_core.hooks.hooked import takes_a_number
from bandit_core.hooks.locating import blaming_plugins
from bandit_core.worlds.catalogue import REWARDS
from bandit_core.worlds.contexts.base import Context
from bandit_core.worlds.contexts.features import DrawnFeatures, FeatureKeys
from bandit_core.worlds.contexts.segments import Segments
from bandit_core.worlds.contract import Rewards
from bandit_core.worlds.reward_model import RewardModel
from bandit_core.worlds.state import TrueArm


class Scenario(ScenarioKeys):
    """Its keys, and the world that follows from them."""

    if TYPE_CHECKING:  # lists and plain dicts are accepted, and stored as tuples and settings

        def __init__(self, *, rewards: str | None = None, means: ArrayLike | None = None, **keys: Any) -> None: ...

    @model_validator(mode="after")
    @blaming_plugins()
    def _complete(self) -> Self:
        if "world" in vars(self):  # pydantic validates again when it is put into an experiment
            return self
        given = dict(self.model_extra or {})
        if not self.data:
            vars(self)["rewards"] = self.rewards or self._implied_rewards(given)
        declared = self._world_keys(given)
        self._check_keys(given, declared)
        self._check_arms()
        rewards = rewards_of_table(self.data) if self.data else built(REWARDS.find(str(self.rewards)), given)
        motions = [built(kind, given) for kind in motion_classes(self.motion, has_table=bool(self.data))]
        feature_keys = built(FeatureKeys, given if self.features else {})
        active = tuple(motion for motion in motions if motion.is_active())
        world = World(written_out(rewards, self.size), active, self._context(rewards, feature_keys))
        world.check(self._set_means(world.context), self.size)
        # Each key in use now has its checked value or its default.
        values = {key: value for part in (feature_keys, rewards, *motions) for key, value in part.fields().items()}
        object.__setattr__(self, "__pydantic_extra__", {key: values[key] for key in declared})
        vars(self)["world"] = world
        _ = self.reward_model, world.jumps  # so that a mistake in a plug-in shows now
        if world.users_classes:
            _ = self.span_of_set_means, self.summary()
        return self

    def _context(self, rewards: Rewards, feature_keys: FeatureKeys) -> Context | None:
        if self.observed:
            return context_of_table(self.observed)
        if self.features:
            return DrawnFeatures.of(self.features, feature_keys, rewards)
        return Segments.of(self.segment) if self.segment else None

    def _set_means(self, context: Context | None) -> Sequence[float]:
        """All that are given before any motion. Empty where they are drawn."""
        if isinstance(context, Segments):
            return context.means.ravel().tolist()
        return self.means or self._observed_means or ()

    def declared(self) -> dict[str, FieldInfo]:
        """The keys that this scenario has a use for, in the order of a form."""
        own = type(self).model_fields
        first = () if self.data else SET_BY_A_TABLE
        keys = {key: own[key] for key in first} | self._world_keys(self.model_extra or {})
        if self.context and not self.context.can_move:
            of_motions = {key for kind in motion_classes(None) for key in kind.model_fields}
            keys = {key: field for key, field in keys.items() if key not in of_motions}
        return keys | {key: own[key] for key in own if key not in SET_BY_A_TABLE}

    def numeric_keys(self) -> list[str]:
        """Those in use that take a single number, and so can be swept."""
        keys = [key for key, field in self.declared().items() if takes_a_number(field)]
        switches = {"arms": self.arms, "features": self.features, "period": self.season}
        return [key for key in keys if switches.get(key, True)]

    if TYPE_CHECKING:

        @property
        def world(self) -> World: ...

    @property
    def _observed_means(self) -> tuple[float, ...] | None:
        return tuple(arm.mean for arm in self.observed.arms) if self.observed else None

    @property
    def draws_truth(self) -> bool:
        """Whether each run draws its means from what a table allows."""
        return self.data is not None and self.has_a_test and self.data.truth == "drawn"

    @property
    def has_a_test(self) -> bool:
        """Whether it has a table of pulls, as opposed to none or a labelled one."""
        return self.observed is not None and not self.observed.labelled

    @property
    def draws_means(self) -> bool:
        """Whether each run has its own arms, each with one mean."""
        return bool(self.arms) and not self.features

    @property
    def context(self) -> Context | None:
        return self.world.context

    @property
    def segments(self) -> Segments | None:
        """Its context, if that is of segments: its own, or those of a table."""
        return self.context if isinstance(self.context, Segments) else None

    @property
    def segment_count(self) -> int:
        return self.segments.size if self.segments else 1

    @property
    def feature_count(self) -> int:
        return self.context.size if self.context else 0

    @property
    def sign(self) -> float:
        return 1.0 if self.goal == "maximize" else -1.0

    @property
    def evidence(self) -> Evidence | None:
        """What its table says of each arm."""
        if not self.data or not self.has_a_test:
            return None
        return weigh(self.data.observations, self.data.control_place, self.sign)

    def fair_test_sizes(self, steps: int) -> tuple[int, ...]:
        """Sizes for an A/B test that give it a fair hearing on this scenario's table."""
        return fair_test_sizes(self.data.observations, steps, self.sign) if self.data and self.has_a_test else ()

    @cached_property
    def arm_names(self) -> list[str]:
        names = [arm.name for arm in self.observed.arms] if self.observed else self.names
        return [printable(name) for name in names] if names else [str(arm + 1) for arm in range(self.size)]

    @property
    def first_means(self) -> Sequence[float] | None:
        """The means or chances at step 1, unless they are drawn or depend on a context. For a table, those observed."""
        if self.context:
            return None
        return self._observed_means or self.world.jumps.get(1, self.means)

    def expected_rewards(self, means: Sequence[float]) -> list[float]:
        return [float(self.world.rewards.expected(TrueArm(number, mean))) for number, mean in enumerate(means)]

    @property
    def mean_rewards(self) -> list[float] | None:
        """Each arm's mean reward before it moves, over all visitors, unless arms are drawn per run."""
        if self.observed:
            return [arm.mean for arm in self.observed.arms]
        if segments := self.segments:
            by_segment = [self.expected_rewards(means) for means in segments.means.tolist()]
            return (segments.shares @ by_segment).tolist()  # type: ignore[no-any-return]
        return self.expected_rewards(self.first_means) if self.first_means else None

    @cached_property
    def span_of_set_means(self) -> tuple[float, ...]:
        """The least and the most of the mean rewards that `means` and any changes set. Empty if there are none."""
        of_segments = self.segments.means.tolist() if self.segments else []
        phases = [means for means in (self.means, *self.world.jumps.values(), *of_segments) if means]
        expected = [reward for means in phases[:100] for reward in self.expected_rewards(means)]
        return (min(expected), max(expected)) if expected else ()

    @property
    def stationary(self) -> bool:
        return not self.world.motions

    @cached_property
    def reward_model(self) -> RewardModel:
        means = self.first_means or self._set_means(self.context)
        return self.world.reward_model([self.center] if self.features else means, self.sign)

    def summary(self) -> str:
        arms = count_of(self.size, f"{self.world.rewards.name} arm")
        parts = [f"{arms} drawn per run" if self.arms else arms]
        if self.context:
            parts.append(self.context.summary())
        parts += [motion.summary() for motion in self.world.motions]
        if self.delay:
            parts.append(f"delay {self.delay:,}")
        if self.batch > 1:
            parts.append(f"batches of {self.batch:,}")
        if self.goal == "minimize":
            parts.append("lower is better")
        return ", ".join(parts)
