"""`list` and `show`, and the reference page that is made of the same facts."""

import sys
from pathlib import Path

from bandit_core.common.errors import InputError, suggestion
from bandit_core.common.settings import allowed
from bandit_core.common.text import brief, printable
from bandit_core.common.values import spell_value
from bandit_core.experiment.presets import PRESETS, preset_notes, preset_path
from bandit_core.policies.catalogue import BUILT_IN, canonical, policy_class, policy_names, policy_notes
from bandit_core.policies.contract import Policy
from bandit_tui.cli.printer import Printer
from bandit_tui.drawing.rows import Span
from bandit_tui.options.running import RunOptions


def list_command(plugins: list[Path]) -> None:
    RunOptions.of({"plugin": plugins})
    printer = Printer(sys.stdout)
    presets = {name: preset_notes(name)[0] for name in PRESETS}
    policies = {name: policy_notes(policy_class(name))["Summary"] for name in policy_names()}
    for heading, items in (("Presets", presets), ("Policies", policies)):
        printer.line(heading, "strong")
        printer.rows(
            [Span(printable(f"  {name:<21} "), "accent"), Span(printable(text))] for name, text in items.items()
        )
        printer.line()
    printer.line("`bandit-tui NAME` plays a preset, and `bandit-tui show NAME` tells more of either.", "dim")


def show_command(name: str, plugins: list[Path]) -> None:
    RunOptions.of({"plugin": plugins})
    printer, wanted = Printer(sys.stdout), canonical(name)
    if wanted in PRESETS:
        sys.stdout.buffer.write(preset_path(wanted).read_bytes())  # TOML is UTF-8 in any locale
        return
    if wanted not in policy_names():
        raise InputError(
            f"There is no preset or policy {brief(name)}. {suggestion(wanted, [*PRESETS, *policy_names()])}"
        )
    notes = policy_notes(policy_class(wanted))
    printer.paragraph(f"{wanted}: {notes.pop('Summary')}", "strong")
    for heading, text in notes.items():
        printer.paragraph(f"{heading}: {text}")
    for key, default, bounds, meaning in _parameters(policy_class(wanted)):
        printer.line()
        printer.rows([[Span(f"  {key} = {default}", "accent"), Span(f"  {bounds}", "dim")]])
        printer.line(f"    {meaning}")


def _parameters(kind: type[Policy]) -> list[tuple[str, str, str, str]]:
    return [
        (key, spell_value(field.default) or "(empty)", allowed(field), field.description or "")
        for key, field in kind.model_fields.items()
    ]


def policy_reference() -> str:
    """The part of docs/policies.md that is made from the code."""
    parts = []
    for name in BUILT_IN:
        notes = policy_notes(kind := policy_class(name))
        parts += [f"### {name}", notes.pop("Summary")]
        parts.append("\n".join(f"- **{heading}:** {text}" for heading, text in notes.items()))
        if rows := [f"| `{key}` | {' | '.join(rest)} |" for key, *rest in _parameters(kind)]:
            parts.append("\n".join(["| Parameter | Default | Range | Meaning |", "|---|---|---|---|", *rows]))
    return "\n\n".join(parts) + "\n"
