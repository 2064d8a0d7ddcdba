"""What the results say of time and errors, where policies stop or look for the best arm."""

from math import sqrt

from bandit_core.analysis.gains import paired_lead
from bandit_core.analysis.results import Results, critical_value
from bandit_core.analysis.studies import Study
from bandit_core.common.text import listed, percent, with_margin
from bandit_core.hooks.state import Floats

MOST_CUT_OFF = 0.05  # of a policy's runs, for its mean time to be trusted
MOST_NAMED = 4


def stopping_verdict(results: Results) -> list[str]:
    experiment = results.experiment
    stoppers = [place for place, contender in enumerate(experiment.lineup) if contender.policy.can_stop]
    if not stoppers:
        return _best_answers(results) if experiment.setting.seeks_best_arm else []
    if has_no_winner(results):
        return [
            f"No arm beats all others, so every stop is a false positive: {_shares(results, 'wrong_stop', stoppers)}.",
            *_overruns(results, stoppers),
        ]
    errors = f"Runs that stop on a wrong arm: {_shares(results, 'wrong_stop', stoppers)}."
    return [*_times(results, stoppers), errors, *_overruns(results, stoppers)]


def has_no_winner(results: Results) -> bool:
    scenario = results.experiment.scenario
    means = scenario.mean_rewards
    keeps_order = all(motion.name == "season" for motion in scenario.world.motions)
    if not means or scenario.draws_truth or not keeps_order:
        return False
    merits = [scenario.sign * mean for mean in means]
    return merits.count(max(merits)) > 1


def _shares(results: Results, measure: str, places: list[int]) -> str:
    """The largest first."""
    shares = sorted(((results.estimate(measure, place).mean, place) for place in places), key=lambda pair: -pair[0])
    items = [f"{results.labels[place]} {percent(share)}" for share, place in shares[:MOST_NAMED]]
    if rest := shares[MOST_NAMED:]:
        items.append(f"the rest at most {percent(rest[0][0])}" if rest[0][0] else "the rest never")
    return ", ".join(items)


def _names(results: Results, places: list[int]) -> str:
    return listed([results.labels[place] for place in places], MOST_NAMED)


def enough_stopped(has_stopped: Floats) -> bool:
    """For the mean time of these runs to be trusted."""
    return bool(has_stopped.mean() >= 1 - MOST_CUT_OFF - 1e-9)


def _has_a_mean_time(results: Results, place: int) -> bool:
    return enough_stopped(results.per_run("stopped", place))


def cut_off_notice(study: Study) -> list[str]:
    """For a study of the time to stop."""
    places = range(len(study.results[0].labels))
    if study.measure != "stop_step" or all(_has_a_mean_time(each, place) for each in study.results for place in places):
        return []
    return [
        f"At some settings over {MOST_CUT_OFF:.0%} of runs never stopped, so their mean times are too low to trust."
    ]


def _times(results: Results, stoppers: list[int]) -> list[str]:
    timed = [place for place in stoppers if _has_a_mean_time(results, place)]
    sentences = []
    if timed:
        first, *others = sorted(timed, key=lambda place: results.estimate("stop_step", place).mean)
        time = results.estimate("stop_step", first)
        verb = "stops soonest," if others else "stops"
        sentence = f"{results.labels[first]} {verb} after {with_margin(time.mean, time.margin)} steps on average"
        if close := [other for other in others if not _differs(results, "stop_step", other, first)]:
            sentence += f", too close to call against {_names(results, close)}"
        sentences.append(f"{sentence}.")
    lineup = results.experiment.lineup
    untimed = [place for place in stoppers if place not in timed]
    closed = [place for place in untimed if lineup[place].policy.common.last_look]
    if cut_off := [place for place in untimed if place not in closed]:
        sentences.append(
            f"Too many runs were cut off at step {results.experiment.steps:,} to trust a mean time, so raise steps. "
            f"Runs that had stopped: {_shares(results, 'stopped', cut_off)}."
        )
    if closed:
        sentences.append(f"Runs that have named a winner by the last look: {_shares(results, 'stopped', closed)}.")
    return sentences


def _differs(results: Results, measure: str, higher: int, lower: int) -> bool:
    gap, margin = paired_lead(results.per_run(measure, higher), results.per_run(measure, lower), len(results.labels))
    return results.runs > 1 and gap > margin


def _overruns(results: Results, stoppers: list[int]) -> list[str]:
    def overruns(place: int) -> bool:
        wrong = results.estimate("wrong_stop", place)
        risk = results.experiment.lineup[place].policy.common.risk
        return wrong.mean > risk + critical_value(max(results.runs, 2), len(stoppers)) * sqrt(risk / results.runs)

    careless = list(filter(overruns, stoppers))
    return [f"That is more than the accepted risk for {_names(results, careless)}."] if careless else []


def _best_answers(results: Results) -> list[str]:
    if not results.has("simple_regret"):
        return []
    places = range(len(results.labels))
    first, *others = sorted(places, key=lambda place: -results.estimate("found_best", place).mean)
    share = percent(results.estimate("found_best", first).mean)
    sentence = f"{results.labels[first]} names the best arm {'most often, ' if others else ''}in {share} of runs"
    if close := [other for other in others if not _differs(results, "found_best", first, other)]:
        sentence += f", too close to call against {_names(results, close)}"
    return [f"{sentence}."]
