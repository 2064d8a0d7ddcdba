"""What a policy is. docs/your-policy.md is the guide to writing one."""

from collections.abc import Collection
from math import inf, nan
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import PrivateAttr
from pydantic.fields import FieldInfo

from bandit_core.common.errors import InputError, suggestion
from bandit_core.common.limits import MAX_MAGNITUDE
from bandit_core.common.text import brief, fraction, number
from bandit_core.hooks.hooked import Hooked, parameter
from bandit_core.hooks.layout import Array
from bandit_core.policies.beliefs import Belief, checked, posterior
from bandit_core.policies.common_keys import CommonKeys, StopRule
from bandit_core.policies.narration import Words
from bandit_core.policies.priors import Prior, prior_for
from bandit_core.policies.state import Arm, Run
from bandit_core.worlds.reward_model import RewardModel


class Policy(Hooked):
    """The hooks are compiled, so they hold only arithmetic."""

    HOOKS = (
        "start",
        "prepare",
        "index",
        "preference",
        "chance",
        "choose",
        "learn",
        "learn_all",
        "answer_score",
        "should_stop",
    )
    NEEDED_HOOKS: ClassVar[tuple[str, ...]] = ()

    title: ClassVar[str] = ""
    score_name: ClassVar[str] = "index"
    score_is_reward: ClassVar[bool] = False  # whether scores are on the scale of rewards
    # The policy's own numbers, vectors and matrices, all 0 at the start.
    arm_state: ClassVar[tuple[str | Array, ...]] = ()
    run_state: ClassVar[tuple[str | Array, ...]] = ()
    starts_with_estimates: ClassVar[bool] = False  # whether an arm has an estimate before its first reward
    learns_from_scores: ClassVar[bool] = False  # whether scores must be refreshed between the rewards of a batch
    bounded_only: ClassVar[bool] = False
    counts_pulls: ClassVar[bool] = False  # whether arms have `pulls`, which counts those not yet paid too
    seeks_best_arm: ClassVar[bool] = False  # whether it is meant for a good answer rather than for low regret
    usual_stop: ClassVar[StopRule | None] = None
    _common: CommonKeys = PrivateAttr(default_factory=CommonKeys)

    if not TYPE_CHECKING:

        def __init__(self, /, **values):
            kind = type(self)
            for key in values.keys() - kind.declared().keys():
                raise InputError(f"Unknown key {brief(key)}. {suggestion(key, kind.declared())}", key)
            super().__init__(**{key: value for key, value in values.items() if key in kind.model_fields})
            self._common = CommonKeys(**{key: value for key, value in values.items() if key not in kind.model_fields})

    @classmethod
    def declared(cls) -> dict[str, FieldInfo]:
        """Its parameters, and the keys that all policies take. A parameter outranks such a key of the same name."""
        common = {key: field for key, field in CommonKeys.model_fields.items() if key not in cls.model_fields}
        return cls.model_fields | common

    @property
    def common(self) -> CommonKeys:
        return self._common

    def fields(self) -> dict[str, Any]:
        """With those common keys that were given."""
        common = self._common
        given = {key: value for key, value in common.fields().items() if key in common.model_fields_set}
        return super().fields() | given

    @property
    def stop_rule(self) -> StopRule:
        return self._common.stop or self.usual_stop or ("own" if self.has_own_rule() else "never")

    @classmethod
    def has_own_rule(cls) -> bool:
        return cls.should_stop is not Policy.should_stop

    @property
    def can_stop(self) -> bool:
        return self.stop_rule != "never"

    # Compiled hooks, in the order of a step.

    def start(self, arm: Arm, run: Run) -> None:
        """Set up an arm before the first step."""

    def prepare(self, run: Run) -> None:
        """Work out what the scores of all arms share."""

    def choose(self, run: Run, winner: int) -> int:
        """The number of the arm to pull, given the one that the scores picked."""
        return winner

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        """Learn a reward of this arm. Its n, total, mean and variance already include it."""

    def learn_all(self, arm: Arm, run: Run, reward: float, pulled: bool) -> None:
        """Called for every arm after `learn`."""

    def answer_score(self, arm: Arm, run: Run) -> float:
        """The arm with the highest is the policy's answer: the one that it would ship now."""
        return arm.estimate if arm.n else -inf

    def should_stop(self, run: Run) -> bool:
        """Called at each look. Once it is true, the run pulls its answer to the end."""
        return False

    # The rest runs as ordinary Python.

    def progress(self, run: Run) -> float:
        """For a rule of its own: the figure to chart against `threshold(run)`, or NaN."""
        return nan

    def is_out(self, arm: Arm, run: Run) -> bool:
        """Whether it has dropped this arm."""
        return False

    def explain_stop(self, arm: Arm, run: Run, words: Words) -> str:
        """Why a rule of its own stopped on this arm."""
        return f"Its own rule named {words.name(arm)}."

    def revision(self) -> int:
        """Raised whenever a correction changes what a seed gives, so that saved results are not replayed wrongly."""
        return 1

    def has_own_answer(self) -> bool:
        """Whether its answer can differ from the best observed mean."""
        return "estimate" in self.arm_state or type(self).answer_score is not Policy.answer_score

    def memory_size(self, arms: int, steps: int) -> int:
        """The length of `run.memory`."""
        return 0

    def tries_each_arm(self, model: RewardModel) -> bool:
        """Whether an arm with no reward yet comes before all others."""
        return False

    def reward_width(self, model: RewardModel) -> float:
        return model.width

    def prior_on(self, model: RewardModel) -> Prior:
        """What `posterior_draw` starts from."""
        return prior_for(model, None, None)

    def decides_by(self) -> Literal["estimate", "bound", "belief", "chance", "score"]:
        """Which picture shows it best."""
        if type(self).belief is not Policy.belief:
            return "belief"
        if not self.score_is_reward:
            return "score"
        return "estimate" if self.score_name == "estimate" else "bound"

    def belief(self, arm: Arm, run: Run) -> Belief | None:
        """What it believes of the arm's mean, if that is a distribution."""
        return None

    def details(self, arm: Arm, run: Run) -> dict[str, float]:
        """Further figures to show for each arm, by their headings."""
        return {}

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        """Why this arm was pulled, from the state at that moment."""
        raise NotImplementedError

    def explain_update(self, before: Arm, after: Arm, run: Run, reward: float, words: Words) -> str:
        """What one reward changed, with its numbers."""
        if learnt := self.belief(after, run):
            earlier = self.belief(before, run)
            change = f"turns {words.belief(earlier)} into" if earlier else "gives"
            return f"A reward of {words.plain_value(reward)} {change} {words.belief(learnt)}."
        return words.update(before.mean, reward, f"/ {after.n:.0f}", after.mean)

    def tuned_keys(self) -> set[str]:
        """The parameters that are not at their defaults."""
        declared = self.declared()
        return {key for key, value in self.fields().items() if value != declared[key].default}

    def describe(self, shown: Collection[str]) -> str:
        """A label with the parameters in `shown`."""
        return " ".join([self.title or self.name, *self.spell(shown)])

    def spell(self, shown: Collection[str]) -> list[str]:
        spelt = []
        declared = self.declared()
        for key, value in self.fields().items():
            symbol = declared[key].title or key
            if key not in shown or value is None or (key == "per_segment" and not value):
                continue
            if isinstance(value, str):
                spelt.append(f"{symbol}={value}" if value in ("never", "own") else value)
            elif isinstance(value, bool):
                spelt.append(symbol if value else f"no {symbol}")
            else:
                numbers = value if isinstance(value, tuple) else [value]
                spelt.append(f"{symbol}={','.join(fraction(each, below=0.1) for each in numbers)}")
        return spelt


