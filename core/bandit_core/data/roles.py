"""Choosing the arm, reward and count columns of a log or of totals."""

import difflib

from bandit_core.data.cells import tidy
from bandit_core.data.columns import Column
from bandit_core.data.observations import ColumnChoiceError, Role
from bandit_core.errors import InputError

NO_COUNT = "none"  # as the count, it says that each row is one pull
LISTED = 8


def choose_roles(columns: list[Column], options: dict[Role, str]) -> dict[Role, Column]:
    """Settle what the options leave open, or raise an error that offers the candidates."""
    is_log = options.get("count", "").strip().lower() == NO_COUNT
    given = {role: _find(columns, role, name) for role, name in options.items() if not (is_log and role == "count")}
    if len(set(given.values())) < len(given):
        raise InputError("--arm, --reward and --count must name different columns.", "data")
    free = [column for column in columns if column not in given.values()]

    arms = [given["arm"]] if "arm" in given else _likely_arms(free)
    numbers = [column for column in free if column.numeric and not column.bookkeeping and column not in arms]
    rewards = [given["reward"]] if "reward" in given else _likely_rewards(numbers or _measured_times(free))
    if not rewards:
        raise InputError("Found no column of rewards. Add one of numbers or yes/no, or name it with --reward.", "data")
    # A column with nothing to mark it as the arm is only ever offered, never assumed.
    open_roles: set[Role] = set() if arms else {"arm"}
    arms = arms or [column for column in free if column.cells and [column] != rewards]
    if not arms:
        raise InputError("Found no column of arms. Add one that names the arm of each row.", "data")

    counts = [given["count"]] if "count" in given else []
    maybe_log = False
    if not counts and not is_log:
        counts, maybe_log = _likely_counts([c for c in numbers if [c] != rewards], arms[0], rewards)
        if maybe_log or not all(column.names_count for column in counts):
            open_roles.add("count")

    likely: dict[Role, list[Column]] = {"arm": arms, "reward": rewards, "count": counts}
    names = {role: [column.name for column in found] for role, found in likely.items() if found}
    if maybe_log:
        names["count"].append(NO_COUNT)
    if questions := [_question(role, found) for role, found in names.items() if len(found) > 1 or role in open_roles]:
        if "reward" not in given:
            names["reward"] += [column.name for column in numbers if column not in rewards + counts]
        hint = f" (--count {NO_COUNT} reads each row as one pull.)" if maybe_log else ""
        if "arm" in open_roles and not options:
            hint += " If each column is an arm, name them alike, such as 'arm A' and 'arm B'."
        raise ColumnChoiceError(f"Choose the columns to read: give {'; and '.join(questions)}.{hint}", names)
    return {role: found[0] for role, found in likely.items() if found}


def _find(columns: list[Column], role: Role, name: str) -> Column:
    wanted = tidy(name).casefold()
    known = {column.name.casefold(): column for column in columns}
    if wanted in known:
        return known[wanted]
    nearest = [key for key in known if wanted in key] or difflib.get_close_matches(wanted, known, n=1)
    names = [column.name for column in columns]
    remedy = f"Did you mean '{known[nearest[0]].name}'?" if nearest else f"Give {_question(role, names)}."
    raise InputError(f"--{role}: there is no column '{name.strip()}'. {remedy}", "data")


def _likely_arms(columns: list[Column]) -> list[Column]:
    named = [column for column in columns if column.names_arm]
    labels = [column for column in columns if column.cells and not column.numeric and not column.bookkeeping]
    varied = [column for column in named if len(column.distinct) > 1]
    varied = varied or [column for column in labels if len(column.distinct) > 1 and not named]
    return [column for column in named if column.words == ["arm"]] or varied or named or labels


def _likely_rewards(numbers: list[Column]) -> list[Column]:
    if exact := [column for column in numbers if column.words == ["reward"]]:
        return exact
    if named := [column for column in numbers if column.names_reward]:
        return named + [c for c in numbers if c not in named and c.binary and len(c.distinct) > 1]
    return sorted([column for column in numbers if not column.names_count] or numbers, key=lambda c: not c.binary)


def _measured_times(columns: list[Column]) -> list[Column]:
    """A time is usually a stamp, but where there is no other number it is what was measured."""
    return [column for column in columns if column.numeric and column.words == ["time"]]


def _likely_counts(numbers: list[Column], arm: Column, rewards: list[Column]) -> tuple[list[Column], bool]:
    """The columns that may hold counts, and whether the table could be a log all the same."""
    if all(reward.yes_no for reward in rewards):
        return [], False
    tallies = [reward for reward in rewards if reward.whole and not reward.binary]
    if named := [column for column in numbers if column.names_count and (tallies or not column.running)]:
        return named, arm.repeats and not tallies
    if tallies and any(column.words in (["failures"], ["losses"]) for column in numbers):
        raise InputError("Totals need trials rather than failures. Add a column of successes plus failures.", "data")
    successes = tallies if arm.repeats else [reward for reward in rewards if reward.whole]
    able = [c for c in numbers if any(c is not reward and c.could_count(reward) for reward in successes)]
    return able, bool(able) and arm.repeats


def _question(role: Role, names: list[str]) -> str:
    quoted = [name if name.isidentifier() else f'"{name}"' for name in names[:LISTED]]
    more = f" (or one of {len(names) - LISTED} more)" if len(names) > LISTED else ""
    return " or ".join(f"--{role} {name}" for name in quoted) + more
