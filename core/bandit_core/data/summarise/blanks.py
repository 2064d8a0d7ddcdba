"""An empty reward is a zero in some exports, and a missing value in others."""

from dataclasses import replace

import numpy as np

from bandit_core.common.text import arm_title, count_of, number
from bandit_core.data.questions import Answer, Question
from bandit_core.data.summarise.tallies import Tallies

NEGLIGIBLE = 0.01  # of an arm's mean


def settle_blanks(tallies: Tallies, blank: str | None, notes: list[str]) -> Tallies:
    tallies = tallies.without(np.isnan(tallies.counts), "no count")
    empty = np.isnan(tallies.totals)
    if not empty.any():
        return tallies
    if blank == "zero":
        notes.append(f"Took {count_of(int(empty.sum()), 'empty reward')} as 0.")
        return replace(tallies, totals=np.nan_to_num(tallies.totals))
    if blank is None:
        _ask_if_it_matters(tallies)
    return tallies.without(empty, "no reward")


def _ask_if_it_matters(tallies: Tallies) -> None:
    empty = np.isnan(tallies.totals)
    totals = tallies.by_arm(np.nan_to_num(tallies.totals))
    pulls = tallies.by_arm(tallies.counts)
    filled = tallies.by_arm(tallies.counts * ~empty)
    matters = (pulls - filled > NEGLIGIBLE * filled) & ((totals != 0) | (filled == 0))
    if not matters.any():
        return
    arm = int(matters.argmax())
    title = arm_title(tallies.arms.names[arm][:40])
    skipped = f"{title} has a mean of {number(totals[arm] / filled[arm])}" if filled[arm] else f"{title} is left out"
    answers = [
        Answer({"blank": "zero"}, f"{title} has a mean of {number(totals[arm] / pulls[arm])}"),
        Answer({"blank": "skip"}, skipped),
    ]
    first = tallies.error(empty & (tallies.arms.codes == arm), "is an empty reward a zero, or missing?")
    raise Question(str(first), answers)
