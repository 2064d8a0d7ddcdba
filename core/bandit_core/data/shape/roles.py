"""Which column plays which role. Where more than one reading fits, the user is asked."""

from dataclasses import dataclass

from bandit_core.common.errors import InputError
from bandit_core.data.options import ReadingOptions, is_switched_off
from bandit_core.data.questions import Question
from bandit_core.data.shape.arm import choose_arm
from bandit_core.data.shape.columns import Column, check_named_once, find_place, with_meaning
from bandit_core.data.shape.count import choose_count, choose_spread, lists_each_amount, lists_each_outcome
from bandit_core.data.shape.outcomes import outcome_answers
from bandit_core.data.shape.reward import choose_reward
from bandit_core.data.vocabulary import UNNAMED, Meaning


@dataclass(frozen=True)
class Roles:
    arm: Column
    reward: Column
    count: Column | None  # of trials or, if it is named so, of failures
    spread: Column | None  # beside means
    counts_outcomes: bool  # each row says how often its outcome came up, rather than how many trials it holds
    counts_amounts: bool  # the same for an amount, such as a rating
    others: list[Column]
    segment: Column | None  # which is among the others

    def names(self) -> dict[str, str]:
        used = {"arm": self.arm, "reward": self.reward, "count": self.count, "spread": self.spread}
        used["segment"] = self.segment
        return {role: column.name for role, column in used.items() if column}


def choose_roles(columns: list[Column], options: ReadingOptions) -> Roles:
    given = _given(columns, options)
    free = [column for column in columns if column not in given.values() and column.cells]
    named = with_meaning(columns, Meaning.ARM)
    if "arm" not in given and named and not any(column.cells for column in named):
        raise InputError(f"'{named[0].name}' names no arms. Fill it in, or choose another column with --arm.", "data")
    reward = given.get("reward") or choose_reward(free, options, arm_is_open="arm" not in given)
    free = [column for column in free if column is not reward]
    if not reward.numeric and not options.success and reward.cells:
        raise Question(f"Which value of '{reward.name}' is a success?", outcome_answers(reward, columns, options))
    arm = given.get("arm") or choose_arm(free)
    free = [column for column in free if column is not arm]
    keys = [arm, *(column for column in free if not column.numeric or column.meaning is Meaning.DATE)]
    if segment := given.get("segment"):
        keys.append(segment)
    count = given.get("count")
    if not options.count and "user" not in given:
        count = choose_count(reward, keys, free, options)
    counts_outcomes = bool(options.success) or (count is not None and lists_each_outcome(reward, keys))
    counts_amounts = count is not None and not counts_outcomes and lists_each_amount(reward, keys)
    spread = None
    if (
        count
        and not counts_outcomes
        and not counts_amounts
        and reward.meaning in (Meaning.MEAN, Meaning.MONEY, *UNNAMED)
    ):
        spread = choose_spread(reward, free)
    check_named_once([column for column in (arm, reward, count, spread, segment) if column])
    others = [column for column in columns if column not in (arm, reward, count, spread)]
    return Roles(arm, reward, count, spread, counts_outcomes, counts_amounts, others, segment)


def _given(columns: list[Column], options: ReadingOptions) -> dict[str, Column]:
    given = {}
    for role in ("arm", "reward", "count", "user", "within", "segment"):
        name = getattr(options, role)
        if name and (role in ("arm", "reward", "segment") or not is_switched_off(name)):
            given[role] = columns[find_place(columns[0].table, role, name)]
    if "segment" in given and given.get("within") is given["segment"]:
        del given["within"]
    if clashing := [f"--{role}" for role in given if list(given.values()).count(given[role]) > 1]:
        raise InputError(f"{' and '.join(clashing)} must name different columns.", "data")
    if segment := given.get("segment"):
        _check_segment(segment, options)
    if options.trial and not options.success:
        raise InputError("--trial names the event that is a trial. Name the success too, with --success.", "data")
    return given


def _check_segment(segment: Column, options: ReadingOptions) -> None:
    """Taking such a column away would quietly change how the rest is read."""
    role = {Meaning.ARM: "arm", Meaning.COUNT: "count"}.get(segment.meaning)
    if role and not getattr(options, role):
        problem = f"--segment names '{segment.name}', which looks like the {role}"
        raise InputError(f"{problem}. Choose another column or, if you mean it, give --{role} too.", "data")
