"""The commands and their options. Heavy imports wait inside them, so that --help is quick."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

BAD_INPUT = 2
cli = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})


def _option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


def _shared(
    experiment: Annotated[
        str | None, typer.Argument(help="A preset, a TOML file or exported JSON. Default: testbed.")
    ] = None,
    runs: Annotated[str | None, _option("Independent runs to average.", "N")] = None,
    steps: Annotated[str | None, _option("Pulls in each run.", "N")] = None,
    seed: Annotated[str | None, _option("The same seed gives the same result.", "N")] = None,
    score_from: Annotated[str | None, _option("The first step that counts toward reward and optimal.", "N")] = None,
    policy: Annotated[list[str] | None, _option("Replace the line-up: 'ucb c=1,2'. Repeatable.", "TEXT")] = None,
    means: Annotated[list[str] | None, _option("Replace the scenario with these arms: 0.1,0.2.", "LIST")] = None,
    scenario: Annotated[
        list[str] | None, _option("Replace the scenario with these keys: 'arms=5, sd=2'.", "TOML")
    ] = None,
    rewards: Annotated[str | None, _option("A kind of reward that `list` names, such as poisson.", "KIND")] = None,
    goal: Annotated[str | None, _option("maximize or minimize.", "GOAL")] = None,
    drift: Annotated[str | None, _option("The sd of each mean's random step.", "SD")] = None,
    delay: Annotated[str | None, _option("Steps until a reward is ready.", "N")] = None,
    batch: Annotated[str | None, _option("Ready rewards arrive after every this many steps.", "N")] = None,
    data: Annotated[list[str] | None, _option("Take the arms from this table, or - for a pipe.", "FILE")] = None,
    arm: Annotated[str | None, _option("The table's column that names the arm.", "COLUMN")] = None,
    reward: Annotated[str | None, _option("Its column of rewards, successes or outcomes.", "COLUMN")] = None,
    count: Annotated[str | None, _option("Its column of trials, or none for a log.", "COLUMN")] = None,
    success: Annotated[str | None, _option("The outcome or event that is a success.", "VALUE")] = None,
    trial: Annotated[str | None, _option("The event that is a trial. Default: every row.", "VALUE")] = None,
    user: Annotated[str | None, _option("One pull for each user, or none for each row.", "COLUMN")] = None,
    blank: Annotated[str | None, _option("What an empty reward is.", "zero|skip")] = None,
    cumulative: Annotated[bool | None, _option("Whether the totals are running ones.")] = None,
    within: Annotated[str | None, _option("Compare arms within these groups, or none.", "COLUMN")] = None,
    where: Annotated[list[str] | None, _option("Keep rows with =, drop with !=. Repeatable.", "COLUMN=VALUE")] = None,
    sheet: Annotated[str | None, _option("The sheet of a workbook.", "NAME")] = None,
    segment: Annotated[str | None, _option("Its column of segments, to weigh personalising.", "COLUMN")] = None,
    label: Annotated[str | None, _option("Read it as labelled: this column names the right arm.", "COLUMN")] = None,
    features: Annotated[
        str | None, _option("With --label, the columns to go by. Else how many to draw.", "A,B|N")
    ] = None,
    control: Annotated[str | None, _option("The arm to compare the others with.", "NAME")] = None,
    truth: Annotated[str | None, _option("Each run's true means. Default: drawn.", "drawn|observed")] = None,
    plugin: Annotated[list[Path] | None, _option("Load your own policies or worlds. Repeatable.", "FILE.py")] = None,
    workers: Annotated[int | None, _option("Threads to use. Default: all cores.", "N")] = None,
    cluster: Annotated[str | None, _option("Run on the Dask scheduler at this address.", "ADDRESS")] = None,
    plain: Annotated[bool, typer.Option("--plain", help="Draw with ASCII only.")] = False,
) -> None:
    """The options of every command that takes an experiment."""


def _only_value(name: str, values: list[Any] | None) -> Any:
    """For options whose second use looks as if it would add to the first."""
    if values and len(values) > 1:
        from bandit_core.common.errors import InputError

        raise InputError(f"--{name} is given {len(values)} times, and all but the last would be lost. Give it once.")
    return values[0] if values else None


def _takes_experiment(command: Callable[..., int]) -> Callable[..., int]:
    """Add the shared options to a command. Its first parameter gets those that were given."""
    shared = inspect.signature(_shared).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def wrapper(**values: Any) -> int:
        given = {name: value for name in shared if (value := values.pop(name)) not in (None, [], ())}
        for name in given.keys() & {"means", "scenario"}:
            given[name] = _only_value(name, given[name])
        return command(given, **values)

    wrapper.__signature__ = inspect.Signature([*shared.values(), *own])  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in (*shared.values(), *own)}
    return wrapper


Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Out = Annotated[list[Path] | None, _option("Write a .csv, .json, .md, .png, .svg or .pdf file. Repeatable.", "FILE")]
KeepAmounts = Annotated[bool, typer.Option("--keep-amounts", help="Put all of a table's amounts in a .json file.")]
Rerun = Annotated[bool, typer.Option("--rerun", help="Simulate saved results again.")]
Debug = Annotated[bool, typer.Option("--debug", help="Run policies uncompiled, so that breakpoint() works.")]
Plugins = Annotated[list[Path] | None, _option("Include the policies and worlds of this file.", "FILE.py")]


@cli.callback(invoke_without_command=True, subcommand_metavar="[EXPERIMENT] | COMMAND")
def _root(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """A multi-armed bandit laboratory in the terminal.

    Without a command, it opens the app on EXPERIMENT: a preset, a TOML file or exported JSON. Options such as --paused,
    --runs, --steps, --seed, --policy, --means, --data and --plugin override it. `bandit-tui app --help` lists them all.
    """
    if version:
        from importlib import metadata

        print(f"bandit-tui {metadata.version('bandit-tui')}")


@cli.command("app")
@_takes_experiment
def _app(
    given: dict[str, Any], paused: Annotated[bool, typer.Option("--paused", help="Wait at step 0.")] = False
) -> int:
    """Open the app and start playing. This is the default."""
    from bandit_tui.cli.launch import launch

    return launch(given, paused)


@cli.command("run")
@_takes_experiment
def _run(
    given: dict[str, Any],
    json: Json = False,
    out: Out = None,
    chart: Annotated[
        list[str] | None, _option("A panel of the figure: regret, reward, optimal or stopped. Repeatable.", "NAME")
    ] = None,
    pulls: Annotated[
        list[Path] | None, _option("Write every pull of the first policy's first run as CSV.", "FILE")
    ] = None,
    trace: Annotated[
        list[Path] | None, _option("Write the first run's traces as .csv, .png, .svg or .pdf. Repeatable.", "FILE")
    ] = None,
    keep_amounts: KeepAmounts = False,
    rerun: Rerun = False,
    debug: Debug = False,
) -> int:
    """Run an experiment and print a table, a verdict and charts."""
    from bandit_tui.cli.headless import run_command

    given |= {"debug": debug, "keep_amounts": keep_amounts, "rerun": rerun}
    return run_command(given, json, out or [], chart or [], _only_value("pulls", pulls), trace or [])


@cli.command("sweep")
@_takes_experiment
def _sweep(
    given: dict[str, Any],
    over: Annotated[
        list[str] | None, _option("Vary a scenario key: delay=0,10,100 or sd=0.1..10:5:log.", "KEY=VALUES")
    ] = None,
    measure: Annotated[str | None, _option("regret, or another measure that `list` names.", "NAME")] = None,
    json: Json = False,
    out: Out = None,
    keep_amounts: KeepAmounts = False,
    rerun: Rerun = False,
    debug: Debug = False,
) -> int:
    """Plot a measure against the lists in the line-up, or a scenario key."""
    from bandit_tui.cli.headless import sweep_command

    own = {"over": _only_value("over", over), "measure": measure}
    given |= {key: value for key, value in own.items() if value is not None}
    given |= {"debug": debug, "keep_amounts": keep_amounts, "rerun": rerun}
    return sweep_command(given, json, out or [])


@cli.command("plan")
def _plan(
    rate: Annotated[str | None, _option("The control's conversion rate: 4% or 0.04.", "RATE")] = None,
    lift: Annotated[str | None, _option("The least relative gain worth finding: 25% or 0.25.", "LIFT")] = None,
    per_day: Annotated[str | None, _option("Visitors a day, over all arms.", "N")] = None,
    arms: Annotated[str | None, _option("Arms, with the control. Default: 2.", "N")] = None,
    risk: Annotated[str | None, _option("The accepted chance of a false winner. Default: 5%.", "SHARE")] = None,
    power: Annotated[str | None, _option("The wanted chance of finding the lift. Default: 80%.", "SHARE")] = None,
    runs: Annotated[str | None, _option("Simulated tests of each kind. Default: 1,000.", "N")] = None,
    seed: Annotated[str | None, _option("The same seed gives the same result.", "N")] = None,
    data: Annotated[str | None, _option("Take the rate and the arms from this table.", "FILE")] = None,
    json: Json = False,
) -> int:
    """Set a fixed-size test, a sequential one and Thompson side by side."""
    from bandit_tui.cli.plans import plan_command

    given = {"rate": rate, "lift": lift, "per_day": per_day, "arms": arms, "risk": risk, "power": power}
    given |= {"runs": runs, "seed": seed}
    return plan_command({key: text for key, text in given.items() if text is not None}, data, json)


@cli.command("learn")
def _learn(
    lesson: Annotated[str | None, typer.Argument(help="A lesson that `list` names, or a TOML file.")] = None,
    plugin: Plugins = None,
    plain: Annotated[bool, typer.Option("--plain", help="Draw with ASCII only.")] = False,
) -> int:
    """Open the app on a guided lesson, or on the list of them."""
    from bandit_tui.cli.launch import launch

    return launch({"plugin": plugin or [], "plain": plain}, paused=True, lesson_name=lesson or "")


@cli.command("list")
def _list(plugin: Plugins = None) -> None:
    """Name the lessons, presets, policies, worlds and measures."""
    from bandit_tui.cli.catalogue import list_command

    list_command(plugin or [])


@cli.command("show")
def _show(name: Annotated[str, typer.Argument(help="A preset, a policy or a world.")], plugin: Plugins = None) -> None:
    """Print a preset as TOML, or the formula and parameters of a policy or a world."""
    from bandit_tui.cli.catalogue import show_command

    show_command(name, plugin or [])


def dispatch(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    command = typer.main.get_command(cli)
    if not arguments or arguments[0] not in (*command.commands, "-h", "--help", "--version"):  # type: ignore[attr-defined]
        arguments = ["app", *arguments]
    try:
        status = int(command.main(arguments, "bandit-tui", standalone_mode=False) or 0)
        sys.stdout.flush()
        return status
    except typer.TyperException as error:
        message = f"{error.format_message()} See `bandit-tui {arguments[0]} --help`."
    except BrokenPipeError:
        raise
    except OSError as error:  # our own files give a BanditError, so this is the standard output
        message = f"Cannot write the output: {error.strerror}. Send it somewhere else."
    except MemoryError:
        message = "There is not enough free memory. Use fewer runs, arms, policies or workers."
    except Exception as error:
        from bandit_core.common.errors import BanditError

        if not isinstance(error, BanditError):
            raise
        message = str(error)
    from bandit_tui.cli.printer import Printer

    Printer(sys.stderr).line(f"bandit-tui: {message}")
    return BAD_INPUT
