"""Results as a page of Markdown, for a colleague to read."""

import re
from collections.abc import Sequence

from bandit_core.analysis.print_tables import Table, table_of
from bandit_core.analysis.results import Results
from bandit_core.analysis.stopping_verdicts import cut_off_notice
from bandit_core.analysis.studies import Study
from bandit_core.analysis.styling import Styling
from bandit_core.analysis.table_verdicts import cut_notice
from bandit_core.analysis.tables import method_of
from bandit_core.analysis.verdicts import simulation_verdict, table_verdict
from bandit_core.common.text import printable, split_math
from bandit_core.data.inference.wording import KEY, SEGMENT_KEY, arm_table, reading_notes, segment_table
from bandit_core.experiment.model import Experiment

INLINE = re.compile(r"[\\`*\[\]|&$~#@]|<(?!\d)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
MOST_ARMS = 1000
MOST_COLUMNS = 20
CAVEATS = (
    "Visitors are taken to be independent, assigned at random, and like those to come.",
    "The simulated arms do not change with time. Novelty, weekdays and seasons are left out.",
    "Only this one reward is weighed. An arm that wins on it may lose on another.",
)


def markdown_report(found: Results | Study, styling: Styling) -> str:
    """Without a caption, it is the table alone."""
    table = table_of(found, styling.columns)
    figures = _marked_table(table, styling.math)
    if not styling.caption:
        return figures + "\n"
    experiment = found.experiment
    blocks = [f"# {_escaped(experiment.title or 'Results')}"]
    if experiment.scenario.has_a_test:
        blocks += _table_section(experiment)
    sentences = simulation_verdict(found) if isinstance(found, Results) else cut_off_notice(found)
    blocks += ["## What the simulation says", *(_escaped(sentence, styling.math) for sentence in sentences)]
    blocks += [figures, _escaped(f"{method_of(found)} {table.key}")]
    if experiment.scenario.has_a_test:
        blocks += ["## Caveats", _bullets(CAVEATS)]
    if observed := experiment.scenario.observed:
        blocks += ["## How the table was read", _bullets(reading_notes(observed))]
    return "\n\n".join(blocks) + "\n"


def _table_section(experiment: Experiment) -> list[str]:
    observed = experiment.scenario.observed
    evidence = experiment.scenario.evidence
    assert observed and evidence
    recommendation, *cautions = table_verdict(experiment.scenario)
    blocks = [*map(_escaped, cut_notice(experiment)), "## What the table says"]
    blocks.append(_table(arm_table(observed, evidence, MOST_ARMS)))
    if len(observed.arms) > MOST_ARMS:
        blocks.append(f"And {len(observed.arms) - MOST_ARMS:,} more arms.")
    blocks += [f"**{_escaped(recommendation)}**", *map(_escaped, cautions), KEY]
    if observed.segments:
        blocks += [_table(segment_table(observed, MOST_ARMS, MOST_COLUMNS)), SEGMENT_KEY]
    return blocks


def _bullets(sentences: Sequence[str]) -> str:
    return "\n".join(f"- {_escaped(sentence)}" for sentence in sentences)


def _table(rows: list[list[str]]) -> str:
    return _laid_out([[_escaped(text) for text in row] for row in rows], left=1)


def _marked_table(table: Table, math: bool) -> str:
    forms = {"": "{}", "best": "**{}**", "close": "{} †"}
    rows = [[forms[cell.mark].format(_escaped(cell.text, math)) for cell in row] for row in table.rows]
    return _laid_out([[_escaped(heading) for heading in table.headings], *rows], table.left)


def _laid_out(rows: list[list[str]], left: int) -> str:
    header, *body = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([header, "|" + "---|" * left + "--:|" * (len(rows[0]) - left), *body])


def _escaped(text: str, math: bool = False) -> str:
    """So that a name cannot become a link, an image, HTML, a list, another cell or, unless wanted, mathematics."""
    parts = split_math(printable(text).strip(), math)
    text = "".join(part.replace("|", r"\|") if is_math else INLINE.sub(r"\\\g<0>", part) for part, is_math in parts)
    return re.sub(r"^(\d*)([-+>.)])(?= )|^()(>)(?!\d+%$)", r"\1\3\\\2\4", text)
