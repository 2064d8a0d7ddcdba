"""The keys of a scenario, and which of them go together."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.fields import FieldInfo

from bandit_core.common.errors import InputError, PolicyError, check_known, suggestion
from bandit_core.common.limits import MAX_ARMS, MAX_FEATURES, MAX_STEPS
from bandit_core.common.settings import Settings
from bandit_core.common.text import brief
from bandit_core.data.observations import Observations
from bandit_core.data.source import DataSource
from bandit_core.experiment.world import (
    built_in_keys,
    home_of_key,
    keys_in_use,
    motion_classes,
)
from bandit_core.hooks.registry import canonical
from bandit_core.worlds.catalogue import REWARDS
from bandit_core.worlds.contexts.segments import Segment, read_segments
from bandit_core.worlds.contract import Real, check_one_for_each_arm

GOALS = ("maximize", "minimize")
SET_BY_A_TABLE = ("rewards", "means", "arms", "features", "names", "segment")
WAYS_TO_SET_ARMS = ("means", "arms", "segment")


class ScenarioKeys(Settings):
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

    @property
    def observed(self) -> Observations | None:
        return self.data.observed if self.data else None

    @property
    def size(self) -> int:
        if self.observed:
            return len(self.observed.arms)
        if self.segment:
            return len(self.segment[0].means)
        return self.arms or len(self.means or ())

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
