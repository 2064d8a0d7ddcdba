"""An experiment: a scenario, a line-up of policies, and how long and how often to run them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, InstanceOf, model_validator

from bandit_core.common.errors import MOST_LISTED, InputError, suggestion
from bandit_core.common.limits import MAX_RUNS, MAX_STEPS
from bandit_core.common.settings import Settings
from bandit_core.common.text import brief, printable
from bandit_core.experiment.lineup import Contender, Entry, check_common_keys, check_context, expand, looking_within
from bandit_core.experiment.scenario import Scenario
from bandit_core.experiment.sizing import check_memory
from bandit_core.experiment.sweep import Sweep
from bandit_core.experiment.sweep_keys import Target, target_of
from bandit_core.hooks.locating import blaming_plugins
from bandit_core.measures.catalogue import MEASURES
from bandit_core.measures.record import Setting
from bandit_core.policies.contract import Policy
from bandit_core.worlds.reward_model import BOUNDED

FORMAT = 2
Screen = Literal["live", "results", "sweep", "play", "trace"]


class View(Settings):
    pace: float | None = Field(
        default=None, description="Steps a second. Empty: one that suits the length.", gt=0, le=1e12
    )
    running_average: bool | None = Field(
        default=None, description="Chart averages so far. Empty: only for a single run."
    )
    log_steps: bool = Field(default=False, description="Put steps on a log axis.")
    watch: int = Field(default=1, description="The policy to watch at first, counted from 1.", ge=1)
    screen: Screen = Field(default="live", description="The screen to open on.")
    colours: tuple[Annotated[int, Field(ge=1, le=10_000)], ...] | None = Field(
        default=None, description="Each policy's colour and marker, counted from 1. Empty: in order."
    )


class Experiment(Settings):
    format: int = Field(default=FORMAT, description="The version of the file format.", ge=1)
    title: str = Field(default="", description="A name for the experiment.")
    description: str = Field(default="", description="What to look for.")
    runs: int = Field(default=1000, description="Independent runs to average.", ge=1, le=MAX_RUNS)
    steps: int = Field(default=1000, description="Pulls in each run.", ge=1, le=MAX_STEPS)
    seed: int = Field(default=0, description="The same seed gives the same result.", ge=0, le=2**63 - 1)
    first_run: int = Field(default=0, description="The runs to skip, for a part of a longer job.", ge=0, le=MAX_STEPS)
    score_from: int = Field(default=1, description="The first step that counts toward reward and optimal.", ge=1)
    scenario: Scenario = Field(description="Add a [scenario] table with means or arms.")
    policy: tuple[InstanceOf[Entry], ...] = Field(description='Add a [[policy]] table, such as name = "ucb1".')
    view: View = Field(default_factory=View)
    sweep: Sweep = Field(default_factory=Sweep)

    if TYPE_CHECKING:  # a policy may be text, a dict or a Policy, and a table may be a dict

        def __init__(
            self, *, scenario: Scenario | Mapping[str, Any], policy: str | Sequence[Any], runs: int = 1000,
            steps: int = 1000, seed: int = 0, **keys: Any,
        ) -> None: ...  # fmt: skip

    @model_validator(mode="before")
    @classmethod
    def _read_entries(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        check_format(values.get("format"))
        if type(values.get("format")) is int and values["format"] == 1:  # whose keys all still hold
            values = {**values, "format": FORMAT}
        if (entries := values.get("policy")) is None:
            return values
        entries = entries if isinstance(entries, list | tuple) else [entries]
        return {**values, "policy": tuple(map(Entry.of, entries))}

    @model_validator(mode="after")
    @blaming_plugins()
    def _check(self) -> Self:
        if not self.policy:
            raise InputError("The line-up is empty, but it needs at least one policy.", "policy")
        if self.score_from > self.steps:
            limit = f"it must be at most steps, {self.steps:,}"
            raise InputError(f"score_from is {brief(self.score_from)}, but {limit}.", "score_from")
        for key in self.sweep.varied:
            self.target(key)
        policies = [contender.policy for contender in self.lineup]
        for policy in policies:
            self._check_pairing(policy)
        MEASURES[self.sweep.measure].check_exists_in(self.setting, remedy="Use regret.")
        check_memory(self.scenario, policies, self.runs, self.setting)
        return self

    def _check_pairing(self, policy: Policy) -> None:
        model = self.scenario.reward_model
        if policy.bounded_only and model.family != BOUNDED:
            raise InputError(
                f"{policy.name} needs bounded rewards, but {self.scenario.world.rewards.name} rewards have no bound. "
                "Use thompson or softmax instead, or bernoulli, binomial or beta rewards.",
                "rewards",
            )
        try:
            policy.prior_on(model)
            check_common_keys(policy, self.scenario.size, self.steps)
            check_context(policy, self.scenario)
        except InputError as error:
            raise InputError(f"{policy.name}: {error}", error.field) from None

    @cached_property
    def lineup(self) -> tuple[Contender, ...]:
        """One labelled policy for each setting of each entry."""
        return expand(self.policy)

    @cached_property
    def setting(self) -> Setting:
        policies = [contender.policy for contender in self.lineup]
        return Setting(
            steps=self.steps,
            arms_move=not self.scenario.stationary,
            can_stop=any(policy.can_stop for policy in policies),
            seeks_best_arm=any(policy.seeks_best_arm for policy in policies),
            has_context=self.scenario.context is not None,
        )

    def cut_to(self, steps: int, **changes: Any) -> Self:
        """With fewer steps. A test that would come after the last is made at the last."""
        return self.edit(steps=steps, policy=looking_within(self.policy, steps), **changes)

    def target(self, key: str) -> Target:
        """What this key of a sweep names."""
        return target_of(key, self.scenario, [contender.policy for contender in self.lineup])

    @cached_property
    def labels(self) -> list[str]:
        return [contender.label for contender in self.lineup]

    @cached_property
    def colours(self) -> list[int]:
        """Each policy's slot among the colours and markers, from 0. Those given for another line-up do not count."""
        given = self.view.colours or ()
        if len(set(given)) == len(given) == len(self.lineup):
            return [colour - 1 for colour in given]
        return list(range(len(self.lineup)))

    def in_colours(self, slots: Sequence[int]) -> Self:
        is_in_order = list(slots) == list(range(len(slots)))
        colours = None if is_in_order else tuple(slot + 1 for slot in slots)
        return self if colours == self.view.colours else self.edit(view=self.view.edit(colours=colours))

    def run_number(self, run: int) -> int:
        """As a person counts a run of these: from 1, and on from the parts before."""
        return self.first_run + run + 1

    @property
    def about(self) -> str:
        """The description as one paragraph."""
        return printable(" ".join(self.description.split()))

    def place(self, policy: Any) -> int:
        """A policy's place in the line-up, given that, its label, or else as it was given, if only one fits that."""
        if isinstance(policy, Integral) and 0 <= int(policy) < len(self.lineup):
            return int(policy)
        if policy in self.labels:
            return self.labels.index(str(policy))
        if places := self._places_named(policy):
            if len(places) > 1:
                labels = ", ".join(brief(self.labels[place]) for place in places[:MOST_LISTED])
                raise InputError(f"{len(places)} policies are {brief(policy)}. Name one by label: {labels}.", "policy")
            return places[0]
        raise InputError(f"The line-up has no {brief(policy)}. {suggestion(str(policy), self.labels)}", "policy")

    def _places_named(self, policy: Any) -> list[int]:
        """Of the policies that fit a name and any settings, such as 'ucb c=2'."""
        try:
            wanted = Entry.of(policy)
        except InputError:
            return []
        named = {
            place: each.policy.fields() for place, each in enumerate(self.lineup) if each.policy.name == wanted.name
        }
        as_given = [place for place in named if self.policy[self.lineup[place].entry] == wanted]
        return as_given or [place for place, own in named.items() if own | dict(wanted.settings) == own]

    def edit(self, **changes: Any) -> Self:
        """A validated copy with some keys changed.

        A run cut short of `score_from` scores the same share of itself, and an A/B test that had the fair sizes for
        its table gets those for the new steps. Keys of the sweep that no longer name anything are dropped.
        """
        steps = changes.get("steps")
        if isinstance(steps, int | float) and 1 <= steps < self.score_from:
            changes = {"score_from": 1 + (self.score_from - 1) * int(steps) // self.steps} | changes
        if self.scenario.world.users_classes and "scenario" not in changes:
            changes["scenario"] = self.scenario.edit()  # looks its classes up again, as the line-up does
        if self.sweep.axes and "sweep" not in changes:
            return self.edit(**changes, sweep={"measure": self.sweep.measure}).with_usable_keys(self.sweep)
        edited = super().edit(**changes)
        if self.scenario.data and edited.scenario.data and edited.policy == self.policy:
            return edited._with_fair_tests(self)
        return edited

    def with_usable_keys(self, sweep: Sweep) -> Self:
        """With this sweep, less any keys that name nothing here."""
        for key in sweep.varied:
            try:
                self.target(key)
            except InputError:
                sweep = sweep.edit(**{key: None})
        return super().edit(sweep=sweep)

    def _with_fair_tests(self, before: "Experiment") -> Self:
        def is_fair(entry: Entry) -> bool:
            is_test = entry.name == "explore-then-commit" and "pulls" in entry.lists
            return is_test and entry.lists["pulls"] == before.scenario.fair_test_sizes(before.steps)

        if not any(map(is_fair, self.policy)):
            return self
        sizes = self.scenario.fair_test_sizes(self.steps)
        return super().edit(policy=[entry.edit(pulls=sizes) if is_fair(entry) else entry for entry in self.policy])

    def table(self) -> dict[str, Any]:
        """Plain data, with every default filled in and None where a key is not in use."""
        table = self.model_dump(mode="json", exclude={"policy", "scenario"})
        table |= {"sweep": self.sweep.table(), "scenario": self.scenario.table()}
        kinds = {contender.entry: type(contender.policy) for contender in self.lineup}
        return table | {"policy": [entry.table(kinds[place]) for place, entry in enumerate(self.policy)]}


def check_format(version: Any) -> None:
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"format is {version}, but this version reads format {FORMAT}. Upgrade bandit-tui.", "format")
