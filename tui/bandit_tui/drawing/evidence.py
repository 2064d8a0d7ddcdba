"""What a user's table says, as rows."""

from bandit_core.analysis.verdicts import table_verdict
from bandit_core.data.inference.wording import KEY, arm_table, reading_notes
from bandit_core.experiment.scenario import Scenario
from bandit_tui.drawing.rows import Row, Span, paragraphs, table, wrapped

LONG_TABLE = 10


def arms_rows(scenario: Scenario, width: int, most: int) -> list[Row]:
    assert scenario.observed and scenario.evidence
    header, *body = arm_table(scenario.observed, scenario.evidence, most)
    if sum(len(max(column, key=len)) + 2 for column in zip(header, *body, strict=True)) > width + 2:
        # The table drops columns from the right, and these matter most.
        order = sorted(range(len(header)), key=lambda place: header[place] in ("Count", "Successes", "Sd"))
        header, *body = ([row[place] for place in order] for row in (header, *body))
    rows = table(header, [[Span(cell) for cell in row] for row in body], width, shortest=12)
    if scenario.size > most:
        rows.append([Span(f"and {scenario.size - most:,} more, less likely to be best", "dim")])
    return rows


def advice_rows(scenario: Scenario, width: int) -> list[Row]:
    recommendation, *cautions = table_verdict(scenario)
    return wrapped(recommendation, width, "strong") + paragraphs(cautions, width, "notice")


def reading_rows(scenario: Scenario, width: int, most: int) -> list[Row]:
    """All that there is to say of the table: how it was read, its arms, and what to do."""
    assert scenario.observed
    notes = wrapped(" ".join(reading_notes(scenario.observed)), width, "dim")
    arms = arms_rows(scenario, width, most) + wrapped(KEY, width, "dim")
    advice = advice_rows(scenario, width)
    if scenario.size > LONG_TABLE:  # below it, the advice would be out of sight
        return [*notes, [], *advice, [], *arms]
    return [*notes, [], *arms, [], *advice]
