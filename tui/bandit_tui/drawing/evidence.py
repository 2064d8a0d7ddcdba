"""What a user's table says, as rows."""

from bandit_core.analysis.verdicts import table_verdict
from bandit_core.data.inference.wording import KEY, SEGMENT_KEY, arm_table, label_table, reading_notes, segment_table
from bandit_core.experiment.scenario import Scenario
from bandit_tui.drawing.rows import Row, Span, paragraphs, table, wrapped

LONG_TABLE = 10


def arms_rows(scenario: Scenario, width: int, most: int) -> list[Row]:
    assert scenario.observed
    if not scenario.evidence:
        return _plain_table(label_table(scenario.observed, most), scenario.size, width)
    header, *body = arm_table(scenario.observed, scenario.evidence, most)
    if sum(len(max(column, key=len)) + 2 for column in zip(header, *body, strict=True)) > width + 2:
        # The table drops columns from the right, and these matter most.
        order = sorted(range(len(header)), key=lambda place: header[place] in ("Count", "Successes", "Sd"))
        header, *body = ([row[place] for place in order] for row in (header, *body))
    rows = table(header, [[Span(cell) for cell in row] for row in body], width, shortest=12)
    if scenario.size > most:
        rows.append([Span(f"and {scenario.size - most:,} more, less likely to be best", "dim")])
    return rows


def _plain_table(lines: list[list[str]], in_all: int, width: int) -> list[Row]:
    header, *body = lines
    rows = table(header, [[Span(cell) for cell in row] for row in body], width, shortest=12)
    if in_all > len(body):
        rows.append([Span(f"and {in_all - len(body):,} more, with fewer rows", "dim")])
    return rows


def advice_rows(scenario: Scenario, width: int) -> list[Row]:
    recommendation, *cautions = table_verdict(scenario)
    return wrapped(recommendation, width, "strong") + paragraphs(cautions, width, "notice")


def reading_rows(scenario: Scenario, width: int, most: int) -> list[Row]:
    """All that there is to say of the table: how it was read, its arms, and what to do."""
    assert scenario.observed
    notes = wrapped(" ".join(reading_notes(scenario.observed)), width, "dim")
    if not scenario.has_a_test:
        return [*notes, [], *arms_rows(scenario, width, most)]
    arms = arms_rows(scenario, width, most) + wrapped(KEY, width, "dim")
    if scenario.segments:
        by_segment = _plain_table(segment_table(scenario.observed, most, LONG_TABLE), scenario.segment_count, width)
        arms += [[], *by_segment, *wrapped(SEGMENT_KEY, width, "dim")]
    advice = advice_rows(scenario, width)
    if scenario.size > LONG_TABLE:  # below it, the advice would be out of sight
        return [*notes, [], *advice, [], *arms]
    return [*notes, [], *arms, [], *advice]
