"""Users with several rows, whose rows are not independent pulls."""

from dataclasses import replace

import numpy as np

from bandit_core.common.text import count_of
from bandit_core.data.cells import names_an_arm
from bandit_core.data.load.table import is_blank
from bandit_core.data.options import NO_COLUMN, is_switched_off
from bandit_core.data.questions import Answer, Question
from bandit_core.data.shape.columns import Column, find_place
from bandit_core.data.shape.roles import Roles
from bandit_core.data.summarise.tallies import Tallies
from bandit_core.data.vocabulary import Meaning

ANONYMOUS = 0  # in place of a hash, for rows whose user is blank


def with_arms_of_users(tallies: Tallies, roles: Roles, user: str | None) -> Tallies:
    """A log may name the arm only where a user meets it, and not where they buy. Without `user`, this may ask."""
    if not user and not roles.count:
        _ask_if_users_repeat(tallies, [column for column in roles.others if _may_name_users(column)])
    if not user or is_switched_off(user):
        return tallies
    named = tallies.arms.where(names_an_arm)
    if named.all():
        return tallies
    hashes = _users(tallies, find_place(tallies.table, "user", user))
    users = np.unique(hashes, return_inverse=True)[1]
    arm_of_user = np.full(users.max() + 1, -1)
    arm_of_user[users[named]] = tallies.arms.codes[named]
    takes_arm = ~named & (arm_of_user[users] >= 0) & (hashes != ANONYMOUS)
    codes = np.where(takes_arm, arm_of_user[users], tallies.arms.codes)
    return replace(tallies, arms=tallies.arms._replace(codes=codes))


def settle_users(tallies: Tallies, user: str | None, notes: list[str]) -> Tallies:
    if not user or is_switched_off(user):
        return tallies
    return _one_pull_each(tallies, find_place(tallies.table, "user", user), notes)


def _may_name_users(column: Column) -> bool:
    if column.meaning is Meaning.USER:
        return column.varies
    # Whatever it is called, a column with nearly a name for each row is hardly a device or a country.
    is_nameless = column.meaning is Meaning.ID or (column.meaning is Meaning.UNKNOWN and not column.numeric)
    return is_nameless and len(column.distinct) > max(20, len(column.cells) / 3)


def _users(tallies: Tallies, place: int) -> np.ndarray:
    """A 64-bit hash for each tally's user: millions of them are quicker to compare than text, and do not collide."""
    name = f"CASE WHEN contains(c{place}, ' ') THEN trim(c{place}) ELSE c{place} END"
    query = f"SELECT CASE WHEN {is_blank(place)} THEN {ANONYMOUS} ELSE hash({name}) END::UBIGINT FROM cells"
    return tallies.table.array(query)[tallies.rows]


def _ask_if_users_repeat(tallies: Tallies, columns: list[Column]) -> None:
    repeats = {}
    for column in columns:
        users = np.sort(_users(tallies, column.place))
        if number := int(np.count_nonzero((users[1:] == users[:-1]) & (users[1:] != ANONYMOUS))):
            repeats[column.name] = number
    if repeats:
        answers = [Answer({"user": name}, "one pull for each") for name in repeats]
        name, number = next(iter(repeats.items()))
        doubt = f"'{name}' repeats on {count_of(number, 'row')}. Is a pull a user, or a row?"
        raise Question(doubt, [*answers, Answer({"user": NO_COLUMN}, "one for each row")])


def _one_pull_each(tallies: Tallies, place: int, notes: list[str]) -> Tallies:
    """A user is a success if any of their rows is, or else pays the sum of their amounts."""
    hashes = _users(tallies, place)
    tallies = tallies.without(hashes == ANONYMOUS, "no user")
    users = np.unique(hashes[hashes != ANONYMOUS], return_inverse=True)[1]
    first = np.full(users.max(initial=-1) + 1, len(users))  # unique would take a slower sort to find these
    np.minimum.at(first, users, np.arange(len(users)))
    strays = tallies.arms.codes != tallies.arms.codes[first][users]
    in_two_arms = np.bincount(users, strays) > 0
    had_trial = np.bincount(users, tallies.counts) > 0
    binary = tallies.binary or bool(np.isin(tallies.totals, (0, 1)).all())
    totals = np.bincount(users, tallies.totals).astype(float)
    if binary:
        totals = totals.clip(0, 1)
    merged = replace(tallies.take(first), counts=np.ones(len(first)), totals=totals, binary=binary)
    usable = had_trial & ~in_two_arms
    tallies = tallies.without(in_two_arms[users], "user in two arms")
    tallies.without(~had_trial[users][~in_two_arms[users]], "user with no trial")  # only to count those rows
    notes.append(f"Counted {count_of(int(usable.sum()), 'user')} once each.")
    if in_two_arms.any():
        notes.append(f"Left out {count_of(int(in_two_arms.sum()), 'user')} who met more than one arm.")
    return merged.take(usable)
