"""An experiment as the text of form fields, and edited text back into an experiment."""

from collections.abc import Iterator
from typing import Any

from bandit_core.common.errors import InputError
from bandit_core.common.text import brief, printable
from bandit_core.common.values import as_list, parse_values, spell_value
from bandit_core.experiment.lineup import Entry
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.scenario import RANGES, Change, Scenario
from bandit_core.policies.catalogue import policy_names, policy_notes
from bandit_tui.app.widgets.form import Field

RUN_KEYS = ("runs", "steps", "seed", "score_from")
CHOICES = {"rewards": tuple(RANGES), "goal": ("maximize", "minimize")}
PLACEHOLDERS = {"means": "drawn", "arms": "as means", "names": "1, 2, …", "payouts": "1", "change": "none"}


def run_fields(experiment: Experiment) -> Iterator[Field]:
    for key in RUN_KEYS:
        yield Field(key, Experiment.model_fields[key].description or "", str(getattr(experiment, key)))


def edit_run(experiment: Experiment, edits: dict[str, str]) -> Experiment:
    return experiment.edit(**{key: parse_values(text, key) for key, text in edits.items()})


def scenario_fields(scenario: Scenario) -> Iterator[Field]:
    for key, declared in Scenario.model_fields.items():
        if key != "data" and scenario.takes(key):
            text = spell_value(getattr(scenario, key))
            if key == "change":
                text = "; ".join(f"{change.step}: {spell_value(change.means)}" for change in scenario.change)
            yield Field(
                key, declared.description or "", printable(text), CHOICES.get(key, ()), PLACEHOLDERS.get(key, "")
            )


def edit_scenario(experiment: Experiment, edits: dict[str, str]) -> Experiment:
    scenario, changes = experiment.scenario, {key: _scenario_value(key, text) for key, text in edits.items()}
    if "means" in changes and changes["means"] is None and not changes.get("arms"):
        changes["arms"] = scenario.size
    return experiment.edit(scenario=scenario.edit(**changes))


def _scenario_value(key: str, text: str) -> Any:
    if not text.strip():
        return None
    if key == "names":
        return [name.strip() for name in text.split(",")]
    if key == "change":
        parts = [part.partition(":") for part in text.split(";") if part.strip()]
        try:
            return [_change(step, means) for step, _, means in parts]
        except InputError:
            raise InputError(
                f"change is {brief(text)}, but it must look like 500: 0.9, 0.1; 800: 0.2, 0.7.", key
            ) from None
    return as_list(parse_values(text, key)) if key in ("means", "payouts") else parse_values(text, key)


def _change(step: str, means: str) -> Change:
    return Change(step=parse_values(step, "step"), means=tuple(as_list(parse_values(means, "means"))))


def policy_fields(experiment: Experiment, place: int) -> Iterator[Field]:
    contender = experiment.lineup[place]
    entry, kind = experiment.policy[contender.entry], type(contender.policy)
    yield Field(
        "name",
        policy_notes(kind)["Summary"],
        entry.name,
        policy_names(),
        label="policy",
    )
    for key, declared in kind.model_fields.items():
        text = spell_value(entry.settings.get(key, declared.default))
        choices = ("true", "false", "true, false") if declared.annotation is bool else ()
        yield Field(key, f"{declared.description} A list makes one policy for each value.", text, choices, "auto")
    yield Field("label", "A name of your own for the legend.", printable(entry.label or ""), placeholder="auto")


def edit_policy(experiment: Experiment, place: int, edits: dict[str, str]) -> Experiment:
    entries, place = list(experiment.policy), experiment.lineup[place].entry
    if "name" in edits:
        entries[place] = Entry.of(edits["name"])
    else:
        changes = {
            key: text.strip() or None if key == "label" else parse_values(text, key) for key, text in edits.items()
        }
        entries[place] = entries[place].edit(**changes)
    return experiment.edit(policy=entries)


def without_policy(experiment: Experiment, place: int) -> Experiment:
    """Remove one setting. The others of its list or grid stay."""
    if len(experiment.lineup) == 1:
        raise InputError("An experiment needs at least one policy. Add another before you remove this one.")
    index = experiment.lineup[place].entry
    entry, entries = experiment.policy[index], list(experiment.policy)
    others = [each.policy for at, each in enumerate(experiment.lineup) if each.entry == index and at != place]
    rest = [entry.edit(**{key: getattr(other, key) for key in entry.lists}) for other in others]
    if len(entry.lists) == 1 and others:
        rest = [entry.edit(**{key: [getattr(other, key) for other in others] for key in entry.lists})]
    entries[index : index + 1] = rest
    return experiment.edit(policy=entries)
