"""Reading a table: load its cells, choose the rows, settle the shape, and summarise.

It goes ahead when one reading accounts for the table. Otherwise it raises a `Question`, whose answers are options.
"""

from pathlib import Path
from typing import Any

from bandit_core.data.labelled import read_labelled
from bandit_core.data.load.formats import open_table
from bandit_core.data.load.table import Table
from bandit_core.data.observations import Observations, Shape
from bandit_core.data.options import ReadingOptions, is_switched_off
from bandit_core.data.questions import Question
from bandit_core.data.rows import apply_filters, skip_clutter
from bandit_core.data.shape.columns import Column, columns_of
from bandit_core.data.shape.layouts import arm_columns, turned
from bandit_core.data.shape.roles import Roles, choose_roles
from bandit_core.data.summarise.arms import arms_named, summarise, with_pulled_arms
from bandit_core.data.summarise.blanks import settle_blanks
from bandit_core.data.summarise.groups import like_for_like
from bandit_core.data.summarise.mixtures import ask_about_mixtures
from bandit_core.data.summarise.running_totals import refuse_running_rewards, settle_running_totals
from bandit_core.data.summarise.segments import segments_of
from bandit_core.data.summarise.subtotals import without_totals
from bandit_core.data.summarise.tallies import check_counts, tally_columns, tally_rows
from bandit_core.data.summarise.users import settle_users, with_arms_of_users


def read_observations(
    path: Path, arm: str | None = None, reward: str | None = None, count: str | None = None, **more: Any
) -> Observations:
    """The options are those of `ReadingOptions`, and are needed only where there is a choice."""
    options = ReadingOptions(arm=arm, reward=reward, count=count, **more)
    with open_table(Path(path), options.sheet) as table:
        skip_clutter(table)
        apply_filters(table, options.where)
        columns = columns_of(table)
        if options.label:
            return read_labelled(table, columns, options)
        if not options.arm and (upright := turned(table, columns)):
            table = upright
            columns = columns_of(upright)
        try:
            return _read(table, columns, options)
        except Question as question:
            question.preview = table.preview()
            raise


def _read(table: Table, columns: list[Column], options: ReadingOptions) -> Observations:
    names_a_column = options.arm or options.reward or options.count or options.success or options.segment
    names_users = options.user and not is_switched_off(options.user)
    if not names_a_column and not names_users and (arms := arm_columns(columns)):
        return _read_columns(table, arms, columns, options)
    return _read_rows(table, choose_roles(columns, options), options)


def _read_columns(table: Table, arms: list[Column], columns: list[Column], options: ReadingOptions) -> Observations:
    notes: list[str] = []
    tallies = tally_columns(arms, columns)
    tallies = settle_blanks(tallies, options.blank, notes)
    refuse_running_rewards(tallies, columns, options.cumulative)
    tallies = with_pulled_arms(tallies, list(range(len(arms))), notes)
    return Observations(summarise(tallies, None), "columns", {}, int(table.kept.sum()), table.skipped, tuple(notes))


def _read_rows(table: Table, roles: Roles, options: ReadingOptions) -> Observations:
    notes: list[str] = []
    tallies = tally_rows(roles, options, notes)
    tallies = with_arms_of_users(tallies, roles, options.user)
    tallies = without_totals(tallies, roles, options)
    ask_about_mixtures(tallies, roles, options)
    check_counts(tallies, roles)
    named = arms_named(tallies)
    tallies = settle_blanks(tallies, options.blank, notes)
    tallies = settle_running_totals(tallies, roles, options.cumulative, notes)
    tallies = settle_users(tallies, options.user, notes)
    tallies = with_pulled_arms(tallies, named, notes)
    comparison = like_for_like(tallies, roles, options.within)
    if options.success:
        trials = f"each '{options.trial}'" if options.trial else "every row"
        notes.insert(0, f"A success is '{options.success}'" + ("." if options.user else f", and {trials} is a trial."))
    arms = summarise(tallies, comparison)
    segments = segments_of(tallies, roles.segment, arms, notes) if roles.segment else ()
    return Observations(
        arms=arms,
        shape=_shape(roles),
        columns=roles.names(),
        rows_used=int(table.kept.sum()),
        skipped=table.skipped,
        notes=tuple(notes),
        uneven_in=comparison.columns if comparison else (),
        segments=segments,
    )


def _shape(roles: Roles) -> Shape:
    if not roles.count:
        return "log"
    if roles.counts_outcomes or roles.counts_amounts:
        return "outcomes"
    return "means" if roles.spread else "totals"
