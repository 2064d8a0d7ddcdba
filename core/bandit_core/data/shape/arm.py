"""Which column names the arm."""

from bandit_core.common.errors import InputError
from bandit_core.data.cells import folded
from bandit_core.data.questions import Question
from bandit_core.data.shape.columns import Column, answers_naming, with_meaning
from bandit_core.data.vocabulary import UNNAMED, Meaning, names_control, sounds_like_arm

NAMED_FOR_ARMS = (Meaning.ARM, Meaning.OFFER)


def _possible_arms(columns: list[Column]) -> list[Column]:
    """Columns that sort the rows into groups, the likeliest first."""
    possible = []
    for column in columns:
        if column.meaning in NAMED_FOR_ARMS:
            fits = True
        elif column.meaning in (Meaning.ID, Meaning.USER):
            fits = len(column.distinct) <= len(column.cells) / 2 and column.meaning is Meaning.ID
        elif column.numeric:
            fits = column.coded and column.meaning in UNNAMED
        else:
            fits = column.meaning is not Meaning.DATE and (column.meaning is not Meaning.ASIDE or not column.place)
        if fits and column.varies:
            possible.append(column)
    return sorted(possible, key=_unlikeliness)


def _unlikeliness(column: Column) -> tuple[int, ...]:
    is_named = column.meaning in NAMED_FOR_ARMS
    return (
        not is_named,
        not _holds_arm_names(column),
        column.numeric,
        column.meaning is Meaning.AUDIENCE,
        len(column.distinct),
    )


def _holds_arm_names(column: Column) -> bool:
    """Such as control and treatment, or A and B. Visitors may well be new or old, too."""
    names = column.distinct - {"new", "old", "existing"} if column.meaning is Meaning.AUDIENCE else column.distinct
    return sum(map(sounds_like_arm, names)) >= 2 or any(name.startswith("control") for name in names)


def evident_arm(columns: list[Column]) -> Column | None:
    possible = _possible_arms(columns)
    if exact := [column for column in columns if column.words == ["arm"]]:
        return exact[0]
    if not possible:  # a table of one arm
        single = with_meaning(columns, *NAMED_FOR_ARMS) or [
            column for column in with_meaning(columns, *UNNAMED) if not column.numeric
        ]
        return single[0] if len(single) == 1 else None
    if named := with_meaning(possible, Meaning.ARM):
        first = named[0]
        rivals = named
        if not _holds_arm_names(first):  # a "group" of ages may stand beside the layouts A and B
            rivals = [column for column in possible if column in named or _holds_arm_names(column)]
    elif with_meaning(possible, Meaning.OFFER):
        rivals = [column for column in possible if column.meaning is not Meaning.AUDIENCE]
    else:
        first = possible[0]
        rivals = possible
        has_control = any(map(names_control, first.distinct)) and _holds_arm_names(first)
        if has_control:
            rivals = [column for column in possible if _holds_arm_names(column)]
        elif first.numeric or with_meaning(columns, Meaning.ARM):
            return None
    # An id beside a name is no second reading.
    names = [column for column in rivals if not column.numeric and column.words[-1:] != ["id"]] or rivals
    return names[0] if len(names) == 1 and all(_same_groups(names[0], column) for column in rivals) else None


def _same_groups(first: Column, second: Column) -> bool:
    pairs = {(folded(a), folded(b)) for a, b in zip(first.sample, second.sample, strict=True)}
    return len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})


def choose_arm(columns: list[Column]) -> Column:
    if arm := evident_arm(columns):
        return arm
    possible = _possible_arms(columns)
    possible += [column for column in with_meaning(columns, *NAMED_FOR_ARMS) if column not in possible]
    if possible:
        raise Question("Which column names the arm?", answers_naming("arm", possible))
    if not columns:
        raise InputError("Found no column of arms. Add one that names the arm of each row.", "data")
    hint = "If each column is an arm, name them alike, such as 'arm A' and 'arm B'."
    raise Question("Which column names the arm?", answers_naming("arm", columns), hint)
