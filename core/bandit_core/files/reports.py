"""Results as a page of Markdown, for a colleague to read."""

import re
from collections.abc import Sequence

from bandit_core.analysis.results import Results
from bandit_core.analysis.table_verdicts import cut_notice
from bandit_core.analysis.tables import figures_of, headings_of, method_line
from bandit_core.analysis.verdicts import simulation_verdict, table_verdict
from bandit_core.common.text import printable
from bandit_core.data.inference.wording import KEY, SEGMENT_KEY, arm_table, reading_notes, segment_table
from bandit_core.experiment.model import Experiment

MOST_ARMS = 1000
MOST_COLUMNS = 20
CAVEATS = (
    "Visitors are taken to be independent, assigned at random, and like those to come.",
    "The simulated arms do not change with time. Novelty, weekdays and seasons are left out.",
    "Only this one reward is weighed. An arm that wins on it may lose on another.",
)


def markdown_report(results: Results) -> str:
    experiment = results.experiment
    blocks = [f"# {_escaped(experiment.title or 'Results')}"]
    if experiment.scenario.has_a_test:
        blocks += _table_section(experiment)
    blocks += ["## What the simulation says", *map(_escaped, simulation_verdict(results))]
    ranking = [[results.labels[place], *figures_of(results, place)] for place in results.ranking()]
    blocks += [_table([["Policy", *headings_of(results)], *ranking]), _escaped(method_line(experiment, results.runs))]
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
    header, *body = ("| " + " | ".join(map(_escaped, row)) + " |" for row in rows)
    return "\n".join([header, "|---|" + "--:|" * (len(rows[0]) - 1), *body])


def _escaped(text: str) -> str:
    """So that a name cannot become a link, an image, HTML, mathematics, a list or another cell."""
    inline = r"[\\`*\[\]|&$~#@]|<(?!\d)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    text = re.sub(inline, r"\\\g<0>", printable(text).strip())
    return re.sub(r"^(\d*)([-+>.)])(?= )|^()(>)(?!\d+%$)", r"\1\3\\\2\4", text)
