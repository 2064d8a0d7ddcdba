"""Every lesson plays, and what each stop says is true of the run that it shows."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from driving import make_app, screen_text, synchronous, using
from test_docs import blocks

from bandit_core import Replay, run, sweep, trace_run
from bandit_core.analysis.theory import lai_robbins
from bandit_tui.app.state import course
from bandit_tui.app.state.playhead import Playhead
from bandit_tui.lessons.reading import LESSONS, paragraph, read_lesson

lesson_named = cache(read_lesson)


class Stop:
    """The run that a stop shows. Policies are counted from 0, and arms from 1 as in the text."""

    def __init__(self, stop):
        self.keys, self.experiment, _ = stop
        self.text = paragraph(f"{self.keys.ask} {self.keys.say}")
        self.unchecked = self.text

    def says(self, words, truth):
        assert words in self.text and truth, words
        self.unchecked = self.unchecked.replace(words, "")

    def at(self, step=None, policy=None):
        replay = Replay(self.experiment, self.keys.watch - 1 if policy is None else policy, self.keys.run - 1)
        return replay.at((self.keys.until or self.keys.step) if step is None else step, history=1000)

    def survey(self):
        replay = Replay(self.experiment, self.keys.watch - 1, self.keys.run - 1)
        replay.at(self.keys.until)
        return replay.survey()

    def traces(self):
        return trace_run(self.experiment, run=self.keys.run - 1)

    def means(self, measure):
        return [row[measure] for row in run(self.experiment).summary()]

    def epsilons(self):
        return [contender.policy.epsilon for contender in self.experiment.lineup]


def rounded(values, digits=0):
    return np.round(values, digits).tolist()


def greed(intro, first, settling, question, beside, averages):
    start = intro.at()
    intro.says("ten arms", len(start.truth) == 10)
    intro.says("1,000 pulls", intro.experiment.steps == 1000)
    intro.says("all start at 0", not start.estimates.any() and intro.epsilons()[intro.keys.watch - 1] == 0)
    (pull,) = first.at().recent
    first.says("arm 3, which pays 1.80", (pull.arm + 1, round(pull.reward, 2)) == (3, 1.8))
    settling.says("arm 3 looks best", settling.at().estimates.argmax() + 1 == 3)
    settling.says("never falls to 0, so no other arm gets a single pull", settling.at(1000).pulls[2] == 1000)
    moment = question.at()
    question.says("Arm 3 has paid about 1.4 a pull", round(moment.means[2], 1) == 1.4)
    question.says("arm 1 (★) pays 2.12, against arm 3's 1.38", rounded(moment.truth[[0, 2]], 2) == [2.12, 1.38])
    question.says("loses 0.74", moment.best[0] and round(moment.truth[0] - moment.truth[2], 2) == 0.74)
    explorer = beside.at(policy=1)
    beside.says("one pull in ten at random", beside.epsilons() == [0, 0.1])
    beside.says("find the true means", np.abs(explorer.estimates - explorer.truth).mean() < 0.3)
    beside.says("moves to arm 1", explorer.pulls.argmax() == 0)
    beside.says("regret of 234, and greedy with 740", rounded(beside.traces().regret[:, -1]) == [740, 234])
    averages.says("average 2,000", averages.experiment.runs == 2000)
    averages.says("35% of the time, and ε-greedy 80%", rounded(averages.means("final_optimal"), 2) == [0.35, 0.8])


def exploring(half, race, longer, study, dial):
    moment = half.at()
    half.says("With ε = 0.5, every estimate (●) soon nears", np.abs(moment.estimates - moment.truth).max() < 0.6)
    half.says("nearly half of the pulls", 0.4 < np.mean([not pull.exploit for pull in moment.recent]) < 0.5)
    race.says("ε = 0.01, 0.1 and 0.5, have 1,000 pulls", race.epsilons() == [0.01, 0.1, 0.5])
    race.says("ε = 0.1 does", np.argmax(race.means("reward")) == 1)
    final = race.means("final_optimal")
    race.says("With 0.5, a policy knows the best arm early but can never pull it more than 55%", 0.5 < final[2] < 0.55)
    race.says("With 0.01, it wastes little but is slow", final[0] < final[1])
    results = run(longer.experiment)
    slopes = np.diff(results.curve("regret", 1)[3999::3000])
    longer.says("ten times the pulls", longer.experiment.steps == 10 * race.experiment.steps)
    longer.says("ε = 0.1 pays the same toll", slopes[1] == pytest.approx(slopes[0], rel=0.03))
    longer.says("ε = 0.01 ends with less", results.ranking()[0] == 0)
    curves = sweep(study.experiment).curves
    study.says("every curve has a peak", all(curve.best not in (curve.points[0], curve.points[-1]) for curve in curves))
    study.says("Over 1,000 pulls the best ε here is 1/16", curves[0].best.value == 1 / 16)
    study.says("all peak higher", all(curve.best.estimate.mean > curves[0].best.estimate.mean for curve in curves[1:]))
    dial.says("reach ε", dial.experiment.lineup[dial.keys.watch - 1].policy.name == "epsilon-greedy")


def optimism(tour, spike, equal, shortened, level, regrets):
    tour.says("start at 5, far above", (tour.at(0).estimates == 5).all() and tour.at(0).truth.max() < 3)
    tour.says("In ten pulls it tries all ten arms", (tour.at(10).pulls == 1).all())
    optimal = run(spike.experiment).curve("optimal", 0)
    spike.says(
        "Over 2,000 runs, the first ten pulls hit the best arm one time in ten", round(optimal[:10].mean(), 2) == 0.1
    )
    spike.says("step 11", optimal[:50].argmax() + 1 == 11)
    spike.says("44% of runs", round(optimal[10], 2) == 0.44)
    before = equal.at().decision
    equal.says("each arm has had one pull, so the bonuses are equal", np.ptp(before.scores - before.estimates) < 1e-9)
    equal.says("arm 10, with the best estimate, wins", before.estimates.argmax() == before.scores.argmax() == 9)
    after = shortened.at().decision
    shortened.says("shortened arm 10's whisker", (after.scores - after.estimates).argmin() == 9)
    shortened.says("arm 2 reaches further", after.scores.argmax() == 1 and after.estimates[1] < after.estimates[9])
    late = level.at().decision
    level.says("end at about the same place", np.ptp(late.scores) < 0.2 * np.ptp(late.estimates))
    level.says("By step 300, arm 1 has had one pull and arm 10 has had 66", late.pulls[[0, 9]].tolist() == [1, 66])
    regrets.says("They end at 147 and 235", rounded(regrets.means("regret")) == [147, 235])


def thompson(flat, first, pushes, question, closing, regrets):
    laws = [belief.describe() for belief in flat.at().decision.beliefs]
    flat.says("every rate from 0 to 1 is as likely", laws == ["Beta(1, 1)"] * 3)
    moment = first.at()
    first.says("went to Bold and got a click", (moment.recent[0].arm, moment.recent[0].reward) == (1, 1))
    first.says("Beta(1, 1) has become Beta(2, 1)", moment.decision.beliefs[1].describe() == "Beta(2, 1)")
    pushes.says("a high guess now and then", any(not pull.exploit for pull in pushes.at().recent[10:]))
    moment = question.at()
    chances = rounded(moment.decision.chances_of_best, 2)
    question.says(
        "After 39 pulls, Witty leads with a 51% chance", (moment.decision.pulls.sum(), chances[2]) == (39, 0.51)
    )
    question.says("Bold's true rate (◆) is the highest", moment.best[1])
    question.says("about a third", chances[1] == 0.34)
    widths = [np.ptp(belief.quantiles(np.array([0.1, 0.9]))) for belief in closing.at().decision.beliefs]
    closing.says("The other two stay wide", min(widths[0], widths[2]) > 3 * widths[1])
    regrets.says("Over 1,000 runs", regrets.experiment.runs == 1000)
    regrets.says("19 clicks, ε-greedy 29 and UCB1 46", rounded(regrets.means("regret")) == [19, 29, 46])


def rare_clicks(wide, tight, beside, logarithm):
    moment = wide.at()
    wide.says("2%, 6% and 10%", moment.truth.tolist() == [0.02, 0.06, 0.1])
    wide.says("UCB1's whiskers", wide.experiment.labels[wide.keys.watch - 1] == "UCB1")
    wide.says(
        "after 300 pulls it still holds that any of them might reach 38%", rounded(moment.scores, 2) == [0.38] * 3
    )
    wide.says("the worst ad as often as the middle one", moment.decision.pulls[0] == moment.decision.pulls[1])
    moment = tight.at()
    tight.says("about 15%", np.abs(moment.scores - 0.15).max() < 0.01)
    tight.says("over two thirds", moment.pulls[2] > 200)
    of_kl, of_ucb1 = beside.at(policy=0), beside.at(policy=1)
    beside.says("Both soon rank", all((np.diff(each.estimates) > 0).all() for each in (of_kl, of_ucb1)))
    beside.says("In 5,000 steps UCB1 shows the worst ad over 600 times", of_ucb1.pulls[0] > 600)
    beside.says("under 70", of_kl.pulls[0] < 70)
    regrets = logarithm.means("regret")
    logarithm.says("57 clicks in 200,000 steps", round(regrets[0]) == 57)
    logarithm.says("the grey line", lai_robbins(logarithm.experiment.scenario))
    logarithm.says("UCB1 loses over ten times as much", regrets[1] > 10 * regrets[0])


def moving_world(wandering, beside, ending, switch, ranking):
    wandering.says("start equal", not wandering.at(1).truth.any())
    traces = beside.traces()
    errors = np.abs(traces.estimates - traces.truth).mean(axis=2)
    beside.says("ever further behind", errors[0, -200:].mean() > errors[0, 400:600].mean() > errors[0, :200].mean())
    beside.says("a tenth of the way", beside.experiment.lineup[1].policy.alpha == 0.1)
    beside.says("keeps up", errors[1, -200:].mean() < errors[0, -200:].mean() / 2)
    favourites = traces.pulls[:, -50:].sum(axis=1).argmax(axis=1) + 1
    ending.says(
        "Arm 9 has taken over, and the constant step has followed", traces.is_best[-1, 8] and favourites[1] == 9
    )
    ending.says("still on arm 1", favourites[0] == 1)
    ending.says("1,475 and 7,002", rounded(traces.regret[:, -1]) == [7002, 1475])
    switch.says("settled on arm 3", all(switch.at(2000, policy).pulls[2] > 1900 for policy in (0, 1)))
    switch.says("fall from 0.9 to 0.1", (switch.at(2000).truth[2], switch.at(2001).truth[2]) == (0.9, 0.1))
    switch.says("arm 3 nearly all of the next 1,000 pulls", switch.at(3000).pulls[2] - switch.at(2000).pulls[2] > 980)
    switch.says("after 13 steps", np.unique(switch.traces().restarts[1, :, 2]).tolist() == [0, 2013])
    results = run(ranking.experiment)
    ranking.says("forgetting only at a change does best", results.labels[results.ranking()[0]] == "GLR-KL-UCB")
    ranking.says(
        "costs something even while nothing changes", results.curve("regret", 3)[999] > results.curve("regret", 0)[999]
    )
    ranking.says("press 4", True)


def stopping(peek, shares, race, tracking, slow):
    policy = peek.experiment.lineup[peek.keys.watch - 1].policy
    peek.says(
        "every 500 visitors, and ends when it is significant at 5%",
        (policy.common.look, policy.common.risk) == (500, 0.05),
    )
    peek.says("At the third look", peek.at().trial.stop_step == 1500)
    peek.says("exactly equal", peek.at().best.all())
    once, twenty, sequential, _ = shares.means("wrong_stop")
    shares.says("in 5% of runs", round(once, 2) == 0.05)
    shares.says("twenty looks in a quarter", twenty == pytest.approx(0.25, abs=0.01))
    shares.says("stay under 5%", sequential < 0.05)
    race.says(
        "the last rival is gone at step 769", race.at().trial.stop_step == 769 and sum(race.at().decision.out) == 4
    )
    race.says("risk of 20%", race.experiment.lineup[2].policy.common.risk == 0.2)
    results = run(tracking.experiment)
    tracking.says("When that crosses the threshold", tracking.at().trial.stop_step)
    tracking.says("under 1,500 steps", 1300 < results.estimate("stop_step").mean < 1500)
    slow.says("Thompson has the least regret", results.ranking()[0] == 5)
    slow.says("most runs never stop", results.estimate("stopped", 5).mean < 0.5)
    soonest = min(row["stop_step"] for row in results.summary())
    slow.says("stops as soon as any", results.estimate("stop_step", 1).mean < 1.03 * soonest)


def context(blind, copies, thin, mapped, doubting):
    means = blind.experiment.scenario.segments.means
    blind.says("pay 0.1 and 0.2, and in case B 0.9 and 0.8", means.tolist() == [[0.1, 0.2], [0.9, 0.8]])
    blind.says("each arm pays 0.5", blind.experiment.scenario.mean_rewards == [0.5, 0.5])
    blind.says("same estimates for both", not np.diff(blind.survey().estimates).any())
    blind.says("stays at 0.5", round(blind.means("reward")[0], 2) == 0.5)
    grid = copies.survey()
    copies.says("finds its own best arm", (grid.estimates.argmax(axis=0) == grid.truth.argmax(axis=0)).all())
    copies.says("toward 0.55", 0.53 < copies.means("reward")[1] < copies.means("best_with_context")[1] < 0.5501)
    copies.says("gap of 0.05", round(0.55 - copies.means("best_without_context")[1], 4) == 0.05)
    best_arms = thin.experiment.scenario.segments.means.argmax(axis=1)
    thin.says("Eight channels, of which two", (len(best_arms), np.count_nonzero(best_arms)) == (8, 2))
    results = run(thin.experiment)
    behind = results.steps[results.curve("regret", 1) > results.curve("regret", 0)]
    thin.says("about 40,000 visitors", round(behind.max(), -4) == 40_000)
    mapped.says("right in most places", np.mean(np.equal(*mapped.survey())) > 0.8)
    moment = doubting.at()
    sums = moment.decision.estimates + moment.decision.details["doubt"]
    doubting.says("the highest sum wins", sums.argmax() == moment.recent[-1].arm)


@pytest.mark.parametrize("name", LESSONS)
def test_what_a_lesson_says_is_true(name):
    stops = [Stop(stop) for stop in lesson_named(name).stops]
    globals()[name.replace("-", "_")](*stops)
    for stop in stops:
        assert not re.search(r"\d", stop.unchecked), f"A figure is not checked in: {stop.unchecked}"


@pytest.mark.parametrize("name", LESSONS)
@synchronous
async def test_a_lesson_plays_to_its_end_in_a_small_window(name, hurried):
    async with using(make_app(runs=8), (80, 24)) as user:
        await user.press("L")
        await user.enter(name)
        for place, is_asking in course.Course(lesson_named(name)).pages:
            keys = lesson_named(name).stops[place].keys
            shown = " ".join(screen_text(user.app).replace("│", " ").split())
            assert paragraph(keys.ask if is_asking else keys.say) in shown and user.app.current_mode == keys.screen
            assert user.lab.playhead.step == (keys.step if is_asking else keys.until or keys.step)
            if is_asking or keys.hide_truth:
                assert "q*(a)" not in shown and "★" not in shown
            await user.press("enter")
        assert user.lab.course is None and user.sees("Lessons", "Type to search")


@pytest.fixture
def hurried(monkeypatch):
    """Each frame plays an hour's worth of steps."""
    advance = Playhead.advance
    monkeypatch.setattr(Playhead, "advance", lambda playhead, seconds, is_slow=False: advance(playhead, 3600))


