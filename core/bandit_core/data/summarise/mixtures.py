"""Tables that hold several experiments, periods or metrics, whose rows must not be added up."""

import numpy as np

from bandit_core.data.options import ReadingOptions
from bandit_core.data.questions import Answer, Question
from bandit_core.data.shape.columns import Column
from bandit_core.data.shape.roles import Roles
from bandit_core.data.summarise.groups import combined
from bandit_core.data.summarise.tallies import Tallies
from bandit_core.data.vocabulary import QUALIFIERS, Meaning, is_success_event, words_of

EXPERIMENTS = {"experiment", "test", "study"}
METRICS = {"metric", "measure", "goal", "kpi", "event", "funnel", "stage"}
BEFORE_THE_TEST = {"pre", "before", "pretest"}
MOST_VALUES = 30


def ask_about_mixtures(tallies: Tallies, roles: Roles, options: ReadingOptions) -> None:
    if options.within:
        return
    filtered = " ".join(options.where).casefold()
    for column in roles.others:
        is_settled = column is roles.segment or column.name.casefold() in filtered
        if is_settled or not _may_hold_separate_tests(column, bool(roles.count)):
            continue
        names, codes = column.labels.take(tallies.rows)
        if combined([tallies.arms.codes, codes]).max(initial=0) < len(np.unique(tallies.arms.codes)):
            continue  # each arm has one value, so nothing is added across them
        answers = [Answer({"where": [*options.where, f"{column.name}={names[code]}"]}) for code in np.unique(codes)]
        answers.append(Answer({"within": column.name}, "they are different visitors of one test"))
        raise Question(f"Which '{column.name}' is meant? Its rows may not belong together.", answers)


def _may_hold_separate_tests(column: Column, is_summary: bool) -> bool:
    if not 1 < len(column.distinct) <= MOST_VALUES or column.meaning is Meaning.ARM:
        return False
    words = set(column.words)
    if words & EXPERIMENTS and words <= EXPERIMENTS | QUALIFIERS:
        return not column.binary
    if column.numeric or not is_summary:
        return False
    if any(BEFORE_THE_TEST.intersection(words_of(value)) for value in column.distinct):
        return True
    return bool(words & METRICS or all(map(is_success_event, column.distinct)))
