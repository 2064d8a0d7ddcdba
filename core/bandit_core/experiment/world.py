"""A scenario's world: its rewards and motions, built from the keys that their classes declare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from pydantic.fields import FieldInfo

from bandit_core.common.errors import InputError, PolicyError, suggestion
from bandit_core.common.text import brief, listed
from bandit_core.data.observations import Observations
from bandit_core.data.source import DataSource
from bandit_core.hooks.hooked import Hooked
from bandit_core.worlds.catalogue import MOTIONS, REWARDS
from bandit_core.worlds.contexts.base import Context
from bandit_core.worlds.contexts.features import FeatureKeys
from bandit_core.worlds.contexts.segments import Segments
from bandit_core.worlds.contract import DRAWN_ONLY, Motion, Rewards, check_one_for_each_arm
from bandit_core.worlds.motions.changes import Changes
from bandit_core.worlds.reward_model import BOUNDED, GAUSSIAN, RewardModel
from bandit_core.worlds.rewards.resampled import Resampled, ResampledShares

WITH_A_TABLE = ("season",)  # the built-in motions that a table's arms can have


class Jump(NamedTuple):
    segment: int | None  # or all
    means: Sequence[float]


@dataclass(frozen=True, eq=False)
class World:
    rewards: Rewards
    motions: tuple[Motion, ...]  # only the active ones
    context: Context | None

    @cached_property
    def jumps(self) -> dict[int, Sequence[float]]:
        """New means, by the first step that has them. They may be those of just one segment."""
        return dict(sorted(pair for motion in self.motions for pair in motion.jumps().items()))

    @cached_property
    def jumps_by_segment(self) -> dict[int, list[Jump]]:
        """All of each step's jumps. One for all segments comes before those for single ones."""
        jumps: dict[int, list[Jump]] = {step: [] for step in self.jumps}
        for motion in self.motions:
            if isinstance(motion, Changes):
                for change in sorted(motion.change, key=lambda change: change.segment is not None):
                    jumps[change.step].append(Jump(self._place_of(change.segment), change.means))
            else:
                for step, means in motion.jumps().items():
                    jumps[step].append(Jump(None, means))
        return jumps

    def _place_of(self, segment: str | None) -> int | None:
        if segment is None:
            return None
        if not isinstance(self.context, Segments):
            raise InputError(f"A change names the segment {brief(segment)}, but there are none. Remove that.", "change")
        if segment not in self.context.names:
            advice = suggestion(segment, self.context.names)
            raise InputError(f"A change names the segment {brief(segment)}, which does not exist. {advice}", "change")
        return self.context.names.index(segment)

    @property
    def moves_at_every_step(self) -> bool:
        return any(motion.overrides(hook) for motion in self.motions for hook in Motion.HOOKS)

    @property
    def users_classes(self) -> list[type[Hooked]]:
        return [type(part) for part in (self.rewards, *self.motions) if not part.is_built_in()]

    def check(self, means: Sequence[float], arms: int) -> None:
        """`means` is empty where arms are drawn."""
        rewards = self.rewards
        if isinstance(self.context, Segments):
            for name, own_means in zip(self.context.names, self.context.means.tolist(), strict=True):
                rewards.check_range(own_means, f"Segment {brief(name)}", "segment")
                rewards.check(own_means)
        else:
            rewards.check_range(means, "means", "means")
            rewards.check(means)
        if not means and not self.context:
            self._check_drawing()
        if self.motions and self.context and not self.context.can_move:
            problem = f"Arms that depend on features cannot also move ({self.motions[0].summary()})"
            raise InputError(
                f"{problem}. Remove that, or use segments.", next(iter(self.motions[0].fields()), "motion")
            )
        later_means = [mean for jumps in self.jumps_by_segment.values() for jump in jumps for mean in jump.means]
        for motion in self.motions:
            motion.check(rewards, [*(means or rewards.drawn_means()), *later_means], arms)

    def _check_drawing(self) -> None:
        rewards = self.rewards
        low, high = rewards.drawn_means()
        if low > high:
            raise InputError(f"low is {low:g}, but it must be at most high, {high:g}.", "low")
        if rewards.overrides("first_mean") and not rewards.is_built_in():
            return
        is_spread = rewards.high is None and "spread" in type(rewards).model_fields
        rewards.check_range([high], "spread" if is_spread else "high", "spread" if is_spread else "high")
        rewards.check_range([max(low, rewards.lowest_mean) if low == 0 else low], "low", "low")

    def reward_model(self, means: Sequence[float] | None, sign: float) -> RewardModel:
        rewards = self.rewards
        if (ceiling := rewards.ceiling()) is not None:
            _check_declared(rewards, "ceiling", ceiling, least=1e-100)
            return RewardModel(BOUNDED, ceiling, rewards.trials_in_a_pull(), sign, offset=0.0 if sign > 0 else ceiling)
        means = means or rewards.drawn_means()
        sd = _check_declared(rewards, "largest_sd", rewards.largest_sd(means), least=0)
        origin = sign * float(np.mean(means)) if rewards.lowest_mean < 0 else 0.0
        # Formulas divide by the width, so no noise at all counts as very little.
        return RewardModel(rewards.family if sign > 0 else GAUSSIAN, 2 * max(sd, 1e-100), sign=sign, origin=origin)