@synchronous
async def test_a_lesson_goes_back_survives_an_edit_and_is_left(hurried):
    async with using(make_app(runs=8)) as user:
        await user.press("L", "enter", "pagedown", "pagedown", "backspace")
        assert user.sees("2 of 6", "pays 1.80")
        await user.press("d", "pageup", "escape")
        assert user.lab.experiment.labels[0] == "ε-greedy 0.001" and user.sees("2 of 6")
        await user.press("pageup")
        assert user.lab.experiment.labels[0] == "greedy" and user.sees("1 of 6")
        await user.press("escape")
        assert user.sees("q*(a)") and "1 of 6" not in screen_text(user.app)


def test_the_guides_lesson_is_read():
    Path("mine.toml").write_text(blocks("lessons.md", "toml")[0])
    first, second = read_lesson("mine.toml").stops
    assert second.experiment is first.experiment and second.keys.ask


@pytest.mark.parametrize(
    ("stop", "words"),
    [
        ('say = "x"', ["stop 1", "needs an experiment"]),
        ('experiment = "testbed"', ["say is missing"]),
        ('experiment = "testbd"\nsay = "x"', ["Did you mean 'testbed'"]),
        ('experiment = "testbed"\nsay = "x"\nwatch = 4', ["watch is 4", "at most 3"]),
        ('experiment = "testbed"\nsay = "x"\nstep = 9\nuntil = 5', ["come after step"]),
        ('experiment = "testbed"\nsay = "x"\nwindow = [5]', ["two rising steps"]),
        ('experiment = "testbed"\nsay = "x"\nscren = "live"', ["Did you mean 'screen'"]),
        ("say = ", ["not valid TOML"]),
    ],
)
def test_a_bad_lesson_is_refused_with_the_cause(cli, stop, words):
    Path("mine.toml").write_text(f'title = "Mine"\n[[stop]]\n{stop}\n')
    cli("learn", "mine.toml").assert_refused("mine.toml", *words)


@synchronous
async def test_no_notice_of_kept_edits_covers_a_lesson():
    async with using(make_app(runs=8), (80, 24)) as user:
        await user.press("pageup", "L", "enter")
        assert user.lab.course and "is kept" not in screen_text(user.app)
        assert "is kept" in user.app.parting_notes()[0]