class IndexPolicy(Policy):
    """Pulls the arm with the highest index. Ties are broken at random, and untried arms come first."""

    NEEDED_HOOKS = ("index",)
    score_is_reward = True

    def index(self, arm: Arm, run: Run) -> float:
        raise NotImplementedError

    def tries_each_arm(self, model: RewardModel) -> bool:
        return True

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if arm.n == 0 and arm.score == float("inf"):
            return f"{words.name(arm)} has no reward yet, so it goes first."
        if not self.score_is_reward:
            return f"{words.name(arm)} has the best {self.score_name}, {number(arm.score)}{words.ties(arm, run)}."
        if belief := checked(self.belief(arm, run)):
            lead = f"{words.name(arm)} has the {words.best} {self.score_name}{words.ties(arm, run)}"
            return f"{lead}: {words.value(arm.score)}, from {words.belief(belief)}."
        has_bonus = arm.n and arm.score != arm.estimate
        parts = words.split(arm.score, arm.estimate) if has_bonus else words.value(arm.score)
        return f"{words.name(arm)} has the {words.best} {self.score_name}{words.ties(arm, run)}: {parts}."


class ScaledPolicy(IndexPolicy):
    """An index policy whose bonus grows with the width b of the rewards."""

    score_name = "bound"
    scale: float | None = parameter(
        None, "The width b of the rewards. Empty: the scenario's own.", symbol="b", gt=0, le=MAX_MAGNITUDE
    )

    def reward_width(self, model: RewardModel) -> float:
        return self.scale or model.width


class PosteriorPolicy(IndexPolicy):
    """An index policy with a prior. One that has weight is proper, and needs no first round."""

    prior_mean: float | None = parameter(
        None,
        "The prior's mean: on bounded rewards a rate. Empty: ½ there.",
        symbol="μ",
        ge=-MAX_MAGNITUDE,
        le=MAX_MAGNITUDE,
    )
    prior_weight: float | None = parameter(
        None, "How many rewards the prior is worth. Empty: 2, if it has a mean.", symbol="w", ge=0, le=1e12
    )

    def prior_on(self, model: RewardModel) -> Prior:
        return prior_for(model, self.prior_mean, self.prior_weight)

    def tries_each_arm(self, model: RewardModel) -> bool:
        return self.prior_on(model).weight == 0

    def belief(self, arm: Arm, run: Run) -> Belief | None:
        return posterior(run, arm.n, arm.total)


class ChancePolicy(Policy):
    """Draws the arm at random. Define `preference` for a softmax, `chance` for any other rule, or both."""

    NEEDED_HOOKS = ("preference", "chance")
    score_name = "chance"
    preference_name: ClassVar[str] = "H"

    def preference(self, arm: Arm, run: Run) -> float:
        """Chances are proportional to exp(preference)."""
        return 0.0

    def chance(self, arm: Arm, run: Run) -> float:
        """The arm's chance. `arm.score` holds its softmax share, where `preference` is defined."""
        return arm.score

    def decides_by(self) -> Literal["chance"]:
        return "chance"

    def details(self, arm: Arm, run: Run) -> dict[str, float]:
        return {self.preference_name: self.preference(arm, run)} if self.overrides("preference") else {}

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        return f"{words.name(arm)} was drawn with a chance of {arm.score / run._chance_sum:.1%}."
