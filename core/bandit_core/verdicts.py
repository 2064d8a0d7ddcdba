"""What the results say, in plain words."""

from math import comb, sqrt
from statistics import NormalDist
from types import SimpleNamespace
from typing import cast

import numpy as np

from bandit_core.data.observations import Observations, ObservedArm
from bandit_core.policies.explore_then_commit import ExploreThenCommit
from bandit_core.policies.state import Run
from bandit_core.results import Results, critical_value
from bandit_core.text import arm_title, count_of, number, percent, with_margin

BASELINES = {"uniform": "an even split", "explore-then-commit": "testing{} and then shipping the winner"}


def lead(results: Results, first: int, second: int) -> tuple[float, float]:
    """How much less regret the first policy has, and a margin that holds for all pairs of the line-up at once.

    All pairs count, because the winner is picked after the results are seen.
    """
    difference = results.difference("regret", second, first)
    if abs(difference.mean) < 1e-12 * results.estimate("regret", first).mean:  # the same sum in another order
        difference = difference._replace(mean=0.0)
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
    if observed and (answers := _against_baselines(results)):
        bandits = [place for place in (best, *others) if _name(results, place) not in BASELINES]
        return [*doubts, *answers, *_comparisons(results, bandits[0], bandits[1:])]
    hint = ["To weigh a bandit against an A/B test, line up thompson, uniform and explore-then-commit."] * bool(
        observed
    )
    return [*doubts, *_comparisons(results, best, others), *hint]


def _name(results: Results, place: int) -> str:
    return results.experiment.lineup[place].policy.name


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
    experiment, scenario = results.experiment, results.experiment.scenario
    best_of: dict[str, int] = {}
    for place in results.ranking():
        best_of.setdefault(name if (name := _name(results, place)) in BASELINES else "bandit", place)
    if (bandit := best_of.pop("bandit", None)) is None or not best_of:
        return []
    rivals = [best_of[name] for name in BASELINES if name in best_of]
    late = f"a delay of {scenario.delay:,}" if scenario.delay else "no delay"
    late += f" and batches of {scenario.batch:,}" * (scenario.batch > 1)
    visitors = count_of(experiment.steps, "visitor" if scenario.kind == "bernoulli" else "pull")
    gains = ", and ".join(_gain(results, bandit, rival) for rival in rivals)
    winners = ", ".join(_finds_winner(results, place) for place in (bandit, *rivals))
    return [
        f"Over {visitors} with {late}, {results.labels[bandit]} gets {gains}.",
        f"How often each way names the right winner: {winners}.",
    ]


def _gain(results: Results, bandit: int, rival: int) -> str:
    scenario, (gap, margin) = results.experiment.scenario, lead(results, bandit, rival)
    change, total = (
        gap * scenario.reward_model.sign,
        results.curve("running_reward", rival)[-1] * results.experiment.steps,
    )
    words = (
        ("more conversions", "fewer conversions")
        if scenario.kind == "bernoulli"
        else ("more in total", "less in total")
    )
    notes = ["too close to call"] if abs(gap) <= margin else [f"{change / total:+.1%}"] if total > 0 else []
    pulls = getattr(results.experiment.lineup[rival].policy, "pulls", None)
    other = BASELINES[_name(results, rival)].format(f" each arm {pulls:,} times" if pulls else "")
    return f"{with_margin(abs(gap), margin)} {words[change < 0]}{''.join(f' ({note})' for note in notes)} than {other}"


def _finds_winner(results: Results, place: int) -> str:
    """A test names the arm that it ships. The others name the best observed mean at the end."""
    experiment, (label, policy, _) = results.experiment, results.experiment.lineup[place]
    if isinstance(policy, ExploreThenCommit):
        scenario, shape = experiment.scenario, SimpleNamespace(horizon=experiment.steps, k=experiment.scenario.size)
        if (
            policy.test_size(cast(Run, shape)) * scenario.size + scenario.delay + scenario.batch
            < 0.9 * experiment.steps
        ):
            return f"{label} {percent(results.estimate('final_optimal', place).mean)}"
        label += " (whose test takes nearly all the steps)"
    return f"{label} {percent(results.estimate('found_best', place).mean)}"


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