def _check_declared(rewards: Rewards, method: str, value: float | None, least: float) -> float:
    if value is None:
        remedy = "Define ceiling(self) if they lie from 0 to some number, or else largest_sd(self, means)."
        raise PolicyError(f"Policies need to know the scale of '{rewards.name}' rewards. {remedy}")
    if not isinstance(value, int | float) or not least <= value < 1e100:
        raise PolicyError(f"{method} of '{rewards.name}' rewards gave {value!r}, but it must be a number above 0.")
    return value


@cache
def built_in_keys() -> dict[str, Any]:
    """Every key of a built-in world, with its value in a scenario that does not use it."""
    keys: dict[str, Any] = {key: None for name in REWARDS.built_in for key in REWARDS.find(name).model_fields}
    return keys | {key: field.default for kind in motion_classes(None) for key, field in kind.model_fields.items()}


def motion_classes(users: str | None, has_table: bool = False) -> list[type[Motion]]:
    names = [name for name in MOTIONS.built_in if name in WITH_A_TABLE or not has_table]
    if users in MOTIONS.built_in:
        keys = listed(list(MOTIONS.find(str(users)).model_fields))
        raise InputError(f"motion names a plug-in of your own. For {users}, give {keys} instead.", "motion")
    return [MOTIONS.find(name) for name in (*names, users) if name]


def keys_in_use(
    rewards: type[Rewards] | None, motions: Sequence[type[Motion]], drawn: bool, has_range: bool, has_features: bool
) -> dict[str, FieldInfo]:
    """`has_range` says that low or high is given, which leaves center and spread without a use."""
    declared = dict(rewards.model_fields) if rewards else {}
    unused: tuple[str, ...] = () if drawn else DRAWN_ONLY
    if drawn and has_range:
        unused = ("center", "spread")
    if has_features:
        declared |= FeatureKeys.model_fields
        unused = ("low", "high")
    keys = {key: declared[key] for key in (*DRAWN_ONLY, *declared) if key in declared and key not in unused}
    return keys | {key: field for kind in motions for key, field in kind.model_fields.items()}


def home_of_key(key: str) -> str:
    """Where a built-in key belongs, in words."""
    names = [name for name in REWARDS.built_in if key in REWARDS.find(name).model_fields]
    kinds = "" if len(names) == len(REWARDS.built_in) else f"{listed(names).replace(' and ', ' or ')} "
    if key in ("low", "high"):
        return f"{kinds}arms drawn per run, without features"
    return f"{kinds}arms drawn per run, without low and high" if key in DRAWN_ONLY else f"{kinds}rewards"


def built(kind: type[Any], keys: Mapping[str, Any]) -> Any:
    return kind(**{key: value for key, value in keys.items() if key in kind.model_fields})


def written_out(rewards: Rewards, arms: int) -> Rewards:
    """With a value for each arm in every `per_arm` parameter."""
    lists = {}
    for key in rewards.per_arm:
        values = getattr(rewards, key)
        if isinstance(values, tuple):
            check_one_for_each_arm(values, arms, key, key)
        elif values is not None:
            lists[key] = (values,) * arms
    return rewards.model_copy(update=lists)


def rewards_of_table(data: DataSource) -> Rewards:
    observed = data.observations
    if observed.binary:
        return REWARDS.find("bernoulli")()
    if not observed.lists_amounts:
        return built(REWARDS.find("gaussian"), {"sd": [arm.sd for arm in observed.arms]})  # type: ignore[no-any-return]
    samples = list(observed.arms)
    places = []
    for cells in [segment.arms for segment in observed.segments] or [observed.arms]:
        for number, cell in enumerate(cells):
            has_its_own = bool(observed.segments) and cell.sketch is not None
            places.append(len(samples) if has_its_own else number)
            if has_its_own:
                samples.append(cell)
    # Drawn truths always use the sketch, so that saved results replay exactly without the amounts.
    amounts = [sample.stand_ins(exact=data.truth == "observed") for sample in samples]
    if observed.from_0_to_1:
        amounts = [each.clip(0, 1) for each in amounts]
    kind = ResampledShares if observed.from_0_to_1 else Resampled
    return kind.model_construct(
        amounts=np.concatenate(amounts),
        ends=np.cumsum([0.0, *map(len, amounts)]),
        observed_means=np.array([sample.mean for sample in samples]),
        samples=np.array(places, float),
        sd=max(arm.sd or 0.0 for arm in observed.arms),
    )


def context_of_table(observed: Observations) -> Context | None:
    if not observed.segments:
        return observed.labelled
    counts = np.array([segment.count for segment in observed.segments], float)
    means = observed.segment_means.clip(0, 1) if observed.from_0_to_1 else observed.segment_means
    return Segments(tuple(segment.name for segment in observed.segments), counts / counts.sum(), means)
