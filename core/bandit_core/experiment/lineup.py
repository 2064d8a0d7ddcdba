"""The policies of an experiment: entries as users write them, and the labelled settings that they expand to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_POLICIES
from bandit_core.common.settings import plain
from bandit_core.common.text import brief, printable
from bandit_core.common.values import parse_values, split_words
from bandit_core.experiment.scenario import Scenario
from bandit_core.hooks.hooked import is_list
from bandit_core.hooks.registry import canonical
from bandit_core.policies.catalogue import policy_class
from bandit_core.policies.common_keys import OF_A_TEST, CommonKeys
from bandit_core.policies.contract import Policy


@dataclass(frozen=True)
class Entry:
    """One `[[policy]]` table. A tuple among its settings makes one policy for each value."""

    name: str
    settings: Mapping[str, Any]
    label: str | None = None

    @classmethod
    def of(cls, source: Any) -> "Entry":
        """From a table, a `Policy`, or text such as 'epsilon-greedy epsilon=0.01,0.1'."""
        if isinstance(source, Entry):
            return source
        if isinstance(source, Policy):
            source = {"name": source.name, **source.fields()}
        if isinstance(source, str):
            source = _parse(source)
        if not isinstance(source, Mapping) or not isinstance(source.get("name"), str):
            raise InputError(f'A policy needs a name, such as name = "ucb1", but one is {brief(source)}.', "name")
        settings = {key: plain(value) for key, value in source.items() if value is not None}
        name = settings.pop("name")
        label = settings.pop("label", None)
        if not isinstance(label, str | None):
            raise InputError(f"label is {brief(label)}, but it must be text in quotes.", "label")
        return cls(canonical(name), settings, label)

    @property
    def lists(self) -> dict[str, tuple[Any, ...]]:
        """The settings that make one policy for each value. For a list parameter, that takes a list of lists."""
        declared = policy_class(self.name).model_fields
        lists = {key: values for key, values in self.settings.items() if isinstance(values, tuple)}
        return {
            key: values
            for key, values in lists.items()
            if key not in declared or not is_list(declared[key]) or any(isinstance(each, tuple) for each in values)
        }

    def edit(self, **changes: Any) -> "Entry":
        return Entry.of({"name": self.name, "label": self.label, **self.settings, **changes})

    def policies(self) -> list[Policy]:
        kind = policy_class(self.name)
        lists = self.lists
        try:
            if empty := [key for key, values in lists.items() if not values]:
                raise InputError(f"{empty[0]} is an empty list. Give it a value, or remove it.", empty[0])
            grid = (dict(zip(lists, row, strict=True)) for row in product(*lists.values()))
            return [kind(**{**self.settings, **point}) for point in grid]
        except InputError as error:
            raise InputError(f"{self.name}: {error}", error.field) from None

    def table(self, kind: type[Policy]) -> dict[str, Any]:
        """With every default filled in."""
        defaults = {key: field.default for key, field in kind.model_fields.items()}
        return {"name": self.name, "label": self.label, **defaults, **self.settings}


class Contender(NamedTuple):
    label: str
    policy: Policy
    entry: int  # the place of the entry that it came from


def expand(entries: Sequence[Entry]) -> tuple[Contender, ...]:
    """Every setting of every entry, each with a label of its own."""
    count = sum(prod(map(len, entry.lists.values())) for entry in entries)
    if count > MAX_POLICIES:
        raise InputError(f"The line-up has {count:,} settings, but the limit is {MAX_POLICIES}. Shorten its lists.")
    placed = [(place, policy) for place, entry in enumerate(entries) for policy in entry.policies()]
    # Beside a setting that follows the scenario, even the textbook's value is worth showing.
    unset: dict[type[Policy], set[str]] = defaultdict(set)
    for _, policy in placed:
        unset[type(policy)] |= {key for key, value in policy.fields().items() if value is None}
    contenders = []
    used = Counter[str]()
    for place, policy in placed:
        entry = entries[place]
        shown = policy.tuned_keys() | set(entry.lists) | unset[type(policy)]
        if entry.label:
            label = printable(" ".join([entry.label, *policy.spell(entry.lists)]))
        else:
            label = printable(policy.describe(shown))
        used[label] += 1
        contenders.append(Contender(label if used[label] == 1 else f"{label} #{used[label]}", policy, place))
    return tuple(contenders)


def looking_within(entries: Sequence[Entry], steps: int) -> list[Entry]:
    """A test that would come after the last step is made at the last."""

    def in_time(entry: Entry) -> Entry:
        looks = np.atleast_1d(entry.settings.get("look", 1))
        is_own_parameter = "look" in policy_class(entry.name).model_fields
        if is_own_parameter or looks.max() <= steps:
            return entry
        return entry.edit(look=looks.clip(max=steps) if "look" in entry.lists else steps)

    return list(map(in_time, entries))


def check_common_keys(policy: Policy, arms: int, steps: int) -> None:
    keys = policy.common
    if keys.floor * arms > 1 + 1e-9:
        raise InputError(f"floor is {keys.floor:g}, but with {arms:,} arms it can be at most 1/{arms}.", "floor")
    if keys.stop == "own" and not policy.has_own_rule():
        raise InputError("It has no rule of its own to stop by. Choose sequential or z-test.", "stop")
    if policy.stop_rule == "never" and not keys.stop:
        for key in OF_A_TEST:
            if getattr(keys, key) != CommonKeys.model_fields[key].default:
                raise InputError(f"{key} has no effect, since it never stops. Add stop=sequential or stop=z-test.", key)
    if policy.can_stop and keys.look > steps:
        raise InputError(
            f"look is {keys.look:,}, but a run ends at step {steps:,}. Lower look, or raise steps.", "look"
        )
    if keys.last_look and keys.last_look < keys.look:
        raise InputError(
            f"last_look is {keys.last_look:,}, before the first look at {keys.look:,}. Raise it.", "last_look"
        )


def check_context(policy: Policy, scenario: Scenario) -> None:
    if policy.common.per_segment and not scenario.segments:
        remedy = (
            "use linucb, which reads the features" if scenario.context else "add segments, or --segment for a table"
        )
        raise InputError(
            f"per_segment needs segments, and this scenario has none. Remove it, or {remedy}.", "per_segment"
        )
    if policy.can_stop and scenario.context:
        problem = "A rule to stop by names one best arm, but here that depends on the visitor"
        raise InputError(f"{problem}. Give it stop=never, or leave the context out.", "stop")


def _parse(text: str) -> dict[str, Any]:
    try:
        name, *words = split_words(text)
        pairs = dict(word.split("=", 1) for word in words)
        if len(pairs) < len(words) or "name" in pairs or not all(pairs.values()):
            raise ValueError
    except ValueError:
        example = "epsilon-greedy epsilon=0.01,0.1 alpha=0.1"
        raise InputError(
            f"Cannot read the policy {brief(text)}. Write it like '{example}', with each key once.", "policy"
        ) from None
    table = {key: value if key == "label" else parse_values(value, key) for key, value in pairs.items()}
    return table | {"name": name}
