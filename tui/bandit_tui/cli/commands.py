"""The commands and their options. Heavy imports wait inside them, so that --help is quick."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from bandit_tui.cli.option_groups import Json, Plain, of_an_experiment, of_output, of_simulating, option, takes

BAD_INPUT = 2
cli = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})


Charts = Annotated[
    list[str] | None, option("A panel of the figure: regret, median, reward, optimal or stopped. Repeatable.", "NAME")
]
Plugins = Annotated[list[Path] | None, option("Include the policies and worlds of this file.", "FILE.py")]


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
@takes(of_an_experiment)
def _app(
    given: dict[str, Any], paused: Annotated[bool, typer.Option("--paused", help="Wait at step 0.")] = False
) -> int:
    """Open the app and start playing. This is the default."""
    from bandit_tui.cli.launch import launch

    return launch(given, paused)


@cli.command("run")
@takes(of_an_experiment, of_output, of_simulating)
def _run(
    given: dict[str, Any],
    chart: Charts = None,
    pulls: Annotated[
        list[Path] | None, option("Write every pull of the first policy's first run as CSV.", "FILE")
    ] = None,
    trace: Annotated[
        list[Path] | None, option("Write the first run's traces as .csv, .png, .svg or .pdf. Repeatable.", "FILE")
    ] = None,
) -> int:
    """Run an experiment and print a table, a verdict and charts."""
    from bandit_tui.cli.headless import run_command

    return run_command(given)


@cli.command("sweep")
@takes(of_an_experiment, of_output, of_simulating)
def _sweep(
    given: dict[str, Any],
    over: Annotated[
        list[str] | None,
        option("Vary any number: steps=100,1000 or means.2=0.1..0.5:5. A second gives more curves.", "KEY=VALUES"),
    ] = None,
    measure: Annotated[str | None, option("regret, or another measure that `list` names.", "NAME")] = None,
) -> int:
    """Plot a measure against the lists in the line-up, or against any number."""
    from bandit_tui.cli.headless import sweep_command

    return sweep_command(given)


@cli.command("merge")
@takes(of_output)
def _merge(
    given: dict[str, Any],
    files: Annotated[list[Path], typer.Argument(help="Results that differ only in --first-run and --runs.")],
    chart: Charts = None,
    plugin: Plugins = None,
    plain: Plain = False,
) -> int:
    """Join the parts of a job into the results of one long run."""
    from bandit_tui.cli.headless import merge_command

    return merge_command(files, given)


@cli.command("plan")
def _plan(
    rate: Annotated[str | None, option("The control's conversion rate: 4% or 0.04.", "RATE")] = None,
    lift: Annotated[str | None, option("The least relative gain worth finding: 25% or 0.25.", "LIFT")] = None,
    per_day: Annotated[str | None, option("Visitors a day, over all arms.", "N")] = None,
    arms: Annotated[str | None, option("Arms, with the control. Default: 2.", "N")] = None,
    risk: Annotated[str | None, option("The accepted chance of a false winner. Default: 5%.", "SHARE")] = None,
    power: Annotated[str | None, option("The wanted chance of finding the lift. Default: 80%.", "SHARE")] = None,
    runs: Annotated[str | None, option("Simulated tests of each kind. Default: 1,000.", "N")] = None,
    seed: Annotated[str | None, option("The same seed gives the same result.", "N")] = None,
    data: Annotated[str | None, option("Take the rate and the arms from this table.", "FILE")] = None,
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
    plain: Plain = False,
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
