"""What the results say, in plain words."""

from bandit_core.analysis.context_verdicts import context_verdict
from bandit_core.analysis.gains import bandits, gains, lead
from bandit_core.analysis.results import Results
from bandit_core.analysis.stopping_verdicts import stopping_verdict
from bandit_core.analysis.table_verdicts import cut_notice, gain_sentence, meaning_of_ranges, winner_sentence
from bandit_core.common.text import listed, with_margin
from bandit_core.data.inference.wording import cautions, outlook, recommendation
from bandit_core.experiment.scenario import Scenario

TAKEN_AS_TRUE = (
    'The simulation takes the observed means as true (truth = "observed"), so it may show gains that are luck.'
)


def verdict(results: Results) -> list[str]:
    """Sentences on what a table says, if there is one, and then on what the simulation found."""
    experiment = results.experiment
    return [*cut_notice(experiment), *table_verdict(experiment.scenario), *simulation_verdict(results)]


def table_verdict(scenario: Scenario) -> list[str]:
    """Whether to ship an arm, then any cautions, and how many more visitors it may take."""
    if not scenario.observed or not scenario.evidence:
        return []
    observed = scenario.observed
    evidence = scenario.evidence
    return [recommendation(observed, evidence), *cautions(observed, evidence), *outlook(evidence)]


def simulation_verdict(results: Results) -> list[str]:
    of_stopping = stopping_verdict(results)
    of_context = context_verdict(results)
    if results.experiment.scenario.has_a_test:
        return [*of_context, *_against_baselines(results), *of_stopping, *notices(results)]
    regret_says_nothing = of_stopping and not any(results.per_run("regret", label).any() for label in results.labels)
    of_regret = [] if regret_says_nothing else _best_against_the_rest(results)
    return [*of_context, *of_stopping, *of_regret, *notices(results)]


def notices(results: Results) -> list[str]:
    """What to know about saved results."""
    sentences = []
    for reason in dict.fromkeys(results.outdated.values()):
        labels = [results.labels[place] for place, own in results.outdated.items() if own == reason]
        names = listed(labels) if len(labels) <= 3 else f"{labels[0]} and {len(labels) - 1} more"
        sentences.append(f"These are saved results, and a new run of {names} may differ: {reason}.")
    return [*sentences, *results.notes]


def _against_baselines(results: Results) -> list[str]:
    scenario = results.experiment.scenario
    sentences = [] if scenario.draws_truth else [TAKEN_AS_TRUE]
    found = gains(results)
    if found and results.runs > 1:
        best, *others = bandits(results)
        sentences += [gain_sentence(results, found), meaning_of_ranges(results)]
        if scenario.context:  # its own verdict has compared the bandits, and no one arm is the winner
            return sentences
        sentences.append(winner_sentence(results, found))
        return sentences + _comparisons(results, best, others)
    if scenario.draws_truth:
        sentences.append("These are averages over the true means that the table allows.")
    sentences += _best_against_the_rest(results)
    if not found:
        sentences.append("To weigh a bandit against an A/B test, line up thompson, uniform and explore-then-commit.")
    return sentences


def headline(results: Results) -> list[str]:
    """The verdict on a table in brief, to go with a figure."""
    scenario = results.experiment.scenario
    if not scenario.has_a_test:
        return []
    sentences = [*cut_notice(results.experiment), table_verdict(scenario)[0]]
    if not scenario.draws_truth:
        sentences.append(TAKEN_AS_TRUE)
    if results.runs > 1 and (found := gains(results)):
        sentences.append(gain_sentence(results, found))
    return sentences


def _best_against_the_rest(results: Results) -> list[str]:
    best, *others = results.ranking()
    if not others:
        estimate = results.estimate("regret", best)
        return [f"{results.labels[best]} has a regret of {with_margin(estimate.mean, estimate.margin)}."]
    if results.runs == 1:
        return [f"{results.labels[best]} has the least regret, but one run cannot tell merit from luck."]
    return _comparisons(results, best, others)


def _comparisons(results: Results, best: int, others: list[int]) -> list[str]:
    labels = results.labels
    beaten = []
    sentences = []
    for other in others:
        gap, margin = lead(results, best, other)
        if gap > margin:
            beaten.append(f"{labels[other]} by {with_margin(gap, margin)}")
        elif gap == margin == 0:
            sentences.append(f"{labels[best]} and {labels[other]} have the same regret in every run.")
        else:
            sentences.append(f"{labels[best]} and {labels[other]} are too close to call ({with_margin(gap, margin)}).")
    if beaten:
        sentences.append(f"In regret, {labels[best]} beats {listed(beaten)}.")
    return sentences
