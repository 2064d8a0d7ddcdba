"""Which column holds the reward."""

from bandit_core.common.errors import InputError
from bandit_core.data.options import ReadingOptions, is_switched_off
from bandit_core.data.questions import Question
from bandit_core.data.shape.arm import evident_arm
from bandit_core.data.shape.columns import Column, answers_naming, lists_users, with_meaning
from bandit_core.data.shape.outcomes import column_with_value, outcome_answers, outcome_columns
from bandit_core.data.vocabulary import SPREADS, UNNAMED, Meaning

MEASURES = (Meaning.SUCCESS, Meaning.MONEY, Meaning.RATE, Meaning.MEAN)


def choose_reward(columns: list[Column], options: ReadingOptions, arm_is_open: bool) -> Column:
    if options.success:
        return column_with_value(columns, options.success)
    numbers = [column for column in columns if column.numeric]
    if exact := [column for column in numbers if column.words == ["reward"]]:
        return exact[0]
    likely = _likely_rewards(numbers, is_log=is_switched_off(options.count) or lists_users(columns))
    named = bool(with_meaning(likely, Meaning.SUCCESS, Meaning.MONEY))
    outcomes = outcome_columns(columns, has_named_reward=named, has_numbers=bool(likely))
    if with_meaning(numbers, Meaning.COUNT) and any(
        each.meaning is Meaning.SUCCESS and not each.binary for each in likely
    ):
        outcomes = []  # each row has its own trials and successes, so its words name a metric
    answers = [answer for column in outcomes for answer in outcome_answers(column, columns, options)]
    if len(likely) == 1 and not answers:
        return likely[0]
    answers += answers_naming("reward", likely)
    if not answers:
        raise InputError("Found no column of rewards. Add one of numbers or yes/no, or name it with --reward.", "data")
    unlikely = [column for column in with_meaning(numbers, *MEASURES, *UNNAMED) if column not in likely]
    rest = [column for column in columns if column not in likely + outcomes]
    sequel = "After that, choose the arm with --arm." if arm_is_open and not evident_arm(rest) else ""
    doubt = "Which outcome is a success?" if outcomes else "Which column is the reward?"
    raise Question(doubt, answers + answers_naming("reward", unlikely), sequel)


def _likely_rewards(numbers: list[Column], is_log: bool) -> list[Column]:
    successes = with_meaning(numbers, Meaning.SUCCESS)
    flags = [column for column in with_meaning(numbers, *UNNAMED) if column.binary and column.varies]
    means = with_meaning(numbers, Meaning.MEAN)
    has_count = bool(with_meaning(numbers, Meaning.COUNT)) and not is_log
    if has_count and means and with_meaning(numbers, *SPREADS):
        return means + successes
    # Beside a count, a rate repeats what the successes say, and a sum of money cannot be simulated.
    if has_count and successes and not any(column.binary for column in successes):
        return successes
    if has_count and (rates := with_meaning(numbers, Meaning.RATE)) and not successes:
        return rates
    sums = [column for column in numbers if column.words == ["sum"]]
    if has_count and sums and not successes:
        return sums
    if named := with_meaning(numbers, *MEASURES):
        return sorted(named, key=lambda column: column not in successes) + flags
    unnamed = sorted(with_meaning(numbers, *UNNAMED), key=lambda column: not column.binary)
    # As a last resort, an action may be a click, and a time or a count may be what was measured.
    measured = [column for column in numbers if column.words in (["action"], ["time"])]
    return unnamed or measured or with_meaning(numbers, Meaning.COUNT)
