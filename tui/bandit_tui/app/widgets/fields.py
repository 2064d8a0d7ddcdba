"""An experiment as the text of form fields, and edited text back into an experiment."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic.fields import FieldInfo

from bandit_core.common.errors import InputError
from bandit_core.common.text import brief, printable
from bandit_core.common.values import as_list, parse_values, spell_value
from bandit_core.experiment.lineup import Entry
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.scenario import Scenario
from bandit_core.experiment.scenario_keys import GOALS
from bandit_core.experiment.sweep import Sweep
from bandit_core.experiment.sweep_keys import RUN_KEYS
from bandit_core.hooks.hooked import is_list, notes_on, takes_a_number, takes_a_share, takes_a_whole_number
from bandit_core.policies.catalogue import policy_names
from bandit_core.policies.common_keys import StopRule
from bandit_core.policies.contract import Policy
from bandit_core.worlds.catalogue import MOTIONS, REWARDS
from bandit_core.worlds.motions.changes import Change
from bandit_tui.app.widgets.context_fields import (
    context_changes,
    context_offers,
    is_context_field,
    lineup_for,
    segment_fields,
    table_fields,
)
from bandit_tui.app.widgets.form import Field
from bandit_tui.app.widgets.nudges import Dial

NO_MOTION = "none"
MORE = "more"
MORE_OF_POLICY = "more-keys"
NOTHING_MORE = "…"
POLICY_EXTRAS: dict[str, dict[str, Any]] = {
    "a stopping rule": {"stop": "sequential"},
    "a floor": {"floor": 0.2},
    "per segment": {"per_segment": True},
}
SWITCH = ("true", "false", "true, false")
CYCLES = 4  # of a season that is switched on without a period
PLACEHOLDERS = {
    "means": "drawn",
    "arms": "as means",
    "names": "1, 2, …",
    "payouts": "1",
    "change": "none",
}


def _dial(declared: FieldInfo) -> Dial:
    if not takes_a_number(declared):
        return ""
    if takes_a_whole_number(declared):
        return "whole"
    return "share" if takes_a_share(declared) else "real"


def run_fields(experiment: Experiment) -> Iterator[Field]:
    for key in RUN_KEYS:
        meaning = Experiment.model_fields[key].description or ""
        yield Field(key, meaning, str(getattr(experiment, key)), dial="count" if key == "seed" else "whole")


def edit_run(experiment: Experiment, edits: dict[str, str]) -> Experiment:
    return experiment.edit(**{key: parse_values(text, key) for key, text in edits.items()})


def scenario_fields(scenario: Scenario) -> Iterator[Field]:
    choices = {"rewards": tuple(REWARDS.names()), "goal": GOALS, "motion": (NO_MOTION, *MOTIONS.users_names())}
    yield from table_fields(scenario)
    for key, declared in scenario.declared().items():
        if key == "segment":
            yield from segment_fields(scenario)
        elif _is_in_form(key, scenario):
            text = _scenario_text(key, scenario)
            placeholder = PLACEHOLDERS.get(key, "")
            yield Field(
                key,
                declared.description or "",
                printable(text),
                choices.get(key, ()),
                placeholder,
                dial=_dial(declared),
            )
    if offers := _more(scenario):
        yield Field(MORE, "Further settings. Each gets its own fields.", NOTHING_MORE, (NOTHING_MORE, *offers))


def _more(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """What is switched off, each with the changes that switch it on."""
    offers: dict[str, dict[str, Any]] = {}
    if scenario.draws_means and scenario.low is None and scenario.high is None:
        low, high = scenario.world.rewards.drawn_means()
        offers["low and high"] = {"low": low - 1, "high": high + 1} if low == high else {"low": low, "high": high}
    if scenario.context and not scenario.context.can_move:
        return offers
    if not scenario.season:
        offers["season"] = {"season": 0.1}
    offers |= {name: {"motion": name} for name in MOTIONS.users_names() if not scenario.motion}
    return offers | context_offers(scenario)


def _is_in_form(key: str, scenario: Scenario) -> bool:
    """Keys appear where they are of use, so that the first form stays short."""
    if key in ("season", "period"):
        return bool(scenario.season)
    if key in ("low", "high"):
        return scenario.low is not None or scenario.high is not None
    if key in ("motion", "features"):
        return getattr(scenario, key) is not None
    if key == "means":
        return not scenario.context
    if key == "arms":
        return not scenario.segments
    return key != "data"


def _scenario_text(key: str, scenario: Scenario) -> str:
    if key == "change":
        return "; ".join(map(_change_text, scenario.change))
    return spell_value(getattr(scenario, key))


def _change_text(change: Change) -> str:
    when = change.step if change.segment is None else f"{change.step} {change.segment}"
    return f"{when}: {spell_value(change.means)}"


def edit_scenario(experiment: Experiment, edits: dict[str, str]) -> Experiment:
    scenario = experiment.scenario
    of_context = {key: text for key, text in edits.items() if is_context_field(key)}
    changes = context_changes(scenario, of_context)
    changes |= {key: _scenario_value(key, text) for key, text in edits.items() if key not in (MORE, *of_context)}
    changes |= _more(scenario).get(edits.get(MORE, ""), {})
    if any(key in changes and changes[key] is None for key in ("low", "high")):
        changes |= {"low": None, "high": None}
    if changes.get("season") and scenario.period is None:
        changes.setdefault("period", max(experiment.steps // CYCLES, 2))
    if "means" in changes and changes["means"] is None and not changes.get("arms"):
        changes["arms"] = scenario.size
    edited = scenario.edit(**changes)
    if bool(edited.context) != bool(scenario.context):  # it may name a measure that is now gone
        experiment = experiment.edit(sweep=Sweep())
    return experiment.edit(scenario=edited, policy=lineup_for(experiment, edited))


def _scenario_value(key: str, text: str) -> Any:
    if not text.strip():
        return None
    if key == "names":
        return [name.strip() for name in text.split(",")]
    if key == "change":
        parts = [part.rpartition(":") for part in text.split(";") if part.strip()]
        try:
            return [_change(step, means) for step, _, means in parts]
        except InputError:
            raise InputError(
                f"change is {brief(text)}, but it must look like 500: 0.9, 0.1; 800: 0.2, 0.7.", key
            ) from None
    return as_list(parse_values(text, key)) if key in ("means", "payouts") else parse_values(text, key)


def _change(when: str, text: str) -> Change:
    step, _, segment = when.strip().partition(" ")
    means = tuple(as_list(parse_values(text, "means")))
    return Change(step=parse_values(step, "step"), means=means, segment=segment.strip() or None)


def policy_fields(experiment: Experiment, place: int) -> Iterator[Field]:
    contender = experiment.lineup[place]
    entry = experiment.policy[contender.entry]
    kind = type(contender.policy)
    yield Field("name", notes_on(kind)["Summary"], entry.name, policy_names(), label="policy")
    for key, declared in kind.model_fields.items():
        text = spell_value(entry.settings.get(key, declared.default))
        choices = SWITCH if declared.annotation is bool else ()
        more = "Numbers, with commas." if is_list(declared) else "A list makes one policy for each value."
        yield Field(key, f"{declared.description} {more}", text, choices, "auto", dial=_dial(declared))
    yield from _common_fields(contender.policy, entry, experiment.scenario)
    yield Field("label", "A name of your own for the legend.", printable(entry.label or ""), placeholder="auto")


def _common_fields(policy: Policy, entry: Entry, scenario: Scenario) -> Iterator[Field]:
    """Those in use, and a way to switch the others on."""
    in_use = {*entry.settings, *(("stop", "risk", "look") if policy.can_stop else ())}
    for key, declared in policy.declared().items():
        if key in in_use and key not in type(policy).model_fields:
            text = spell_value(entry.settings.get(key, policy.stop_rule if key == "stop" else declared.default))
            rules = [rule for rule in get_args(StopRule) if rule != "own" or policy.has_own_rule()]
            choices = {"stop": rules, "per_segment": SWITCH}.get(key, ())
            yield Field(key, declared.description or "", text, choices, dial=_dial(declared))
    taken = {*in_use, *policy.fields()}
    if scenario.context:
        taken.add("stop")
    if not scenario.segments:
        taken.add("per_segment")
    offers = [name for name, changes in POLICY_EXTRAS.items() if not changes.keys() & taken]
    if offers:
        yield Field(MORE_OF_POLICY, "Keys that any policy takes.", NOTHING_MORE, (NOTHING_MORE, *offers), label=MORE)


def edit_policy(experiment: Experiment, place: int, edits: dict[str, str]) -> Experiment:
    entries = list(experiment.policy)
    index = experiment.lineup[place].entry
    if "name" in edits:
        entries[index] = Entry.of(edits["name"]).edit(label=entries[index].label)
    else:
        changes = {key: parse_values(text, key) for key, text in edits.items() if key not in ("label", MORE_OF_POLICY)}
        changes |= POLICY_EXTRAS.get(edits.get(MORE_OF_POLICY, ""), {})
        if changes.get("floor") and MORE_OF_POLICY in edits:
            changes["floor"] = float(f"{changes['floor'] / experiment.scenario.size:.1g}")
        if "label" in edits:
            changes["label"] = edits["label"].strip() or None
        entries[index] = entries[index].edit(**changes)
    return experiment.edit(policy=entries)


def without_policy(experiment: Experiment, place: int) -> Experiment:
    """Remove one setting. The others of its list or grid stay."""
    if len(experiment.lineup) == 1:
        raise InputError("An experiment needs at least one policy. Add another before you remove this one.")
    index = experiment.lineup[place].entry
    entry = experiment.policy[index]
    entries = list(experiment.policy)
    others = [each.policy for at, each in enumerate(experiment.lineup) if each.entry == index and at != place]
    rest = [entry.edit(**{key: other.fields()[key] for key in entry.lists}) for other in others]
    if len(entry.lists) == 1 and others:
        rest = [entry.edit(**{key: [other.fields()[key] for other in others] for key in entry.lists})]
    entries[index : index + 1] = rest
    return experiment.edit(policy=entries)
