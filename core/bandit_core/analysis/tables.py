"""Results as rows of figures, for a terminal or a report to lay out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bandit_core.analysis.results import Estimate, Results
from bandit_core.analysis.studies import Study
from bandit_core.common.errors import check_known
from bandit_core.common.text import count_of, listed, number, percent, with_margin
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.state import Floats
from bandit_core.measures.catalogue import MEASURES

PERCENTILE = re.compile(r"p(100|\d\d?(\.\d+)?)")


class Column(NamedTuple):
    heading: str
    measure: str
    share: float | None = None  # for a quantile in place of the mean

    def figure(self, per_run: Floats) -> str:
        if self.share is None:
            return interval(Estimate.of(per_run), self.measure)
        return number(float(np.quantile(per_run, self.share)))


def columns_named(names: Sequence[str], experiment: Experiment) -> list[Column]:
    """Measures, and quantiles of regret: `median`, or a percentile such as `p90`."""
    columns: list[Column] = []
    for name in (name.replace("-", "_") for name in names):
        if name == "median" or PERCENTILE.fullmatch(name):
            follows_regret = columns and columns[-1].measure == "regret"
            heading = name.capitalize() + ("" if follows_regret else " regret")
            columns.append(Column(heading, "regret", 0.5 if name == "median" else float(name[1:]) / 100))
        else:
            check_known("column", name, [*MEASURES, "median", "p90"])
            MEASURES[name].check_exists_in(experiment.setting, "columns")
            columns.append(Column(MEASURES[name].heading, name))
    return columns


def columns_of(results: Results, names: Sequence[str] | None = None) -> list[Column]:
    """Those of a ranking: by default, every measure that says something, and then quantiles."""
    experiment = results.experiment
    of_policies = [each for each in MEASURES.values() if each.is_of_policy and results.has(each.name)]
    usual = [each.name for each in of_policies if each.applies(experiment.setting)]
    return columns_named(names or [*usual, *(["median", "p90"] if results.runs > 1 else [])], experiment)


def columns_for_a_page(experiment: Experiment) -> list[str]:
    """The few that fit the width of a paper."""
    if experiment.setting.can_stop:
        return ["stopped", "stop_step", "wrong_stop"]
    if experiment.setting.seeks_best_arm and not experiment.setting.has_context:
        return ["found_best", "simple_regret", "regret"]
    return ["regret", "median", "p90", "optimal"]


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


def method_of(found: Results | Study) -> str:
    """What was simulated."""
    experiment = found.experiment
    swept = experiment.sweep.varied if isinstance(found, Study) else []
    size = count_of(found.runs, "run")
    if "steps" not in swept:
        size += f" of {count_of(experiment.steps, 'step')}"
    if experiment.score_from > 1:
        size += f", scored from step {experiment.score_from:,}"
    size += f", seed {experiment.seed}"
    if experiment.first_run:
        size += f", first_run {experiment.first_run:,}"
    sentences = [f"{experiment.scenario.summary()}.", f"{size}."]
    if swept:
        sentences.append(f"The sweep sets {listed(swept)}.")
    risks = sorted({each.policy.common.risk for each in experiment.lineup if each.policy.can_stop})
    if len(risks) == 1 and not any(key.endswith("risk") for key in swept):
        sentences.append(f"Tests at a risk of {risks[0]:g}.")
    if found.runs > 1:
        sentences.append("95% intervals.")
    return " ".join(sentences)
