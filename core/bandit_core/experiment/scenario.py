"""The arms that policies face, and how their rewards arrive."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from math import inf, sqrt
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from bandit_core.common.errors import InputError, suggestion
from bandit_core.common.limits import MAX_ARMS, MAX_MAGNITUDE, MAX_STEPS, MAX_TRIALS
from bandit_core.common.settings import Settings
from bandit_core.common.text import brief, count_of, printable
from bandit_core.data.inference.evidence import Evidence, weigh
from bandit_core.data.inference.planning import fair_test_sizes
from bandit_core.data.observations import Observations
from bandit_core.data.source import DataSource
from bandit_core.worlds.reward_model import BOUNDED, EXPONENTIAL, GAUSSIAN, POISSON, RewardModel

Rewards = Literal["gaussian", "bernoulli", "binomial", "poisson", "exponential"]
Real = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Size = Annotated[float, Field(ge=0, le=MAX_MAGNITUDE)]

# The legal range of a mean, and how to say it.
RANGES = {
    "gaussian": (-inf, inf, ""),
    "bernoulli": (0.0, 1.0, "a Bernoulli chance must be from 0 to 1"),
    "binomial": (0.0, 1.0, "a binomial chance per trial must be from 0 to 1"),
    "poisson": (0.0, inf, "a Poisson mean must be at least 0"),
    "exponential": (1e-100, inf, "an exponential mean must be above 0 (at least 1e-100)"),
}
# Keys that only some scenarios have: their defaults, and where they belong.
CONDITIONAL: dict[str, tuple[Any, str]] = {
    "sd": (1.0, "gaussian rewards"),
    "trials": (10, "binomial rewards"),
    "payouts": (None, "bernoulli rewards"),
    "center": (0.0, "gaussian arms drawn per run"),
    "spread": (1.0, "gaussian, poisson or exponential arms drawn per run"),
}
NOT_WITH_DATA = ("rewards", "means", "arms", "names", "drift", "change", *CONDITIONAL)


class Change(Settings):
    step: int = Field(description="The first step with the new means.", ge=1, le=MAX_STEPS)
    means: tuple[Real, ...] = Field(description="The means from that step on.")


class Scenario(Settings):
    rewards: Rewards | None = Field(default=None, description="The kind of reward that a pull gives.")
    means: tuple[Real, ...] | None = Field(default=None, description="Each arm's mean or chance, such as 0.1, 0.2.")
    arms: int | None = Field(
        default=None, description="Instead of means: arms drawn anew for each run.", ge=1, le=MAX_ARMS
    )
    center: Real | None = Field(default=None, description="The centre of the drawn means.")
    spread: Size | None = Field(default=None, description="How widely the drawn means differ.")
    names: tuple[str, ...] | None = Field(default=None, description="A name for each arm. Empty: numbers.")
    sd: Size | tuple[Size, ...] | None = Field(default=None, description="The noise: one number, or one for each arm.")
    trials: int | None = Field(default=None, description="Trials in each pull.", ge=1, le=MAX_TRIALS)
    payouts: tuple[Size, ...] | None = Field(default=None, description="What a success pays on each arm. Empty: 1.")
    goal: Literal["maximize", "minimize"] = Field(default="maximize", description="Minimize for costs and durations.")
    drift: Size = Field(default=0.0, description="The sd of each mean's random step at every pull.")
    change: tuple[Change, ...] = Field(
        default=(), description="New means from a step on, such as 500: 0.9, 0.1; 800: ..."
    )
    delay: int = Field(default=0, description="Steps until a reward is ready.", ge=0, le=MAX_STEPS)
    batch: int = Field(default=1, description="Ready rewards arrive after every this many steps.", ge=1, le=MAX_STEPS)
    data: DataSource | None = Field(default=None, description="A table of your own, to take the arms from.")

    if TYPE_CHECKING:  # lists and plain dicts are accepted, and stored as tuples and settings

        def __init__(self, *, rewards: str | None = None, means: ArrayLike | None = None, **keys: Any) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _normalise_words(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        if isinstance(changes := values.get("change"), Mapping | list | tuple):
            listed = [changes] if isinstance(changes, Mapping) else changes
            values["change"] = tuple(_read_change(change, place) for place, change in enumerate(listed, 1))
        for key, known in (("rewards", RANGES), ("goal", ("maximize", "minimize"))):
            if isinstance(word := values.get(key), str):
                values[key] = word.strip().lower().replace("mise", "mize")
                if values[key] not in known:
                    raise InputError(f"Unknown {key} {brief(word)}. {suggestion(word, known)}", key)
        return values

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.data:
            if clash := next((key for key in NOT_WITH_DATA if getattr(self, key)), None):
                raise InputError(f"{clash} cannot be combined with data, which sets the arms. Remove one.", clash)
            return self
        if self.means is not None and self.arms is not None:
            raise InputError("A scenario takes either means or arms, not both. Remove arms to keep the means.", "arms")
        if self.means is None and self.arms is None:
            raise InputError("A scenario needs either means, such as [0.1, 0.2], or a number of arms.", "means")
        if not 1 <= self.size <= MAX_ARMS:
            raise InputError(f"means has {self.size:,} values, but it must have from 1 to {MAX_ARMS:,}.", "means")
        vars(self)["rewards"] = self.rewards or self._implied_rewards()
        for key, (default, home) in CONDITIONAL.items():
            if getattr(self, key) is None and self.takes(key):
                vars(self)[key] = default
            elif getattr(self, key) is not None and not self.takes(key):
                raise InputError(f"{key} applies only to {home}. Remove it, or change the scenario.", key)
        self._check_lists()
        return self

    def _implied_rewards(self) -> Rewards:
        if self.trials:
            return "binomial"
        chances = self.means and self.sd is None and all(0 <= mean <= 1 for mean in self.means)
        return "bernoulli" if chances or self.payouts else "gaussian"

    def _check_lists(self) -> None:
        lists = [(key, key, getattr(self, key)) for key in ("means", "names", "sd", "payouts")]
        lists += [("change", f"The change at step {change.step:,}", change.means) for change in self.change]
        low, high, rule = RANGES[self.kind]
        for key, subject, values in lists:
            if not isinstance(values, tuple):
                continue
            if len(values) != self.size:
                needed = f"the scenario has {count_of(self.size, 'arm')}. Give one for each"
                raise InputError(f"{subject} has {count_of(len(values), 'value')}, but {needed}.", key)
            if key in ("means", "change") and (bad := [value for value in values if not low <= value <= high]):
                raise InputError(f"{subject} has {brief(bad[0])}, but {rule}.", key)
        if twice := _repeated(change.step for change in self.change):
            raise InputError(f"Two changes have the step {twice[0]}. Keep one of them.", "change")
        if twice := _repeated(self.names or ()):
            raise InputError(f"names has {twice[0]} twice. Give each arm its own.", "names")
        if self.payouts and max(self.payouts) < 1e-100:
            raise InputError("payouts are all 0, but at least one must be above 0.", "payouts")
        if self.spread == 0 and self.kind == "exponential":
            raise InputError(f"spread is 0, but {rule}.", "spread")

    def takes(self, key: str) -> bool:
        """Whether this kind of scenario has a use for the key."""
        return _takes(key, self.rewards, drawn=self.arms is not None) if not self.data else key not in NOT_WITH_DATA

    def edit(self, **changes: Any) -> Self:
        """A validated copy. Keys that the changes leave without a use are dropped."""
        for one, other in (("means", "arms"), ("arms", "means")):
            if changes.get(one) is not None:
                changes = {other: None} | changes
        merged = self.fields() | changes
        rewards, drawn = str(merged["rewards"]).lower(), merged["arms"] is not None
        return super().edit(**{key: None for key in CONDITIONAL if not _takes(key, rewards, drawn)} | changes)

    @property
    def observed(self) -> Observations | None:
        return self.data.observed if self.data else None

    @property
    def kind(self) -> str:
        """The rewards, or "resampled" for a table that lists amounts."""
        if not self.observed:
            return str(self.rewards)
        if self.observed.binary:
            return "bernoulli"
        return "resampled" if self.observed.lists_amounts else "gaussian"

    @property
    def draws_truth(self) -> bool:
        """Whether each run draws its means from what a table allows."""
        return self.data is not None and self.data.truth == "drawn"

    @property
    def sign(self) -> float:
        return 1.0 if self.goal == "maximize" else -1.0

    @property
    def evidence(self) -> Evidence | None:
        """What its table says of each arm."""
        return weigh(self.data.observations, self.data.control_place, self.sign) if self.data else None

    def fair_test_sizes(self, steps: int) -> tuple[int, ...]:
        """Sizes for an A/B test that give it a fair hearing on this scenario's table."""
        return fair_test_sizes(self.data.observations, steps, self.sign) if self.data else ()

    @property
    def size(self) -> int:
        return len(self.observed.arms) if self.observed else self.arms or len(self.means or ())

    @property
    def arm_names(self) -> list[str]:
        names = [arm.name for arm in self.observed.arms] if self.observed else self.names
        return [printable(name) for name in names] if names else [str(arm + 1) for arm in range(self.size)]

    @property
    def first_means(self) -> tuple[float, ...] | None:
        """The means or chances at step 1, unless arms are drawn per run. For a table, those observed."""
        if self.observed:
            return tuple(arm.mean for arm in self.observed.arms)
        return next((change.means for change in self.change if change.step == 1), self.means)

    @property
    def scales(self) -> tuple[float, ...]:
        """What turns each arm's chance into its mean reward."""
        return self.payouts or (float(self.trials or 1),) * self.size

    @property
    def mean_rewards(self) -> list[float] | None:
        """Each arm's mean reward at step 1, unless arms are drawn per run."""
        return [mean * scale for mean, scale in zip(m, self.scales, strict=True)] if (m := self.first_means) else None

    @property
    def noises(self) -> tuple[float, ...]:
        if self.observed:
            return tuple(arm.sd or 0.0 for arm in self.observed.arms)
        return self.sd if isinstance(self.sd, tuple) else (self.sd or 0.0,) * self.size

    @property
    def stationary(self) -> bool:
        return not self.drift and not self.change

    @cached_property
    def reward_model(self) -> RewardModel:
        sign = self.sign
        if self.kind in ("bernoulli", "binomial"):
            width = max(self.scales)
            return RewardModel(BOUNDED, width, self.trials or 1, sign, offset=0.0 if sign > 0 else width)
        largest = max(self.first_means or [self.spread or 0.0])
        if self.kind in ("gaussian", "resampled"):
            family, sd = GAUSSIAN, max(self.noises)
        else:
            family, sd = (POISSON, sqrt(largest)) if self.kind == "poisson" else (EXPONENTIAL, largest)
        origin = 0.0
        if self.kind in ("gaussian", "resampled"):
            origin = sign * float(np.mean(self.first_means or self.center or 0.0))
        # Formulas divide by the width, so no noise at all counts as very little.
        return RewardModel(family if sign > 0 else GAUSSIAN, 2 * max(sd, 1e-100), sign=sign, origin=origin)

    def amounts(self, arm: int) -> NDArray[np.float64]:
        """What an arm of a table pays at its observed mean, in rising order.

        Drawn truths always use the sketch, so that saved results replay exactly without the amounts.
        """
        assert self.observed
        observed = self.observed.arms[arm]
        if observed.amounts is not None and not self.draws_truth:
            return observed.amounts
        assert observed.sketch
        return observed.mean + observed.sketch.deviations(observed.sd or 0.0)

    def summary(self) -> str:
        parts = [f"{count_of(self.size, f'{self.kind} arm')}{' drawn per run' if self.arms else ''}"]
        parts += [f"{key} {brief(getattr(self, key))}" for key in ("drift", "delay") if getattr(self, key)]
        parts += [f"batches of {self.batch:,}"] * (self.batch > 1)
        parts += [count_of(len(self.change), "change")] * bool(self.change)
        return ", ".join(parts + ["lower is better"] * (self.goal == "minimize"))


def _read_change(change: Any, place: int) -> Any:
    try:
        return Change(**change) if isinstance(change, Mapping) else change
    except InputError as error:
        raise InputError(f"In change {place}: {error}", "change") from None


def _repeated(values: Iterable[Any]) -> list[str]:
    return [brief(value) for value, times in Counter(values).items() if times > 1]


def _takes(key: str, rewards: str | None, drawn: bool) -> bool:
    return {
        "sd": rewards == "gaussian",
        "trials": rewards == "binomial",
        "payouts": rewards == "bernoulli",
        "center": drawn and rewards == "gaussian",
        "spread": drawn and rewards not in ("bernoulli", "binomial"),
    }.get(key, True)
