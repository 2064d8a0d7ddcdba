"""Maps a policy's hooks over a block of runs. This is compiled with each policy, or run as it is under a debugger.

Loops over runs are innermost and free of branches that matter, so that they vectorise. Each kernel returns whether
all went well.
"""

from math import inf

import numpy as np

from bandit_core.compiler.native import usually
from bandit_core.hooks.state import Frame
from bandit_core.maths.elementary import quick_exp
from bandit_core.maths.random_numbers import Bits, random_bits
from bandit_core.maths.vectors import pair_up
from bandit_core.policies.contract import IndexPolicy, Policy
from bandit_core.policies.state import Arm, Run

STEP_BITS = 40  # enough to count the most steps that a run can have
BEFORE_THE_FIRST_STEP = -1


def open_stream(run: Run, number: int) -> None:
    key = np.float64(run._key).view(Bits)
    run._stream = Bits(random_bits(key, np.int64(number))).view(np.float64)  # type: ignore[arg-type]


def begin_step(frame: Frame) -> None:
    policy = frame.owner
    runs = frame.runs
    if frame.t == 0 or (frame._per_segment and not frame._rescoring):
        for lane in range(frame._live):
            if runs[lane].t == 0:
                open_stream(runs[lane], BEFORE_THE_FIRST_STEP - int(runs[lane]._segment))
                for number in range(frame.k):
                    policy.start(runs[lane].arms[number], runs[lane])
    for lane in range(frame._live):
        # Each step has its own stream, so policies stay paired however many numbers they have drawn.
        open_stream(runs[lane], frame.t + (frame._rescoring << STEP_BITS))
        runs[lane].choice = 0
    for lane in range(frame._live):
        if frame._chooses_by_pairs:
            pair_features(frame, lane)
        policy.prepare(runs[lane])


def pair_features(frame: Frame, lane: int) -> None:
    """For `run.quadratic`."""
    pair_up(frame.runs[lane].x, frame._pairs[lane])


def end_step(frame: Frame) -> bool:
    sound = True
    for lane in range(frame._live):
        run = frame.runs[lane]
        run.choice = frame.owner.choose(run, int(np.int32(run.choice)))  # through 32 bits, which vectorises
        sound &= (run.choice >= 0) & (run.choice < run.k)
    if frame._has_floor and sound:
        for lane in range(frame._live):
            run = frame.runs[lane]
            run._floored = run.random() < run.k * run._floor
            run.choice = run.any_arm() if run._floored else run.choice
    if frame._counts_pulls and sound:
        for lane in range(frame._live):
            run = frame.runs[lane]
            run.arms[int(run.choice)]._pulls += 1
    return sound


def choose_by_index(frame: Frame) -> bool:
    policy = frame.owner
    runs = frame.runs
    sound = True
    begin_step(frame)
    for lane in range(frame._live):
        runs[lane]._top_score = -inf
        runs[lane]._ties = 0
    if frame._scores_by_run:  # in the order in which matrices lie in memory
        for lane in range(frame._live):
            for number in range(frame.k):
                score_arm(policy, runs[lane].arms[number], runs[lane])
    for number in range(frame.k):
        if not frame._scores_by_run:
            for lane in range(frame._live):
                score_arm(policy, runs[lane].arms[number], runs[lane])
        if frame._defers_rejections:
            for lane in range(frame._live):
                run = runs[lane]
                while run._rejected:
                    run._rejected = 0
                    score_arm(policy, run.arms[number], run)
        for lane in range(frame._live):
            sound &= rank_arm(runs[lane].arms[number], runs[lane])
    for lane in range(frame._live):
        if runs[lane]._ties > 1:
            break_tie(runs[lane])
    return sound and end_step(frame)


def score_arm(policy: IndexPolicy, arm: Arm, run: Run) -> None:
    goes_first = run._tries_each_arm and arm.n == 0
    # Draws vectorise only if every run makes them, so they are made for untried arms too.
    index = policy.index(arm, run) if run._defers_rejections or usually(not goes_first) else inf
    arm.score = inf if goes_first else index


def rank_arm(arm: Arm, run: Run) -> bool:
    """Keep the top score so far, the first arm to reach it, and how many have."""
    # Loading all of them first, and storing always, leaves no branch. Adding 0 keeps the compiler from making a masked
    # store of a value that may be the old one, which is slow without AVX-512.
    score = arm.score
    top = run._top_score
    ties = run._ties
    choice = run.choice
    run.choice = (float(arm.number) if score > top else choice) + 0.0
    run._ties = 1.0 if score > top else ties + (1.0 if score == top else 0.0)
    run._top_score = (score if score > top else top) + 0.0
    return bool(score == score)


