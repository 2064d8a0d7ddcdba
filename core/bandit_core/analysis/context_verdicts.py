"""Is personalising worth it? What knowing the visitor could give, and what it did give."""

from math import floor, log10
from typing import NamedTuple

import numpy as np

from bandit_core.analysis.gains import paired_gain
from bandit_core.analysis.results import Results
from bandit_core.analysis.table_verdicts import counts_conversions, gain_in_words, horizon_of
from bandit_core.common.text import number, percent
from bandit_core.policies.features import uses_context

MOST_NAMED = 6


class Worth(NamedTuple):
    """In reward at a step. A gain above 0 is better, also when minimising."""

    best_with: float
    best_without: float
    gain: float
    low: float  # the 2.5th and 97.5th percentiles of the gain over runs
    high: float
    none: float  # the share of runs in which one arm is best for every visitor

    def spell(self, reward: float) -> str:
        """With the decimals that suit all of these figures."""
        size = max(abs(self.best_with), abs(self.best_without), 1e-9)
        return f"{reward:z,.{max(3 - floor(log10(size)), 0)}f}"


def worth_of_context(results: Results) -> Worth:
    best_with = results.per_run("best_with_context")
    best_without = results.per_run("best_without_context")
    gains = results.experiment.scenario.sign * (best_with - best_without) + 0.0
    low, high = np.percentile(gains, [2.5, 97.5]).tolist()
    means = (float(values.mean()) for values in (best_with, best_without, gains))
    return Worth(*means, low, high, none=float((gains <= 0).mean()))  # type: ignore[call-arg, misc]


def level_without_context(results: Results | None) -> float | None:
    """The best reward at any step without the context, where that does not change."""
    if not results or not results.experiment.scenario.context or not results.experiment.scenario.stationary:
        return None
    return results.estimate("best_without_context").mean


def context_verdict(results: Results) -> list[str]:
    if not results.experiment.scenario.context:
        return []
    worth = worth_of_context(results)
    return [*_what_is_possible(results, worth), _what_each_got(results, worth), *_whether_it_paid(results)]


def _what_is_possible(results: Results, worth: Worth) -> list[str]:
    scenario = results.experiment.scenario
    known = "each row's label" if scenario.data and not scenario.has_a_test else "the context"
    sentences = [
        f"The best possible reward is {worth.spell(worth.best_with)} a step knowing {known}, "
        f"and {worth.spell(worth.best_without)} with one arm for everyone."
    ]
    if scenario.draws_truth and results.runs > 1:
        sentences.append(_in_total(results, worth))
        if worth.none:
            sentences[-1] += f" In {percent(worth.none)} of runs, one arm is best for every segment."
    elif worth.none == 1 and scenario.segments:
        sentences.append("One arm is best for every segment, so personalising has nothing to gain.")
    return sentences


def _in_total(results: Results, worth: Worth) -> str:
    experiment = results.experiment
    steps = experiment.steps - experiment.score_from + 1
    gain, low, high = (number(steps * figure, 2) for figure in (worth.gain, worth.low, worth.high))
    unit = "conversions" if counts_conversions(experiment) else "in total"
    doubt = ", so no sure gain" if worth.low <= 0 else ""
    return f"So over {horizon_of(experiment)}, knowing the segment is worth {gain} {unit} ({low} to {high}{doubt})."


def _what_each_got(results: Results, worth: Worth) -> str:
    sign = results.experiment.scenario.sign
    rewards = {label: results.estimate("reward", place).mean for place, label in enumerate(results.labels)}
    labels = sorted(rewards, key=lambda label: -sign * rewards[label])
    items = [f"{label} {worth.spell(rewards[label])}" for label in labels[:MOST_NAMED]]
    if len(labels) > MOST_NAMED:
        items.append(f"and {len(labels) - MOST_NAMED} more")
    return f"The policies got: {', '.join(items)}."


def _whether_it_paid(results: Results) -> list[str]:
    """The best policy that looks at the visitor against the best that does not."""
    experiment = results.experiment
    looking = [place for place in results.ranking() if uses_context(experiment.lineup[place].policy)]
    ignoring = [place for place in results.ranking() if place not in looking]
    if not looking:
        remedy = "per_segment=true" if experiment.scenario.segments else "linucb"
        return [f"No policy here looks at the visitor. To see what that gives, add {remedy}."]
    if not ignoring or results.runs == 1:
        return []
    gain = paired_gain(results, looking[0], ignoring[0])
    if not experiment.scenario.draws_truth:  # the truth is known, so more runs would settle it
        gain = gain.with_range_of_mean(results)
    outcome = "is too close to call"
    if gain.low > 0 or gain.high < 0:
        outcome = "pays" if gain.low > 0 else "does not pay"
    claim = f"{results.labels[gain.bandit]} gets {gain_in_words(results, gain)} than {results.labels[gain.rival]}"
    return [f"Over {horizon_of(experiment)}, personalising {outcome}: {claim}."]
