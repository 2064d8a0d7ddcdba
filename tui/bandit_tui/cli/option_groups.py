"""Options that several commands share. Each group is the signature of a function that is never called."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., int]
Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Plain = Annotated[bool, typer.Option("--plain", help="Draw with ASCII only.")]


def option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


def of_an_experiment(
    experiment: Annotated[
        str | None, typer.Argument(help="A preset, a TOML file or exported JSON. Default: testbed.")
    ] = None,
    runs: Annotated[str | None, option("Independent runs to average.", "N")] = None,
    steps: Annotated[str | None, option("Pulls in each run.", "N")] = None,
    seed: Annotated[str | None, option("The same seed gives the same result.", "N")] = None,
    first_run: Annotated[str | None, option("Skip this many runs, for a part to `merge`.", "N")] = None,
    score_from: Annotated[str | None, option("The first step that counts toward reward and optimal.", "N")] = None,
    policy: Annotated[list[str] | None, option("Replace the line-up: 'ucb c=1,2'. Repeatable.", "TEXT")] = None,
    means: Annotated[list[str] | None, option("Replace the scenario with these arms: 0.1,0.2.", "LIST")] = None,
    scenario: Annotated[
        list[str] | None, option("Replace the scenario with these keys: 'arms=5, sd=2'.", "TOML")
    ] = None,
    rewards: Annotated[str | None, option("A kind of reward that `list` names, such as poisson.", "KIND")] = None,
    goal: Annotated[str | None, option("maximize or minimize.", "GOAL")] = None,
    drift: Annotated[str | None, option("The sd of each mean's random step.", "SD")] = None,
    delay: Annotated[str | None, option("Steps until a reward is ready.", "N")] = None,
    batch: Annotated[str | None, option("Ready rewards arrive after every this many steps.", "N")] = None,
    data: Annotated[list[str] | None, option("Take the arms from this table, or - for a pipe.", "FILE")] = None,
    arm: Annotated[str | None, option("The table's column that names the arm.", "COLUMN")] = None,
    reward: Annotated[str | None, option("Its column of rewards, successes or outcomes.", "COLUMN")] = None,
    count: Annotated[str | None, option("Its column of trials, or none for a log.", "COLUMN")] = None,
    success: Annotated[str | None, option("The outcome or event that is a success.", "VALUE")] = None,
    trial: Annotated[str | None, option("The event that is a trial. Default: every row.", "VALUE")] = None,
    user: Annotated[str | None, option("One pull for each user, or none for each row.", "COLUMN")] = None,
    blank: Annotated[str | None, option("What an empty reward is.", "zero|skip")] = None,
    cumulative: Annotated[bool | None, option("Whether the totals are running ones.")] = None,
    within: Annotated[str | None, option("Compare arms within these groups, or none.", "COLUMN")] = None,
    where: Annotated[list[str] | None, option("Keep rows with =, drop with !=. Repeatable.", "COLUMN=VALUE")] = None,
    sheet: Annotated[str | None, option("The sheet of a workbook.", "NAME")] = None,
    segment: Annotated[str | None, option("Its column of segments, to weigh personalising.", "COLUMN")] = None,
    label: Annotated[str | None, option("Read it as labelled: this column names the right arm.", "COLUMN")] = None,
    features: Annotated[
        str | None, option("With --label, the columns to go by. Else how many to draw.", "A,B|N")
    ] = None,
    control: Annotated[str | None, option("The arm to compare the others with.", "NAME")] = None,
    truth: Annotated[str | None, option("Each run's true means. Default: drawn.", "drawn|observed")] = None,
    plugin: Annotated[list[Path] | None, option("Load your own policies or worlds. Repeatable.", "FILE.py")] = None,
    workers: Annotated[int | None, option("Threads to use. Default: all cores.", "N")] = None,
    cluster: Annotated[str | None, option("Run on the Dask scheduler at this address.", "ADDRESS")] = None,
    plain: Plain = False,
) -> None:
    """The options of every command that takes an experiment."""


def of_output(
    json: Json = False,
    out: Annotated[
        list[Path] | None, option("Write a .csv, .json, .md, .tex, .png, .svg or .pdf file. Repeatable.", "FILE")
    ] = None,
    keep_amounts: Annotated[
        bool, typer.Option("--keep-amounts", help="Put all of a table's amounts in a .json file.")
    ] = False,
    log: Annotated[str | None, option("A figure's log axes: x, y, x,y or none.", "x,y")] = None,
    xlim: Annotated[str | None, option("The ends of its x axis.", "LOW,HIGH")] = None,
    ylim: Annotated[str | None, option("The ends of its y axis.", "LOW,HIGH")] = None,
    size: Annotated[str | None, option("Its width and height in inches: 3.3,2.5.", "W,H")] = None,
    band: Annotated[str | None, option("The middle per cent of runs around a median. Default: 80.", "N")] = None,
    caption: Annotated[bool | None, option("Whether a figure or a table says what it shows.")] = None,
    bound: Annotated[bool | None, option("Whether a figure has bounds and the best possible reward.")] = None,
    math: Annotated[bool | None, option("Whether $...$ in a label is mathematics.")] = None,
    columns: Annotated[str | None, option("A table's measures and quantiles: regret,median,p90.", "LIST")] = None,
) -> None:
    """The options of every command that prints and exports results."""


def of_simulating(
    rerun: Annotated[bool, typer.Option("--rerun", help="Simulate saved results again.")] = False,
    debug: Annotated[
        bool, typer.Option("--debug", help="Run policies uncompiled, so that breakpoint() works.")
    ] = False,
) -> None:
    """The options of `run` and `sweep`."""


def takes(*groups: Callable[..., None]) -> Callable[[Command], Command]:
    """Add groups of options to a command. Its first parameter gets all that were given, by name, its own too."""

    def decorate(command: Command) -> Command:
        shared = [each for group in groups for each in inspect.signature(group).parameters.values()]
        own = list(inspect.signature(command).parameters.values())[1:]

        @wraps(command)
        def wrapper(**values: Any) -> int:
            given = {name: value for name, value in values.items() if value not in (None, [], ())}
            for name in given.keys() & {"means", "scenario", "pulls"}:
                _check_single(name, given[name])
            given |= {name: given[name][0] for name in given.keys() & {"means", "scenario"}}
            return command(given, **{each.name: values[each.name] for each in own})

        parameters = sorted([*shared, *own], key=lambda each: each.default is not each.empty)
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
        return wrapper

    return decorate


def _check_single(name: str, values: list[Any]) -> None:
    """For options whose second use looks as if it would add to the first."""
    if len(values) > 1:
        from bandit_core.common.errors import InputError

        raise InputError(f"--{name} is given {len(values)} times, and all but the last would be lost. Give it once.")
