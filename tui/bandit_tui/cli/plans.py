"""`plan`: three ways to run a test, side by side."""

import sys
from typing import Any

from bandit_core.analysis.verdicts import table_verdict
from bandit_core.common.errors import InputError
from bandit_core.common.text import brief, number, percent
from bandit_core.common.values import parse_values
from bandit_core.experiment.scenario import Scenario
from bandit_core.files.documents import to_json
from bandit_core.running.planning import TestPlan, Wish, plan_test
from bandit_tui.cli.printer import Printer
from bandit_tui.cli.progress import progress_bar
from bandit_tui.drawing.rows import Span, table
from bandit_tui.garbage import collect_garbage_from_now
from bandit_tui.options.resolving import resolve
from bandit_tui.options.running import RunOptions
from bandit_tui.options.spelling import command_for

EXAMPLE = "bandit-tui plan --rate 4% --lift 25% --per-day 100"
DOUBTFUL_LIFT = 5  # a bare number from here up may be meant as per cent
HEADER = ("", "Days", "Still running", "Conversions lost", "Finds the winner", "False winner")
KEY = (
    "From {runs:,} simulated tests of each kind, over {horizon} days. Days is the mean time to a decision, in which a "
    "test that is still running counts as {horizon}. Conversions lost are against showing the best arm from the start. "
    "False winner is how often one is named when all arms are equal. The fixed test looks once and then ships its "
    "leader, and the other two look {how_often}."
)


def plan_command(given: dict[str, str], data: str | None, as_json: bool) -> int:
    collect_garbage_from_now()
    scenario = resolve(None, {"data": [data]}).experiment.scenario if data else None
    values = (_from_table(scenario) if scenario else {}) | {key: _number(key, text) for key, text in given.items()}
    for key in ("rate", "lift", "per_day"):
        if key not in values:
            raise InputError(f"--{key.replace('_', '-')} is missing. Write it like: {EXAMPLE}")
    wish = Wish(**values)
    with progress_bar(sys.stderr, plain=False) as show:
        plan = plan_test(wish, progress=show)
    of_table = table_verdict(scenario) if scenario else []
    if as_json:
        print(to_json(_document(plan, of_table), indent=2))
    else:
        _print(plan, of_table)
    return 0


def _number(key: str, text: str) -> Any:
    value = parse_values(text, "steps" if key in ("per_day", "runs") else key)
    if key == "lift" and "%" not in text and isinstance(value, int | float) and value >= DOUBTFUL_LIFT:
        raise InputError(
            f"--lift {brief(value)} could be a factor or a percentage. Write {value:g}% or {value * 100:g}%."
        )
    return value


def _from_table(scenario: Scenario) -> dict[str, Any]:
    """The control's rate, and the number of arms."""
    assert scenario.observed and scenario.evidence
    if not scenario.observed.binary:
        raise InputError("plan is for conversion rates, but this table holds amounts. Use `run --data` for those.")
    return {"rate": scenario.evidence.control.arm.mean, "arms": max(scenario.size, 2)}


def _commands(plan: TestPlan) -> dict[str, str]:
    worlds = {"with_lift": plan.with_lift, "without_lift": plan.without_lift}
    return {name: command_for(results.experiment, None, RunOptions(), "app") for name, results in worlds.items()}


def _document(plan: TestPlan, of_table: list[str]) -> dict[str, Any]:
    return {
        **plan.wish.fields(),
        "visitors_per_arm": plan.visitors_per_arm,
        "horizon_days": plan.horizon_days,
        "visitors_in_a_pull": plan.group,
        "designs": [design._asdict() for design in plan.designs],
        "verdict": [*of_table, *_sentences(plan)],
        "experiments": {
            "with_lift": plan.with_lift.experiment.table(),
            "without_lift": plan.without_lift.experiment.table(),
        },
        "commands": _commands(plan),
    }


def _days(days: float) -> str:
    return f"{days:,.0f}" if days >= 10 or float(days).is_integer() else f"{days:.1f}"


def _sentences(plan: TestPlan) -> list[str]:
    wish = plan.wish
    rates = f"{wish.rate * 100:.4g}% from {wish.lifted_rate * 100:.4g}%"
    aims = f"{wish.power * 100:g}% power at a risk of {wish.risk * 100:g}%"
    return [f"To tell {rates} with {aims}, the textbook size is {plan.visitors_per_arm:,} visitors an arm."]


def _how_often(plan: TestPlan) -> str:
    days = plan.with_lift.experiment.scenario.batch * plan.group / plan.wish.per_day
    return "daily" if days < 1.1 else f"every {_days(days)} days"


def _print(plan: TestPlan, of_table: list[str]) -> None:
    printer = Printer(sys.stdout)
    for sentence in (*of_table, *_sentences(plan)):
        printer.paragraph(sentence, "strong")
    body = []
    for design in plan.designs:
        shares = (percent(design.finds_winner), percent(design.false_winner))
        figures = (_days(design.days), percent(design.undecided), number(design.conversions_lost), *shares)
        body.append([Span(design.name, "accent"), *map(Span, figures)])
    printer.rows([[], *table(HEADER, body, max(printer.width, 100)), []])
    horizon = _days(plan.horizon_days)
    grouping = f" One pull stands for {plan.group:,} visitors." if plan.group > 1 else ""
    printer.paragraph(KEY.format(runs=plan.wish.runs, horizon=horizon, how_often=_how_often(plan)) + grouping, "dim")
    for heading, command in zip(("To watch it with the lift:", "And without:"), _commands(plan).values(), strict=True):
        printer.line()
        printer.line(heading, "dim")
        printer.line(command)
