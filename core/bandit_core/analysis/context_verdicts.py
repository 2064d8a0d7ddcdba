"""Is personalising worth it? What knowing the visitor could give, and what it did give."""

from math import floor, log10
from typing import NamedTuple

import numpy as np

from bandit_core.analysis.gains import lead, paired_gain
from bandit_core.analysis.results import Results
from bandit_core.analysis.table_verdicts import counts_conversions, gain_in_words, horizon_of
from bandit_core.analysis.tables import interval
from bandit_core.common.text import count_of, number, percent, with_margin
from bandit_core.policies.features import uses_context

MOST_NAMED = 6
NEARLY_ALL = 0.95


class Worth(NamedTuple):
    """In reward at a step. A gain above 0 is better, also when minimising."""

    best_with: float
    best_without: float
    gain: float
    low: float  # the 2.5th and 97.5th percentiles of the gain over runs
    high: float
    none: float  # the share of runs in which one arm is best for every visitor


def spell_reward(results: Results, reward: float) -> str:
    """With the decimals that suit the best rewards, or the noise where those are near 0."""
    size = max(abs(results.estimate(f"best_{name}_context").mean) for name in ("with", "without"))
    size = max(size, results.experiment.scenario.reward_model.width / 100, 1e-9)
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
    return [*_what_is_possible(results, worth), *_whether_it_paid(results, worth), _what_each_got(results)]


def _what_is_possible(results: Results, worth: Worth) -> list[str]:
    scenario = results.experiment.scenario
    known = "each row's label" if scenario.data and not scenario.has_a_test else "the context"
    when = "" if scenario.stationary else ", the best at each step"
    bests = (
        f"The best possible reward is {spell_reward(results, worth.best_with)} a step knowing {known}, "
        f"and {spell_reward(results, worth.best_without)} with one arm for everyone{when}."
    )
    if scenario.draws_truth and results.runs > 1:
        return [bests, _over_all_truths(results, worth)]
    if worth.none == 1 and scenario.segments:
        return [bests, "One arm is best for every segment, so personalising has nothing to gain."]
    return [bests]


def _over_all_truths(results: Results, worth: Worth) -> str:
    experiment = results.experiment
    none = f"{percent(worth.none)} of runs, one arm is best for every segment"
    if worth.none >= NEARLY_ALL:
        return f"So the table shows no gain from knowing the segment: in {none}."
    steps = experiment.steps - experiment.score_from + 1
    gain, low, high = (number(steps * figure, 2) for figure in (worth.gain, worth.low, worth.high))
    verb = "is worth" if experiment.scenario.sign > 0 else "saves"
    unit = "conversions" if counts_conversions(experiment) else "in total"
    doubt = ", so no sure gain" if worth.low <= 0 else ""
    sentence = f"So over {horizon_of(experiment)}, knowing the segment {verb} {gain} {unit} ({low} to {high}{doubt})."
    return f"{sentence} In {none}." if worth.none else sentence


def _what_each_got(results: Results) -> str:
    sign = results.experiment.scenario.sign
    rewards = {label: results.estimate("reward", place) for place, label in enumerate(results.labels)}
    labels = sorted(rewards, key=lambda label: -sign * rewards[label].mean)
    items = [f"{label} {interval(rewards[label], 'reward')}" for label in labels[:MOST_NAMED]]
    if len(labels) > MOST_NAMED:
        items.append(f"and {len(labels) - MOST_NAMED} more")
    return f"The policies got: {', '.join(items)}."


def _whether_it_paid(results: Results, worth: Worth) -> list[str]:
    """The best policy that looks at the visitor against the best that does not."""
    experiment = results.experiment
    scenario = experiment.scenario
    looking = [place for place in results.ranking() if uses_context(experiment.lineup[place].policy)]
    ignoring = [place for place in results.ranking() if place not in looking]
    if not looking:
        remedy = "per_segment=true" if scenario.segments else "linucb"
        return [f"No policy here looks at the visitor. To see what that gives, add {remedy}."]
    if not ignoring or results.runs == 1:
        return []
    if scenario.draws_truth:
        gain = paired_gain(results, looking[0], ignoring[0])
        low, high = gain.low, gain.high
        horizon = horizon_of(experiment)
        claim = f"gets {gain_in_words(results, gain)}"
    else:  # the truth is known, so more runs would settle it
        gap, margin = lead(results, looking[0], ignoring[0])
        low, high = gap - margin, gap + margin
        horizon = count_of(experiment.steps, "pull")
        claim = f"has {with_margin(abs(gap), margin)} {'less' if gap > 0 else 'more'} regret"
    outcome = "does not pay" if high < 0 or (worth.none == 1 and low <= 0) else "is too close to call"
    if low > 0:
        outcome = "pays"
    names = results.labels[looking[0]], results.labels[ignoring[0]]
    return [f"Over {horizon}, personalising {outcome}: {names[0]} {claim} than {names[1]}."]
