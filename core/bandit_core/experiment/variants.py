"""The experiments that a sweep is made of."""

from collections.abc import Iterable
from itertools import count, product
from typing import Any

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_MEMORY
from bandit_core.common.text import brief
from bandit_core.common.values import as_list, parse_values
from bandit_core.experiment.lineup import Entry, looking_within
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.sizing import results_bytes
from bandit_core.experiment.sweep import is_number
from bandit_core.experiment.sweep_keys import RUN_KEYS, scenario_changes


def with_sweep(experiment: Experiment, typed: Iterable[tuple[str, str]], measure: str) -> Experiment:
    """With a sweep of these keys, each over the values that were typed for it."""
    table: dict[str, Any] = {}
    for key, text in typed:
        if key in table:
            raise InputError(f"{key} is swept twice. Give all its values at once, or choose another key.", key)
        values = as_list(parse_values(text, f"The sweep of {key}"))
        if not values:
            raise InputError(f"The sweep of {brief(key)} needs values, such as 1,2,5 or 0.01..1:5:log.", key)
        if experiment.target(key).is_whole and ".." in text:
            values = [round(value) for value in values]
        table[key] = list(dict.fromkeys(values)) if all(map(is_number, values)) else values
    swept = experiment.edit(sweep={"measure": measure, **table})
    is_unchanged = swept.sweep.axes == experiment.sweep.axes and swept.sweep.measure == experiment.sweep.measure
    return experiment if is_unchanged else swept  # the former may have its variants at hand


def varied_key(entry: Entry) -> str | None:
    """The entry's longest list of numbers. Its other lists make separate curves."""
    numeric = {key: values for key, values in entry.lists.items() if all(map(is_number, values))}
    return max(numeric, key=lambda key: len(numeric[key]), default=None)


def has_sweep(experiment: Experiment) -> bool:
    return bool(experiment.sweep.axes) or any(map(varied_key, experiment.policy))


def settings_of_variants(experiment: Experiment) -> list[dict[str, float]]:
    """For each variant, the values of the swept keys that are not a policy's. Those need only a longer line-up."""
    axes = {key: values for key, values in experiment.sweep.axes if not experiment.target(key).policies}
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def variants(experiment: Experiment) -> list[Experiment]:
    """All are checked before any starts."""
    if not has_sweep(experiment):
        raise InputError(
            "There is nothing to sweep. Give a policy a list of numbers, as in --policy 'ucb c=0.5,1,2', "
            "or vary any number, as in --over delay=0,10,100."
        )
    if not experiment.sweep.varied:
        return [experiment]
    # A thousand take over a second to build, so they are kept, unless a user's classes may since have been replaced.
    is_ours = all(each.policy.is_built_in() for each in experiment.lineup)
    if not is_ours or experiment.scenario.world.users_classes or "variants" not in vars(experiment):
        vars(experiment)["variants"] = _along_its_keys(experiment)
    return list(vars(experiment)["variants"])


def _along_its_keys(experiment: Experiment) -> list[Experiment]:
    keys = experiment.sweep.varied
    if "arms" in keys and not experiment.scenario.arms:
        raise InputError("arms can be swept only where they are drawn per run. Replace means with arms.", "arms")
    first, *second = map(experiment.target, keys)
    if second and first.key == second[0].key and first.policies & second[0].policies:
        raise InputError(f"{first.key} is swept twice. Choose another key.", keys[1])
    base = lined_up(experiment)
    found = []
    size = 0
    for settings in settings_of_variants(experiment):
        found.append(variant := _variant(base, settings))
        size += results_bytes(len(variant.lineup), variant.runs, variant.setting)
        if size > MAX_MEMORY:
            limit = f"the limit of {MAX_MEMORY / 1e9:g} GB of memory"
            raise InputError(f"This sweep needs more than {limit}. Use fewer values, policies or runs.", keys[0])
    return found


def _variant(base: Experiment, settings: dict[str, float]) -> Experiment:
    changes: dict[str, Any] = {key: value for key, value in settings.items() if key in RUN_KEYS}
    if of_scenario := [(base.target(key), value) for key, value in settings.items() if key not in RUN_KEYS]:
        changes["scenario"] = base.scenario.edit(**scenario_changes(base.scenario, of_scenario))
    steps = changes.get("steps", base.steps)
    entries = looking_within(base.policy, steps) if isinstance(steps, int) and steps > 0 else base.policy
    variant = base.edit(**changes, policy=entries)
    # A table's A/B tests would follow the steps, but a curve has to be of one policy.
    return variant if variant.policy == tuple(entries) else variant.edit(policy=entries)


def lined_up(experiment: Experiment) -> Experiment:
    """Without its sweep, and with a list for each swept parameter. Settings that differed only in those become one."""
    plain = {"measure": experiment.sweep.measure}
    lists = [(experiment.target(key), values) for key, values in experiment.sweep.axes]
    if not any(target.policies for target, _ in lists):
        return experiment.edit(sweep=plain)
    entries: list[Entry] = []
    slots = []
    for (_, policy, place), slot in zip(experiment.lineup, experiment.colours, strict=True):
        swept = {target.key: values for target, values in lists if policy.name in target.policies}
        entry = experiment.policy[place].edit(**policy.fields() | swept)
        if entry not in entries:
            entries.append(entry)
            slots.append(slot)
    study = experiment.edit(policy=entries, sweep=plain)
    # A curve has the colour of its first setting, so that one gets the policy's own.
    own = dict(enumerate(slots))
    spare = count(max(slots) + 1)
    return study.in_colours([own.pop(each.entry) if each.entry in own else next(spare) for each in study.lineup])
