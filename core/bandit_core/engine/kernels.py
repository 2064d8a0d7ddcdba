"""Maps a policy's hooks over a block of runs. This is compiled with each policy, or run as it is under a debugger.

Loops over runs are innermost and free of branches that matter, so that they vectorise. Each kernel returns whether
all went well.
"""

from math import inf

import numpy as np

from bandit_core.maths.elementary import quick_exp
from bandit_core.maths.random_numbers import Bits, random_bits
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.state import Arm, Frame, Run

STEP_BITS = 40  # enough to count the most steps that a run can have


def open_stream(run: Run, number: int) -> None:
    run.stream = Bits(random_bits(np.float64(run.key).view(Bits), np.int64(number))).view(np.float64)  # type: ignore[arg-type]


def begin_step(frame: Frame) -> None:
    policy, runs = frame.policy, frame.runs
    for lane in range(frame.lanes):
        run = runs[lane]
        if run.t == 0:
            open_stream(run, -1)
            for number in range(run.k):
                policy.start(run.arms[number], run)
    for lane in range(frame.lanes):
        run = runs[lane]
        # Each step has its own stream, so policies stay paired however many numbers they have drawn.
        open_stream(run, run.t + (run.rescoring << STEP_BITS))
        run.top, run.tally, run.choice = -inf, 0, 0
    for lane in range(frame.lanes):
        policy.prepare(runs[lane])


def end_step(frame: Frame) -> bool:
    sound = True
    for lane in range(frame.lanes):
        run = frame.runs[lane]
        run.choice = frame.policy.choose(run, int(run.choice))
        sound &= (run.choice >= 0) & (run.choice < run.k)
    return sound


def choose_by_index(frame: Frame) -> bool:
    policy, runs, sound = frame.policy, frame.runs, True
    begin_step(frame)
    for number in range(runs[0].k):
        for lane in range(frame.lanes):
            run = runs[lane]
            score_arm(policy, run.arms[number], run, frame.forced_round, frame.defers_rejections)
        if frame.defers_rejections:
            for lane in range(frame.lanes):
                run = runs[lane]
                while run.rejected:
                    run.rejected = 0
                    score_arm(policy, run.arms[number], run, frame.forced_round, True)
        for lane in range(frame.lanes):
            sound &= rank_arm(runs[lane].arms[number], runs[lane])
    for lane in range(frame.lanes):
        if runs[lane].tally > 1:
            break_tie(runs[lane])
    return sound and end_step(frame)


def score_arm(policy: IndexPolicy, arm: Arm, run: Run, forced_round: bool, draws: bool) -> None:
    untried = forced_round and arm.n == 0
    # Draws vectorise only if every run makes them, so they are made for untried arms too.
    index = policy.index(arm, run) if draws or not untried else inf
    arm.score = inf if untried else index


def rank_arm(arm: Arm, run: Run) -> bool:
    """Keep the top score so far, the first arm to reach it, and a tally of those that tie."""
    score, top, tally, choice = arm.score, run.top, run.tally, run.choice
    run.choice = float(arm.number) if score > top else choice
    run.tally = 1.0 if score > top else tally + (score == top)
    run.top = score if score > top else top
    return score == score


def break_tie(run: Run) -> None:
    number, passed = int(run.choice), int(run.random() * run.tally)
    while passed:
        number += 1
        passed -= run.arms[number].score == run.top
    run.choice = number


def softmax(frame: Frame) -> None:
    runs = frame.runs
    for number in range(runs[0].k):
        for lane in range(frame.lanes):
            run = runs[lane]
            preference, top = frame.policy.preference(run.arms[number], run), run.top
            run.arms[number].score = preference
            run.top = preference if preference > top else top
    for number in range(runs[0].k):
        for lane in range(frame.lanes):
            run = runs[lane]
            weight = quick_exp(run.arms[number].score - run.top)  # at most 1, so it cannot overflow
            run.arms[number].score = weight
            run.tally += weight
    for number in range(runs[0].k):
        for lane in range(frame.lanes):
            runs[lane].arms[number].score /= runs[lane].tally


def choose_by_chance(frame: Frame) -> bool:
    runs, sound = frame.runs, True
    begin_step(frame)
    if frame.has_preferences:
        softmax(frame)
    for lane in range(frame.lanes):
        runs[lane].tally = 0
    for number in range(runs[0].k):
        for lane in range(frame.lanes):
            run = runs[lane]
            chance = frame.policy.chance(run.arms[number], run)
            run.arms[number].score = chance
            run.tally += chance
            sound &= chance >= 0
    for lane in range(frame.lanes):
        run = runs[lane]
        run.top, run.chance = run.random() * run.tally, 0  # the mark to reach, and the running sum
        sound &= (run.tally > 0) & (run.tally < inf)
    for number in range(runs[0].k - 1):
        for lane in range(frame.lanes):
            run = runs[lane]
            run.chance += run.arms[number].score
            run.choice += run.chance < run.top
    if not (sound and end_step(frame)):
        return False
    for lane in range(frame.lanes):
        run = runs[lane]
        run.chance = run.arms[int(run.choice)].score / run.tally
    return True


def learn(frame: Frame) -> bool:
    policy, runs = frame.policy, frame.runs
    for lane in range(frame.lanes):
        run = runs[lane]
        arm, reward = run.arms[int(run.pulled)], run.reward
        old_mean = arm.mean
        arm.n += 1
        arm.total += reward
        arm.mean = arm.total / arm.n  # from the sum, so that equal records tie exactly
        if frame.keeps_variance:
            arm.variance = max(arm.variance + ((reward - old_mean) * (reward - arm.mean) - arm.variance) / arm.n, 0.0)
        policy.learn(arm, run, reward)
    for number in range(runs[0].k):
        for lane in range(frame.lanes):
            run = runs[lane]
            policy.learn_all(run.arms[number], run, run.reward, run.pulled == number)
    return True


def answer(frame: Frame) -> bool:
    """Leave in each arm's score how good an answer it is."""
    runs, sound = frame.runs, True
    for number in range(runs[0].k):
        for lane in range(frame.lanes):
            run = runs[lane]
            score = frame.policy.answer_score(run.arms[number], run)
            run.arms[number].score = score
            sound &= score == score
    return sound
