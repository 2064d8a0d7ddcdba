"""What the results say, in plain words."""

from math import comb, sqrt
from statistics import NormalDist

import numpy as np

from bandit_core.data.observations import Observations, ObservedArm
from bandit_core.results import Results, critical_value
from bandit_core.text import arm_title, count_of, number, percent, with_margin

BASELINES = {"uniform": "an even split", "explore-then-commit": "testing and then shipping the winner"}


def lead(results: Results, first: int, second: int) -> tuple[float, float]:
    """How much less regret the first policy has, and a margin that holds for all pairs of the line-up at once.

    All pairs count, because the winner is picked after the results are seen.
    """
    difference = results.difference("regret", second, first)
    pairs = comb(len(results.labels), 2)
    return difference.mean, (difference.se or 0.0) * critical_value(results.runs, pairs)


def verdict(results: Results) -> list[str]:
    """Sentences on the policy with the least regret against each of the others."""
    labels, (best, *others) = results.labels, results.ranking()
    observed = results.experiment.scenario.observed
    doubts = _doubts(observed, results.experiment.scenario.reward_model.sign) if observed else []
    if not others:
        estimate = results.estimate("regret", best)
        return [*doubts, f"{labels[best]} has a regret of {with_margin(estimate.mean, estimate.margin)}."]
    if results.runs == 1:
        return [*doubts, f"{labels[best]} has the least regret, but one run cannot tell merit from luck."]
    answers = _against_baselines(results) if observed else []
    return [*doubts, *answers, *_comparisons(results, best, others)]


def _comparisons(results: Results, best: int, others: list[int]) -> list[str]:
    labels, beaten, sentences = results.labels, [], []
    for other in others:
        gap, margin = lead(results, best, other)
        if gap > margin:
            beaten.append(f"{labels[other]} by {with_margin(gap, margin)}")
        elif gap == margin == 0:
            sentences.append(f"{labels[best]} and {labels[other]} have the same regret in every run.")
        else:
            sentences.append(f"{labels[best]} and {labels[other]} are too close to call ({with_margin(gap, margin)}).")
    if beaten:
        listed = " and ".join(filter(None, [", ".join(beaten[:-1]), beaten[-1]]))
        sentences.append(f"In regret, {labels[best]} beats {listed}.")
    return sentences


def _against_baselines(results: Results) -> list[str]:
    """The question of someone who brings a table: would a bandit have beaten an A/B test?"""
    experiment, labels, ranking = results.experiment, results.labels, results.ranking()
    scenario, names = experiment.scenario, [contender.policy.name for contender in experiment.lineup]
    bandit = next((place for place in ranking if names[place] not in BASELINES), None)
    rivals = {name: next(place for place in ranking if names[place] == name) for name in BASELINES if name in names}
    if bandit is None or not rivals:
        return ["To weigh a bandit against an A/B test, line up thompson, uniform and explore-then-commit."]
    binary = scenario.kind == "bernoulli"
    more, less = ("more conversions", "fewer conversions") if binary else ("more in total", "less in total")
    late = f"a delay of {scenario.delay:,}" if scenario.delay else "no delay"
    late += f" and batches of {scenario.batch:,}" * (scenario.batch > 1)
    sentences = []
    for name, rival in rivals.items():
        gap, margin = lead(results, bandit, rival)
        amount = f"{with_margin(abs(gap), margin)} {more if gap * scenario.reward_model.sign >= 0 else less}"
        doubt = ", which is too close to call" * (abs(gap) <= margin)
        pulls = getattr(experiment.lineup[rival].policy, "pulls", None)
        size = f" ({pulls:,} for each arm)" if pulls else ""
        sentences.append(f"{labels[bandit]} gets {amount} than {BASELINES[name]}{size}{doubt}.")
    sentences[0] = f"Over {count_of(experiment.steps, 'visitor' if binary else 'pull')} with {late}, {sentences[0]}"
    shares = [f"{labels[p]} {percent(results.estimate('found_best', p).mean)}" for p in (bandit, *rivals.values())]
    if (tester := rivals.get("explore-then-commit")) is not None:
        shares[-1] += f" (it ends up shipping it in {percent(results.estimate('final_optimal', tester).mean)})"
    return [*sentences, f"How often each way names the right winner: {'; '.join(shares)}."]


def _doubts(observed: Observations, sign: float) -> list[str]:
    """A warning if the table cannot tell its best arm from another, since the simulation takes its means as true."""
    best, *others = sorted(observed.arms, key=lambda arm: -sign * arm.mean)
    z = NormalDist().inv_cdf(1 - 0.025 / max(len(others), 1))
    own = _variance_of_mean(best)
    close = [arm for arm in others if abs(best.mean - arm.mean) <= z * sqrt(own + _variance_of_mean(arm))]
    if not close:
        return []
    rivals = f"{arm_title(close[0].name)} ({number(close[0].mean)})"
    rivals += f" and {count_of(len(close) - 1, 'other arm')}" * (len(close) > 1)
    return [
        f"The data is too thin to tell {arm_title(best.name)} ({number(best.mean)}) from {rivals}. "
        "The simulation takes the observed means as true, so real gains may be smaller."
    ]


def _variance_of_mean(arm: ObservedArm) -> float:
    if arm.values:
        return float(np.var(arm.values, ddof=1)) / arm.count if arm.count > 1 else np.inf
    rate = (arm.mean * arm.count + 1) / (arm.count + 2)  # Agresti and Caffo's, so that no successes is not certainty
    return rate * (1 - rate) / (arm.count + 2)