def break_tie(run: Run) -> None:
    number = int(run.choice)
    to_pass = int(run.random() * run._ties)
    while to_pass:
        number += 1
        to_pass -= run.arms[number].score == run._top_score
    run.choice = number


def choose_by_chance(frame: Frame) -> bool:
    begin_step(frame)
    if frame._has_preferences:
        softmax(frame)
    if not (weigh_arms(frame) and draw_arm(frame) and end_step(frame)):
        return False
    for lane in range(frame._live):
        run = frame.runs[lane]
        run._choice_chance = run.arms[int(run.choice)].score / run._chance_sum
        if frame._has_floor:
            run._choice_chance = (1 - run.k * run._floor) * run._choice_chance + run._floor
    return True


def softmax(frame: Frame) -> None:
    """Leave each arm's share in its score."""
    runs = frame.runs
    for lane in range(frame._live):
        runs[lane]._top_preference = -inf
        runs[lane]._weight_sum = 0
    for number in range(frame.k):
        for lane in range(frame._live):
            run = runs[lane]
            preference = frame.owner.preference(run.arms[number], run)
            top = run._top_preference
            run.arms[number].score = preference
            run._top_preference = preference if preference > top else top
    for number in range(frame.k):
        for lane in range(frame._live):
            run = runs[lane]
            weight = quick_exp(run.arms[number].score - run._top_preference)  # at most 1, so it cannot overflow
            run.arms[number].score = weight
            run._weight_sum += weight
    for number in range(frame.k):
        for lane in range(frame._live):
            runs[lane].arms[number].score /= runs[lane]._weight_sum


def weigh_arms(frame: Frame) -> bool:
    runs = frame.runs
    sound = True
    for lane in range(frame._live):
        runs[lane]._chance_sum = 0
    for number in range(frame.k):
        for lane in range(frame._live):
            run = runs[lane]
            chance = frame.owner.chance(run.arms[number], run)
            run.arms[number].score = chance
            run._chance_sum += chance
            sound &= chance >= 0
    return sound


def draw_arm(frame: Frame) -> bool:
    """Pass the arms' chances one by one, up to a random mark."""
    runs = frame.runs
    sound = True
    for lane in range(frame._live):
        run = runs[lane]
        run._mark = run.random() * run._chance_sum
        run._passed = 0
        sound &= (run._chance_sum > 0) & (run._chance_sum < inf)
    for number in range(frame.k - 1):
        for lane in range(frame._live):
            run = runs[lane]
            run._passed += run.arms[number].score
            run.choice += run._passed < run._mark
    return sound


def learn(frame: Frame) -> bool:
    policy = frame.owner
    runs = frame.runs
    for lane in range(frame._live):
        run = runs[lane]
        arm = run.arms[int(run.pulled)]
        reward = run.reward
        old_mean = arm.mean
        if frame._learns_by_pairs:
            pair_features(frame, lane)
        arm.n += 1
        arm.total += reward
        arm.mean = arm.total / arm.n  # from the sum, so that equal records tie exactly
        if frame._keeps_variance:
            arm.variance = max(arm.variance + ((reward - old_mean) * (reward - arm.mean) - arm.variance) / arm.n, 0.0)
        policy.learn(arm, run, reward)
    for number in range(frame.k):
        for lane in range(frame._live):
            run = runs[lane]
            policy.learn_all(run.arms[number], run, run.reward, run.pulled == number)
    return True


def answer(frame: Frame) -> bool:
    """Leave in each arm's score how good an answer it is."""
    sound = True
    for number in range(frame.k):
        for lane in range(frame._lanes):
            run = frame.runs[lane]
            score = frame.owner.answer_score(run.arms[number], run)
            run.arms[number].score = score
            sound &= score == score
    return sound


def judge(frame: Frame) -> bool:
    """By the policy's own rule. `_verdict` is left as the answer of a run that stops, and otherwise below 0."""
    for lane in range(frame._live):
        run = frame.runs[lane]
        run._verdict = best_answer(frame.owner, run) if frame.owner.should_stop(run) else -1
    return True


def best_answer(policy: Policy, run: Run) -> int:
    best = 0
    top = -inf
    ties = 0
    for arm in run.arms:
        score = policy.answer_score(arm, run)
        if score >= top:
            ties = ties + 1 if score == top else 1
            top = score
            if run.random() * ties < 1:
                best = arm.number
    return best
