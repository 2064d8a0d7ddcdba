"""`list` and `show`, and the reference page that is made of the same facts."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from bandit_core.common.errors import InputError, suggestion
from bandit_core.common.settings import allowed
from bandit_core.common.text import brief, printable
from bandit_core.common.values import spell_value
from bandit_core.experiment.presets import PRESETS, preset_notes, preset_path
from bandit_core.hooks.hooked import Hooked, notes_on
from bandit_core.hooks.registry import Catalogue, canonical
from bandit_core.measures.catalogue import MEASURES
from bandit_core.policies.catalogue import POLICIES
from bandit_core.worlds.catalogue import MOTIONS, REWARDS
from bandit_tui.cli.printer import Printer
from bandit_tui.drawing.rows import Span
from bandit_tui.lessons.reading import LESSONS, lesson_notes
from bandit_tui.options.running import RunOptions

CATALOGUES: dict[str, Catalogue[Any]] = {"Policies": POLICIES, "Rewards": REWARDS, "Motions": MOTIONS}


def list_command(plugins: list[Path]) -> None:
    RunOptions.of({"plugin": plugins})
    printer = Printer(sys.stdout)
    sections = {"Lessons, for `bandit-tui learn`": {name: lesson_notes(name)[0] for name in LESSONS}}
    sections["Presets"] = {name: preset_notes(name)[0] for name in PRESETS}
    for heading, catalogue in CATALOGUES.items():
        sections[heading] = {name: notes_on(catalogue.find(name))["Summary"] for name in catalogue.names()}
    sections["Measures"] = {name: measure.title for name, measure in MEASURES.items()}
    for heading, items in sections.items():
        printer.line(heading, "strong")
        for name, text in items.items():
            printer.rows([[Span(printable(f"  {name:<21} "), "accent"), Span(printable(text))]])
        printer.line()
    printer.line("`bandit-tui NAME` plays a preset, and `bandit-tui show NAME` tells more.", "dim")


def show_command(name: str, plugins: list[Path]) -> None:
    RunOptions.of({"plugin": plugins})
    wanted = canonical(name)
    if wanted in PRESETS:
        sys.stdout.buffer.write(preset_path(wanted).read_bytes())  # TOML is UTF-8 in any locale
        return
    homes = {each: catalogue for catalogue in reversed(CATALOGUES.values()) for each in catalogue.names()}
    if wanted not in homes:
        raise InputError(f"There is no preset, policy or world {brief(name)}. {suggestion(wanted, [*PRESETS, *homes])}")
    kind = homes[wanted].find(wanted)
    printer = Printer(sys.stdout)
    notes = notes_on(kind)
    printer.paragraph(f"{wanted}: {notes.pop('Summary')}", "strong")
    for heading, text in notes.items():
        printer.paragraph(f"{heading}: {text}")
    for key, default, bounds, meaning in _parameters(kind):
        printer.line()
        printer.rows([[Span(f"  {key} = {default}", "accent"), Span(f"  {bounds}", "dim")]])
        printer.line(f"    {meaning}")


def _parameters(kind: type[Hooked]) -> list[tuple[str, str, str, str]]:
    return [
        (key, spell_value(field.default) or "(empty)", allowed(field), field.description or "")
        for key, field in kind.model_fields.items()
    ]


def reference(catalogue: Catalogue[Any], leave_out: Collection[str] = ()) -> str:
    """Markdown on each built-in class, without the parameters in `leave_out`."""
    parts = []
    for name in catalogue.built_in:
        kind = catalogue.find(name)
        notes = notes_on(kind)
        parts += [f"### {name}", notes.pop("Summary")]
        if notes:
            parts.append("\n".join(f"- **{heading}:** {text}" for heading, text in notes.items()))
        rows = [f"| `{key}` | {' | '.join(rest)} |" for key, *rest in _parameters(kind) if key not in leave_out]
        if rows:
            parts.append("\n".join(["| Parameter | Default | Range | Meaning |", "|---|---|---|---|", *rows]))
    return "\n\n".join(parts) + "\n"
