"""The arms that policies face, and how their rewards arrive."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from numpy.typing import ArrayLike
from pydantic import ConfigDict, Field, model_validator
from pydantic.fields import FieldInfo

from bandit_core.common.errors import InputError, PolicyError, check_known, suggestion
from bandit_core.common.limits import MAX_ARMS, MAX_FEATURES, MAX_STEPS
from bandit_core.common.settings import Settings
from bandit_core.common.text import brief, count_of, printable
from bandit_core.data.inference.evidence import Evidence, weigh
from bandit_core.data.inference.planning import fair_test_sizes
from bandit_core.data.observations import Observations
from bandit_core.data.source import DataSource
from bandit_core.experiment.world import (
    World,
    built,
    built_in_keys,
    context_of_table,
    home_of_key,
    keys_in_use,
    motion_classes,
    rewards_of_table,
    written_out,
)
from bandit_core.hooks.hooked import takes_a_number
from bandit_core.hooks.locating import blaming_plugins
from bandit_core.hooks.registry import canonical
from bandit_core.worlds.catalogue import REWARDS
from bandit_core.worlds.contexts.base import Context
from bandit_core.worlds.contexts.features import DrawnFeatures, FeatureKeys
from bandit_core.worlds.contexts.segments import Segment, Segments, read_segments
from bandit_core.worlds.contract import Real, Rewards, check_one_for_each_arm
from bandit_core.worlds.reward_model import RewardModel
from bandit_core.worlds.state import TrueArm

GOALS = ("maximize", "minimize")
SET_BY_A_TABLE = ("rewards", "means", "arms", "features", "names", "segment")
WAYS_TO_SET_ARMS = ("means", "arms", "segment")


class Scenario(Settings):
    """Besides these keys, it has the parameters of its rewards and motions, such as `sd` and `drift`."""

    model_config = ConfigDict(extra="allow")

    rewards: str | None = Field(default=None, description="The kind of reward that a pull gives.")
    means: tuple[Real, ...] | None = Field(default=None, description="Each arm's mean or chance, such as 0.1, 0.2.")
    arms: int | None = Field(
        default=None, description="Instead of means: arms drawn anew for each run.", ge=1, le=MAX_ARMS
    )
    features: int | None = Field(
        default=None, description="With arms: the features of each visitor, which set the means.", ge=1, le=MAX_FEATURES
    )
    segment: tuple[Segment, ...] | None = Field(
        default=None, description="Instead of means: kinds of visitor, each with its own."
    )
    names: tuple[str, ...] | None = Field(default=None, description="A name for each arm. Empty: numbers.")
    goal: Literal["maximize", "minimize"] = Field(default="maximize", description="Minimize for costs and durations.")
    motion: str | None = Field(default=None, description="A way of your own for the arms to move.")
    delay: int = Field(default=0, description="Steps until a reward is ready.", ge=0, le=MAX_STEPS)
    batch: int = Field(default=1, description="Ready rewards arrive after every this many steps.", ge=1, le=MAX_STEPS)
    data: DataSource | None = Field(default=None, description="A table of your own, to take the arms from.")

    if TYPE_CHECKING:  # lists and plain dicts are accepted, and stored as tuples and settings

        def __init__(self, *, rewards: str | None = None, means: ArrayLike | None = None, **keys: Any) -> None: ...

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)  # type: ignore[misc]
        except AttributeError:
            if name.startswith("_") or name not in built_in_keys():
                raise
            return built_in_keys()[name]

    @model_validator(mode="before")
    @classmethod
    def _normalise_words(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        values = {key: value for key, value in values.items() if value is not None or key in cls.model_fields}
        for key in ("rewards", "motion"):
            if isinstance(values.get(key), str):
                values[key] = canonical(values[key])
        if "segment" in values:
            values["segment"] = read_segments(values["segment"])
        if isinstance(values.get("goal"), str):
            values["goal"] = values["goal"].strip().lower().replace("mise", "mize")
            check_known("goal", values["goal"], GOALS)
        return values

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

    def _implied_rewards(self, given: Mapping[str, Any]) -> str:
        if "trials" in given:
            return "binomial"
        means = self.means or [mean for segment in self.segment or () for mean in segment.means]
        are_chances = means and "sd" not in given and all(0 <= mean <= 1 for mean in means)
        return "bernoulli" if are_chances or "payouts" in given else "gaussian"

    def _world_keys(self, keys: Mapping[str, Any]) -> dict[str, FieldInfo]:
        return _world_keys(
            self.rewards, self.motion, bool(self.data), self.arms is not None, {**keys, "features": self.features}
        )

    def _check_keys(self, given: Mapping[str, Any], declared: Mapping[str, FieldInfo]) -> None:
        for key in declared.keys() & type(self).model_fields.keys():
            raise PolicyError(f"A world's parameter cannot be called '{key}', which is a key of every scenario.")
        unused = [key for key in given if key not in declared]
        for key in unused:
            if key not in built_in_keys():
                known = [*type(self).model_fields, *declared, *built_in_keys()]
                raise InputError(f"Unknown key {brief(key)}. {suggestion(key, dict.fromkeys(known))}", key)
        unused = [key for key in unused if given[key] != built_in_keys()[key]]
        if self.data and (clashes := [*(key for key in SET_BY_A_TABLE if getattr(self, key)), *unused]):
            raise InputError(f"{clashes[0]} cannot be combined with data, which sets the arms. Remove one.", clashes[0])
        if unused and len(self._ways_to_set_arms) == 1:
            problem = f"{unused[0]} applies only to {home_of_key(unused[0])}."
            raise InputError(f"{problem} Remove it, or change the scenario.", unused[0])

    @property
    def _ways_to_set_arms(self) -> list[str]:
        return [key for key in WAYS_TO_SET_ARMS if getattr(self, key) is not None]

    def _check_arms(self) -> None:
        if self.data:
            return
        ways = self._ways_to_set_arms
        if self.features and ways != ["arms"]:
            raise InputError("features needs arms that are drawn, such as arms = 5, in place of any means.", "features")
        if self.segment and len(ways) > 1:
            raise InputError(f"Each segment has its own means, so {ways[0]} has no use. Remove one.", ways[0])
        if self.means is not None and self.arms is not None:
            raise InputError("A scenario takes either means or arms, not both. Remove arms to keep the means.", "arms")
        if not ways:
            raise InputError("A scenario needs either means, such as [0.1, 0.2], or a number of arms.", "means")
        if not self.segment and not 1 <= self.size <= MAX_ARMS:
            raise InputError(f"means has {self.size:,} values, but it must have from 1 to {MAX_ARMS:,}.", "means")
        if self.names is not None:
            check_one_for_each_arm(self.names, self.size, "names", "names")
            name, times = Counter(self.names).most_common(1)[0]
            if times > 1:
                raise InputError(f"names has {brief(name)} twice. Give each arm its own.", "names")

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

    def table(self) -> dict[str, Any]:
        """Plain data, with None for each built-in key that is not in use."""
        return self.model_dump(mode="json") | {key: _plain(getattr(self, key)) for key in built_in_keys()}

    def edit(self, **changes: Any) -> Self:
        """A validated copy. Keys that the changes leave without a use are dropped."""
        for way in WAYS_TO_SET_ARMS:
            if changes.get(way) is not None:
                changes = dict.fromkeys(WAYS_TO_SET_ARMS) | changes
                if way != "arms":
                    changes = {"features": None} | changes
        merged = self.fields() | changes
        words = [merged[key] if isinstance(merged[key], str) else None for key in ("rewards", "motion")]
        before = self._world_keys(self.model_extra or {})
        after = _world_keys(words[0], words[1], bool(merged["data"]), merged["arms"] is not None, merged)
        # A default belongs to its own world: the sd of beta rewards cannot be a Gaussian's 1.
        dropped = [key for key, field in before.items() if key not in after or getattr(self, key) == field.default]
        return super().edit(**dict.fromkeys(dropped) | changes)

    if TYPE_CHECKING:

        @property
        def world(self) -> World: ...

    @property
    def observed(self) -> Observations | None:
        return self.data.observed if self.data else None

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

    @property
    def size(self) -> int:
        if self.observed:
            return len(self.observed.arms)
        if self.segment:
            return len(self.segment[0].means)
        return self.arms or len(self.means or ())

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


def _world_keys(
    rewards: str | None, motion: str | None, has_table: bool, drawn: bool, keys: Mapping[str, Any]
) -> dict[str, FieldInfo]:
    kind = REWARDS.find(rewards) if rewards and not has_table else None
    has_range = keys.get("low") is not None or keys.get("high") is not None
    return keys_in_use(kind, motion_classes(motion, has_table), drawn, has_range, keys.get("features") is not None)


def _plain(value: Any) -> Any:
    if isinstance(value, Settings):
        return value.model_dump(mode="json")
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
