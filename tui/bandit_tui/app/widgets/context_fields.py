"""A scenario's context as the text of form fields, and edited text back into changes of the scenario."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.common.text import count_of, printable
from bandit_core.common.values import as_list, parse_values, spell_value
from bandit_core.experiment.lineup import Entry
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.scenario import Scenario
from bandit_tui.app.widgets.form import PART_OF, Field
from bandit_tui.drawing.rows import fit

MOST_SEGMENT_ROWS = 20
LONGEST_LABEL = 10
COLUMN = "segment_column"
COLUMNS = "feature_columns"


def is_context_field(key: str) -> bool:
    return key in ("segment", "shares", COLUMN, COLUMNS) or key.startswith(f"means{PART_OF}")


def segment_fields(scenario: Scenario) -> Iterator[Field]:
    if not scenario.segment or not scenario.segments:
        return
    names = printable(", ".join(scenario.segments.names))
    yield Field("segment", "The kinds of visitor. Add or remove a name, or empty it for none.", names, label="segments")
    shares = spell_value([segment.share for segment in scenario.segment])
    yield Field("shares", "How often each segment comes, against the others.", shares)
    for place, segment in enumerate(scenario.segment[:MOST_SEGMENT_ROWS]):
        title = scenario.segments.title(place)
        label = fit(f" {title}", LONGEST_LABEL)
        yield Field(f"means{PART_OF}{place}", f"Each arm's mean for {title}.", spell_value(segment.means), label=label)


def table_fields(scenario: Scenario) -> Iterator[Field]:
    """A change reads the table again, so it has to be at hand."""
    data = scenario.data
    if not data or not data.is_on_disk:
        return
    if data.label:
        names = printable(", ".join(data.features))
        yield Field(COLUMNS, "The columns that policies see, with commas.", names, placeholder="all", label="features")
    else:
        help = "A column of the table that says which kind of visitor a row is of."
        yield Field(COLUMN, help, printable(data.segment or ""), placeholder="none", label="segment by")


def context_offers(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """The contexts that can be switched on, each with the changes that do so."""
    if scenario.context or scenario.data:
        return {}
    means = list(scenario.means or np.linspace(0.2, 0.8, scenario.size).round(3).tolist())
    segments = [{"name": "A", "means": means}, {"name": "B", "means": means[::-1]}]
    motions = dict.fromkeys(["drift", "change", "season", "period", "motion"])
    return {"segments": {"segment": segments}, "features": {"arms": scenario.size, "features": 2, **motions}}


def context_changes(scenario: Scenario, edits: dict[str, str]) -> dict[str, Any]:
    """`edits` are of context fields alone."""
    if not edits:
        return {}
    if scenario.data:
        key = "features" if COLUMNS in edits else "segment"
        (text,) = edits.values()
        return {"data": scenario.data.edit(**{key: text.strip() or None})}
    assert scenario.segment and scenario.segments
    old_names = scenario.segments.names
    tables = [segment.fields() for segment in scenario.segment]
    for key, text in edits.items():
        if place := key.partition(PART_OF)[2]:
            tables[int(place)]["means"] = as_list(parse_values(text, "means"))
    names = list(old_names)
    if "segment" in edits:
        names = [name.strip() for name in edits["segment"].split(",") if name.strip()]
    sources = _sources(old_names, names)
    renamed = {old_names[source]: name for source, name in reversed(list(zip(sources, names, strict=True)))}
    changes = [
        change.edit(segment=renamed.get(change.segment))
        for change in scenario.change
        if change.segment is None or change.segment in renamed
    ]
    if not names:
        return {"means": tables[0]["means"], "change": changes}
    tables = [tables[source] | {"name": name} for source, name in zip(sources, names, strict=True)]
    if "shares" in edits:
        tables = _with_shares(tables, as_list(parse_values(edits["shares"], "shares")))
    return {"segment": tables, "change": changes}


def _sources(old_names: tuple[str, ...], names: list[str]) -> list[int]:
    """The segment that each name takes its figures from: its own, or else the one that stood in its place."""
    places = {name: place for place, name in enumerate(old_names)}
    return [places.get(name, min(place, len(old_names) - 1)) for place, name in enumerate(names)]


def _with_shares(tables: list[dict[str, Any]], shares: list[Any]) -> list[dict[str, Any]]:
    if len(shares) != len(tables):
        problem = f"shares has {count_of(len(shares), 'value')}, but there are {count_of(len(tables), 'segment')}"
        raise InputError(f"{problem}. Give one for each.", "shares")
    return [table | {"share": share} for table, share in zip(tables, shares, strict=True)]


def lineup_for(experiment: Experiment, scenario: Scenario) -> list[Entry]:
    """Once the segments are gone, a policy has no copies for them. Those that are then the same become one."""
    if scenario.segments or not experiment.scenario.segments:
        return list(experiment.policy)
    entries: list[Entry] = []
    for entry in experiment.policy:
        if (plain := entry.edit(per_segment=None)) not in entries:
            entries.append(plain)
    return entries
