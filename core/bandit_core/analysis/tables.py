"""Results as rows of figures, for a terminal or a report to lay out."""

from bandit_core.analysis.results import Estimate, Results
from bandit_core.common.text import count_of, percent, with_margin
from bandit_core.experiment.model import Experiment
from bandit_core.measures.catalogue import MEASURES, Measure


def shown_measures(results: Results) -> list[Measure]:
    """The columns of a ranking."""
    of_policies = [each for each in MEASURES.values() if each.is_of_policy and results.has(each.name)]
    return [each for each in of_policies if each.applies(results.experiment.setting)]


def headings_of(results: Results) -> list[str]:
    return [measure.heading for measure in shown_measures(results)]


def interval(estimate: Estimate, measure: str) -> str:
    if not MEASURES[measure].is_share:
        return with_margin(estimate.mean, estimate.margin)
    if estimate.margin is None:
        return percent(estimate.mean)
    if estimate.margin == 0 and estimate.mean in (0, 1):  # all runs agreed, which is no proof that all would
        rest = max(1 - 0.05 ** (1 / estimate.runs), 0.001)  # or it would be rounded to a certainty
        return f"≥ {percent(1 - rest)}" if estimate.mean else f"≤ {percent(rest)}"
    return f"{percent(estimate.mean)} ± {100 * estimate.margin:.1f}"


def signed_interval(difference: Estimate, measure: str) -> str:
    """Shares differ by percentage points."""
    scale = 100 if MEASURES[measure].is_share else 1
    sign = "+" if difference.mean > 0 else ""
    return sign + with_margin(scale * difference.mean, difference.margin and scale * difference.margin)


def figures_of(results: Results, place: int) -> list[str]:
    """A policy's figures, in the order of the headings."""
    return [interval(results.estimate(measure.name, place), measure.name) for measure in shown_measures(results)]


def method_line(experiment: Experiment, runs: int) -> str:
    """What was simulated."""
    size = f"{count_of(runs, 'run')} of {count_of(experiment.steps, 'step')}"
    if experiment.score_from > 1:
        size += f", scored from step {experiment.score_from:,}"
    line = f"{experiment.scenario.summary()}. {size}, seed {experiment.seed}."
    risks = sorted({each.policy.common.risk for each in experiment.lineup if each.policy.can_stop})
    if len(risks) == 1:
        line += f" Tests at a risk of {risks[0]:g}."
    return f"{line} 95% intervals." if runs > 1 else line
