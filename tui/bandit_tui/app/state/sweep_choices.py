"""What the Sweep screen can vary, and the experiment that each choice makes."""

from itertools import count
from typing import get_args

from pydantic.fields import FieldInfo

from bandit_core.common.errors import InputError
from bandit_core.common.values import as_list, parse_values, spell_value
from bandit_core.experiment.lineup import Entry
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.scenario import Scenario
from bandit_core.hooks.hooked import takes_a_number
from bandit_core.running.sweeps import has_sweep, variants

AS_LISTED = "the line-up's lists"
SCENARIO_VALUES = {
    "delay": "0, 10, 30, 100, 300",
    "batch": "1, 10, 30, 100",
    "drift": "0, 0.003, 0.01, 0.03",
    "arms": "2, 5, 10, 20, 50",
    "features": "1, 2, 5, 10, 20",
    "sd": "1/4..4:5:log",
    "spread": "1/4..4:5:log",
    "center": "-4..4:5",
    "trials": "1, 3, 10, 30",
}


def targets(experiment: Experiment) -> dict[str, str]:
    """Each thing that can be varied, with values to start from. The first is what the experiment itself asks for."""
    scenario = experiment.scenario
    sweep = experiment.sweep
    found = {}
    if sweep.key:
        found[sweep.key] = spell_value(sweep.values)
    elif has_sweep(experiment):
        found[AS_LISTED] = ""
    late: dict[str, str] = {}  # priors suit few studies, so none is offered first
    for contender in experiment.lineup:
        policy = contender.policy
        for key, declared in type(policy).model_fields.items():
            if takes_a_number(declared):
                offers = late if key.startswith("prior_") else found
                offers.setdefault(f"{key} of {policy.name}", _values_near(getattr(policy, key), declared))
        if policy.can_stop and "risk" not in type(policy).model_fields:
            found.setdefault(f"risk of {policy.name}", "0.001, 0.01, 0.05, 0.2")
        if policy.common.floor:
            found.setdefault(f"floor of {policy.name}", f"0..{1 / scenario.size - 5e-5:.4f}:5")
    usable = scenario.numeric_keys()
    for key in [*(key for key in SCENARIO_VALUES if key in usable), *usable]:
        if values := _scenario_values(scenario, key):
            found.setdefault(key, values)
    return found | late


def _scenario_values(scenario: Scenario, key: str) -> str:
    """Empty for a key that is switched off."""
    value = getattr(scenario, key)
    if key in SCENARIO_VALUES and not (key == "sd" and scenario.world.rewards.ceiling()):
        return SCENARIO_VALUES[key]
    if not value or isinstance(value, tuple):
        return ""
    near = [value / 4, value / 2, value]
    return spell_value([max(1, round(each)) for each in near] if isinstance(value, int) else near)


def _values_near(value: float | None, declared: FieldInfo) -> str:
    if int in (declared.annotation, *get_args(declared.annotation)):
        return "10, 30, 100, 300, 1000"
    if any(getattr(bound, "le", None) == 1 for bound in declared.metadata):
        return "0.9, 0.99, 0.999, 1" if (value or 0) > 0.8 else "1/128..1/2:7:log"
    return "0, 0.5, 1, 2, 4" if value == 0 else "1/16..4:7:log"


def study_of(experiment: Experiment, target: str, text: str, measure: str) -> Experiment:
    """The experiment whose sweep varies `target` over the values in `text`."""
    key, _, name = target.partition(" of ")
    values = as_list(parse_values(text, "values"))
    try:
        if target == AS_LISTED:
            study = experiment.edit(sweep={"measure": measure})
        elif not values:
            raise InputError("Give some values, such as 1, 2, 5 or 0.01..1:5:log.")
        elif name:
            study = _with_list(experiment, name, key, values).edit(sweep={"measure": measure})
        else:
            study = experiment.edit(sweep={"measure": measure, key: values})
        variants(study)
    except InputError as error:
        raise InputError(str(error), "values") from None
    return study


def _with_list(experiment: Experiment, name: str, key: str, values: list[float]) -> Experiment:
    """Settings of the policy that differ only in `key` become one curve. Other policies stay, to compare with."""
    entries: list[Entry] = []
    slots = []
    for (_, policy, place), slot in zip(experiment.lineup, experiment.colours, strict=True):
        entry = experiment.policy[place].edit(**policy.fields())
        entry = entry.edit(**{key: values}) if entry.name == name else entry
        if entry not in entries:
            entries.append(entry)
            slots.append(slot)
    study = experiment.edit(policy=entries)
    # A curve has the colour of its first setting, so that one gets the policy's own.
    own = dict(enumerate(slots))
    spare = count(max(slots) + 1)
    return study.in_colours([own.pop(each.entry) if each.entry in own else next(spare) for each in study.lineup])
