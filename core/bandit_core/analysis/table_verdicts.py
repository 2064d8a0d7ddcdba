"""What a simulation of the user's table says, in plain words."""

from bandit_core.analysis.gains import Gain
from bandit_core.analysis.results import Results
from bandit_core.analysis.tables import interval
from bandit_core.common.text import count_of, number, signed
from bandit_core.data.inference.planning import FEWEST_RUNS, default_steps
from bandit_core.experiment.model import Experiment
from bandit_core.policies.builtin.explore_then_commit import ExploreThenCommit


def counts_conversions(experiment: Experiment) -> bool:
    observed = experiment.scenario.observed
    return observed is not None and observed.binary and not observed.labelled


def _unit(experiment: Experiment) -> str:
    return "visitor" if counts_conversions(experiment) else "pull"


def cut_notice(experiment: Experiment) -> list[str]:
    """A sentence if the horizon was cut short of the table's size, for the sake of time."""
    observed = experiment.scenario.observed
    if not observed or observed.labelled or not default_steps(observed) == experiment.steps < observed.size:
        return []
    return [
        f"The simulation is cut to {experiment.steps:,} of the table's {count_of(observed.size, _unit(experiment))}, "
        f"to end in seconds. Set steps to {observed.size:,} for all of them. What the table says uses every row."
    ]


def horizon_of(experiment: Experiment) -> str:
    horizon = count_of(experiment.steps - experiment.score_from + 1, _unit(experiment))
    return f"the last {horizon}" if experiment.score_from > 1 else horizon


def gain_sentence(results: Results, gains: list[Gain]) -> str:
    experiment = results.experiment
    scenario = results.experiment.scenario
    horizon = horizon_of(experiment)
    lateness = f"a delay of {scenario.delay:,}" if scenario.delay else "no delay"
    if scenario.batch > 1:
        lateness += f" and batches of {scenario.batch:,}"
    claims = ", and ".join(f"{gain_in_words(results, gain)} than {_rival(experiment, gain.rival)}" for gain in gains)
    return f"Over {horizon} with {lateness}, {results.labels[gains[0].bandit]} gets {claims}."


def gain_in_words(results: Results, gain: Gain) -> str:
    """In the user's own sign, so that a saving is "less"."""
    scenario = results.experiment.scenario
    change = gain.mean * scenario.reward_model.sign
    low, high = sorted(end * scenario.reward_model.sign for end in (gain.low, gain.high))
    if counts_conversions(results.experiment):
        amount = f"{abs(change):,.0f}" if abs(change) >= 10 else f"{abs(change):.1f}"
        what = "fewer conversions" if change < 0 else "more conversions"
        ends = f"{low:+z,.0f} to {high:+z,.0f}"
    else:
        amount = number(abs(change))
        what = "less in total" if change < 0 else "more in total"
        ends = f"{signed(low)} to {signed(high)}"
    doubt = ""
    if gain.low <= 0 <= gain.high:
        doubt = ", so no sure loss" if gain.mean < 0 else ", so no sure gain"
    return f"{amount} {what} ({ends}{doubt})"


def _rival(experiment: Experiment, place: int) -> str:
    policy = experiment.lineup[place].policy
    if not isinstance(policy, ExploreThenCommit):
        return "an even split"
    size = f" each arm {count_of(policy.pulls, 'time')}" if policy.pulls else ""
    return f"testing{size} and then shipping the winner"


def meaning_of_ranges(results: Results) -> str:
    if results.experiment.scenario.draws_truth:
        sentence = "Each run draws its own true means from what the table allows, and a range holds 95% of the runs."
    else:
        sentence = "A range holds 95% of the runs, and allows for luck alone."
    if results.runs < FEWEST_RUNS:
        sentence += f" With under {FEWEST_RUNS} runs it is too narrow."
    return sentence


def winner_sentence(results: Results, gains: list[Gain]) -> str:
    places = [gains[0].bandit, *(gain.rival for gain in gains)]
    shares = ", ".join(f"{results.labels[place]} {_share_right(results, place)}" for place in places)
    return f"How often each way names the right winner: {shares}."


def _share_right(results: Results, place: int) -> str:
    return interval(results.estimate("found_best", place), "found_best").partition(" ±")[0]
