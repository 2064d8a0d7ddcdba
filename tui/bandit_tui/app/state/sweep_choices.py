"""What the Sweep screen can vary, and the experiment that each choice makes."""

from typing import NamedTuple

from pydantic.fields import FieldInfo

from bandit_core.common.errors import InputError
from bandit_core.common.values import spell_value
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.scenario import Scenario
from bandit_core.experiment.variants import has_sweep, variants, with_sweep
from bandit_core.hooks.hooked import takes_a_number, takes_a_share, takes_a_whole_number

AS_LISTED = "the line-up's lists"
NOTHING = "nothing"
MOST_ARMS = 10  # whose means are offered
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


class SweepChoice(NamedTuple):
    """The text of the form's fields."""

    vary: str
    values: str
    measure: str
    and_by: str = NOTHING
    its_values: str = ""


def targets(experiment: Experiment) -> dict[str, str]:
    """Each thing that can be varied, with values to start from. The first is what the experiment itself asks for."""
    scenario = experiment.scenario
    found = {_target_of(experiment, key): spell_value(values) for key, values in experiment.sweep.axes}
    if not found and has_sweep(experiment):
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
    found.setdefault("steps", spell_value(sorted({max(experiment.steps // part, 1) for part in (100, 30, 10, 3, 1)})))
    means = scenario.means or ()
    if len(set(means)) > 1:
        for arm in range(min(len(means), MOST_ARMS)):
            found.setdefault(f"means.{arm + 1}", f"{min(means):g}..{max(means):g}:5")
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
    if takes_a_whole_number(declared):
        return "10, 30, 100, 300, 1000"
    if takes_a_share(declared):
        return "0.9, 0.99, 0.999, 1" if (value or 0) > 0.8 else "1/128..1/2:7:log"
    return "0, 0.5, 1, 2, 4" if value == 0 else "1/16..4:7:log"


def study_of(experiment: Experiment, choice: SweepChoice) -> Experiment:
    """The experiment whose sweep varies what was chosen."""
    pairs = [(choice.vary, choice.values)] if choice.vary != AS_LISTED else []
    if pairs and choice.and_by != NOTHING:
        pairs.append((choice.and_by, choice.its_values))
    try:
        study = with_sweep(experiment, [(_key_of(target), text) for target, text in pairs], choice.measure)
        variants(study)
    except InputError as error:
        is_second = len(pairs) == 2 and error.field in _key_of(choice.and_by).split(".")
        raise InputError(str(error), "its_values" if is_second else "values") from None
    return study


def _key_of(target: str) -> str:
    key, _, policy = target.partition(" of ")
    return f"{policy}.{key}" if policy else key


def _target_of(experiment: Experiment, key: str) -> str:
    policy, _, parameter = key.rpartition(".")
    return f"{parameter} of {policy}" if policy and experiment.target(key).policies else key


def first_choice(experiment: Experiment) -> SweepChoice:
    """What the experiment itself asks for, or else the first thing that can be varied."""
    offers = list(targets(experiment).items())
    second = offers[1] if len(experiment.sweep.axes) == 2 else (NOTHING, "")
    return SweepChoice(*offers[0], experiment.sweep.measure, *second)
