"""Which column, if any, says how many pulls a row stands for, and which how much they vary."""

from bandit_core.common.errors import InputError
from bandit_core.data.cells import folded
from bandit_core.data.options import NO_COLUMN, ReadingOptions
from bandit_core.data.questions import Answer, Question
from bandit_core.data.shape.columns import Column, answers_naming, lists_users, rows_are_distinct, with_meaning
from bandit_core.data.vocabulary import SPREADS, UNNAMED, Meaning


def lists_each_outcome(reward: Column, keys: list[Column]) -> bool:
    """Whether a yes or no is all that tells an arm's rows apart, so that a count beside it counts those."""
    if not reward.binary or not rows_are_distinct([*keys, reward]) or rows_are_distinct(keys):
        return False
    arm = keys[0]
    pairs = {(folded(name), outcome) for name, outcome in zip(arm.sample, reward.sample, strict=True)}
    return reward.yes_no or len(pairs) == 2 * len(arm.distinct)


def lists_each_amount(reward: Column, keys: list[Column]) -> bool:
    """The same for a few amounts that each arm has a row of, such as 0, 1 and 2 purchases."""
    is_few = not reward.binary and 1 < len(reward.distinct) <= len(reward.cells) / 1.5
    return is_few and rows_are_distinct([*keys, reward]) and not rows_are_distinct(keys)


def choose_count(reward: Column, keys: list[Column], free: list[Column], options: ReadingOptions) -> Column | None:
    numbers = [column for column in free if column.numeric and not column.yes_no]
    named = with_meaning(numbers, Meaning.COUNT)
    named = named or [column for column in with_meaning(numbers, Meaning.FAILURE) if not column.binary]
    no_count = [Answer({"count": NO_COLUMN}, "each row is one pull")] if keys[0].repeats else []
    if options.success or reward.binary:
        if lists_users(free):
            return None
        return _count_beside_outcome(reward, keys, named, numbers, no_count, bool(options.success))
    if reward.meaning is Meaning.MONEY and lists_users(free):
        return None
    able = []
    if reward.meaning is not Meaning.MONEY:
        unnamed = with_meaning(numbers, Meaning.SUCCESS, *UNNAMED)
        able = [column for column in unnamed if column.could_count(reward) and not column.binary]
    if reward.meaning is Meaning.MEAN:  # a mean order is a mean over orders
        stems = {"order"} if reward.words == ["aov"] else set(reward.words)
        successes = with_meaning(numbers, Meaning.SUCCESS)
        named = [column for column in successes if column.words[-1].removesuffix("s") in stems] + named
    if len(named) == 1 and lists_each_amount(reward, keys):
        return named[0]
    if len(named) == 1 and not lists_users(free):
        if reward.meaning in UNNAMED and reward.whole and not options.reward and not with_meaning(free, *SPREADS):
            meaning = f"it counts successes out of '{named[0].name}'"
            doubt = f"What does '{reward.name}' hold? A sum of money would need a row for each visitor."
            raise Question(doubt, [Answer({"reward": reward.name}, meaning), *no_count])
        return named[0]
    may_be_totals = reward.whole or reward.meaning in (Meaning.SUCCESS, Meaning.RATE, Meaning.MEAN)
    if named or (able and may_be_totals and not lists_users(free)):
        raise Question("Which column counts the trials?", answers_naming("count", named + able) + no_count)
    return None


def _count_beside_outcome(
    reward: Column,
    keys: list[Column],
    named: list[Column],
    numbers: list[Column],
    no_count: list[Answer],
    is_named: bool,
) -> Column | None:
    """Beside an outcome, or a 0 or 1, a number may count such rows, count their trials, or just describe them."""
    is_summary = rows_are_distinct([*keys, reward])
    if len(named) == 1 and is_summary and (is_named or lists_each_outcome(reward, keys) or not no_count):
        return named[0]
    possible = named
    if is_summary and not named and (is_named or lists_each_outcome(reward, keys)):
        possible = [column for column in numbers if column.whole and not column.binary and not column.numbers_rows]
    if not possible and lists_each_outcome(reward, keys) and with_meaning(numbers, Meaning.RATE):
        raise InputError(f"The table gives the share of each '{reward.name}', with no count. Add one.", "data")
    if not possible or (reward.yes_no and not is_summary):
        return None
    answers = answers_naming("count", possible) + no_count
    if is_summary and not is_named:
        success = next((cell for cell in reward.cells if cell[0] in "1tTyY"), None)
        if success:
            options = {"reward": reward.name, "success": success, "count": possible[0].name}
            answers.append(Answer(options, "it counts each outcome"))
    raise Question("Which column counts the trials?", answers)


def choose_spread(reward: Column, free: list[Column]) -> Column | None:
    spreads = with_meaning([column for column in free if column.numeric], *SPREADS)
    if len(spreads) > 1 and len(with_meaning([reward, *free], Meaning.MEAN)) > 1:  # such as mean_spend and sd_spend
        spreads = [column for column in spreads if set(column.words) & set(reward.words)]
    return min(spreads, key=lambda column: SPREADS.index(column.meaning), default=None)
