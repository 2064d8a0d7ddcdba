"""What the key of a sweep names: a number of the run, of the scenario, or of some policies."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bandit_core.common.errors import InputError, suggestion
from bandit_core.common.text import brief
from bandit_core.experiment.scenario import Scenario
from bandit_core.experiment.sweep import USUAL_KEYS, is_number
from bandit_core.experiment.world import built_in_keys
from bandit_core.hooks.hooked import is_list, takes_a_number, takes_a_whole_number
from bandit_core.hooks.registry import canonical
from bandit_core.policies.contract import Policy

RUN_KEYS = ("runs", "steps", "seed", "score_from")


class Target(NamedTuple):
    """With `policies` it is their parameter. Otherwise it is a key of the run or of the scenario."""

    key: str
    is_whole: bool = False
    policies: frozenset[str] = frozenset()  # by name
    path: tuple[str, ...] = ()  # to a number within the key's value


def target_of(key: str, scenario: Scenario, policies: Sequence[Policy]) -> Target:
    """The key is such as `steps`, `delay`, `means.2`, `segment.1.share`, `epsilon` or `ucb.c`."""
    if key in RUN_KEYS:
        return Target(key, is_whole=True)
    declared = scenario.declared()
    if key in USUAL_KEYS or key in scenario.numeric_keys():
        return Target(key, key in declared and takes_a_whole_number(declared[key]))
    head, *path = key.split(".")
    if path and head in declared and head != "data":
        _replaced(_value_of(scenario, head), path, 0, head)  # raises if there is no such number
        return Target(head, is_whole=path[-1] == "step", path=tuple(path))
    name, _, parameter = key.rpartition(".")
    named = [policy for policy in policies if not name or policy.name == canonical(name)]
    if owners := [policy for policy in named if parameter in _numbers_of(policy)]:
        is_whole = takes_a_whole_number(owners[0].declared()[parameter])
        return Target(parameter, is_whole, frozenset(policy.name for policy in owners))
    if key in declared and is_list(declared[key]):
        raise InputError(f"{key} is a list. Name one of its numbers, such as {key}.2 for the second.", key)
    if key in Scenario.model_fields or key in built_in_keys():
        raise InputError(f"This scenario has no number {key} to sweep. Choose one that has, or set it first.", key)
    of_policies = [f"{policy.name}.{each}" if name else each for policy in policies for each in _numbers_of(policy)]
    known = dict.fromkeys([*RUN_KEYS, *scenario.numeric_keys(), *of_policies])
    raise InputError(f"No policy here, nor the scenario, has a number {brief(key)}. {suggestion(key, known)}", key)


def _numbers_of(policy: Policy) -> list[str]:
    return [key for key, field in policy.declared().items() if takes_a_number(field)]


def scenario_changes(scenario: Scenario, settings: Sequence[tuple[Target, float]]) -> dict[str, Any]:
    """For `Scenario.edit`. Two of the numbers may lie in one list."""
    changes: dict[str, Any] = {}
    for target, value in settings:
        if target.path:
            whole = changes.get(target.key) or _value_of(scenario, target.key)
            changes[target.key] = _replaced(whole, target.path, value, target.key)
        else:
            changes[target.key] = value
    return changes


def _value_of(scenario: Scenario, key: str) -> Any:
    """As plain data. One number for all arms is written out, where each may have its own."""
    value = scenario.table()[key]
    return [value] * scenario.size if is_number(value) and is_list(scenario.declared()[key]) else value


def _replaced(whole: Any, path: Sequence[str], value: float, where: str) -> Any:
    if not path and is_number(whole):
        return value
    step = path[0] if path else ""
    if isinstance(whole, list) and whole:
        if not (step.isdecimal() and len(step) < 10 and 1 <= int(step) <= len(whole)):
            raise InputError(f"To sweep one of {where}, name it from {where}.1 to {where}.{len(whole)}.", where)
        place = int(step) - 1
        return [*whole[:place], _replaced(whole[place], path[1:], value, f"{where}.{step}"), *whole[place + 1 :]]
    if isinstance(whole, dict):
        if step not in whole:
            raise InputError(f"{where} has no number {brief(step)}. {suggestion(step, whole)}", where)
        return whole | {step: _replaced(whole[step], path[1:], value, f"{where}.{step}")}
    if is_number(whole):
        raise InputError(f"{where} is a single number here. Sweep {where} itself.", where)
    raise InputError(f"{where} is not set to a number in this scenario, so it cannot be swept. Set it first.", where)
