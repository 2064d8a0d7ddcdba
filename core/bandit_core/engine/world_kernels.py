"""Maps a world's hooks over a block of runs and a slice of steps, as `policy_kernels` does a policy's.

The slice covers the steps after `frame.start`, up to `frame.stop`. Its `means` and `best` have a row for each step if
the arms move at every step, and otherwise just one. Motions see the arms of all segments, one segment after another.
"""

from math import inf

import numpy as np

from bandit_core.hooks.state import Floats, Frame
from bandit_core.maths.random_numbers import STRIDE, Bits
from bandit_core.worlds.state import TrueArm, WorldRun

HUGE = 1e100


def open_stream(run: WorldRun, key: Bits, counter: int) -> None:
    run._stream = Bits(key + Bits(counter) * STRIDE).view(np.float64)


def rows_in_slice(frame: Frame) -> int:
    return frame.stop - frame.start if frame.moving else 1


def draw_arms(frame: Frame) -> bool:
    keys = frame.arm_keys
    means = frame.current
    for number in range(frame.k):
        for lane in range(frame._lanes):
            run = frame.runs[lane]
            open_stream(run, keys[lane], number + 1)
            means[number, lane] = frame.owner.first_mean(TrueArm(number, 0.0), run)
    return True


def prepare_slice(frame: Frame) -> bool:
    """What the whole line-up shares: the best arm's merit, each arm's sum of merits, and the noise."""
    sound = True
    steps_in_a_row = frame.steps_in_a_row
    for row in range(rows_in_slice(frame)):
        best = frame.best[row]
        for lane in range(frame._lanes):
            best[lane] = -inf
        for number in range(frame.k):
            means = frame.means[row, number]
            sums = frame.merit_sums[number]
            for lane in range(frame._lanes):
                merit = frame.sign * frame.owner.expected(TrueArm(number, means[lane]))
                best[lane] = max(best[lane], merit)
                sums[lane] += steps_in_a_row * merit
                if frame.is_users:
                    sound &= abs(merit) < HUGE
        best_sums = frame.best_sums
        for lane in range(frame._lanes):
            best_sums[lane] += steps_in_a_row * best[lane]
    keys = frame.noise_keys
    for t in range(frame.start, frame.stop):
        runs = frame.steps[t].runs
        noise = frame.noises[t - frame.start]
        for lane in range(frame._lanes):
            open_stream(runs[lane], keys[lane], t + 1)
            noise[lane] = frame.owner.noise(runs[lane])
    return sound


def rate(frame: Frame) -> bool:
    """The merits of any means."""
    sound = True
    for row in range(len(frame.unrated)):
        for number in range(frame.k):
            means = frame.unrated[row, number]
            merits = frame.merits[row, number]
            for lane in range(len(means)):
                merits[lane] = frame.sign * frame.owner.expected(TrueArm(number, means[lane]))
                if frame.is_users:
                    sound &= abs(merits[lane]) < HUGE
    return sound


def pay(frame: Frame) -> bool:
    """Give each run's choice at step `frame.t` its reward."""
    sound = True
    means = frame.means[frame.t - frame.start if frame.moving else 0]
    noise = frame.noises[frame.t - frame.start]
    choices = frame.choices
    keys = frame.reward_keys
    for lane in range(frame._lanes):
        run = frame.runs[lane]
        number = np.uint32(np.int32(choices[lane]))  # unsigned, which spares the test for counting from the end
        arm = TrueArm(int(number), means[number, lane])
        run.noise = noise[lane]
        if frame.sees_segment:
            run.segment = frame.segments[frame.t - frame.start, lane]
        if frame.reward_draws:
            open_stream(run, keys[lane], frame.s)
        paid = frame.owner.reward(arm, run)
        run._paid = paid
        run._expected = frame.owner.expected(arm)
        if frame.is_users:
            sound &= (paid >= frame.least_reward) & (paid <= frame.most_reward)
    return sound


def move(frame: Frame) -> bool:
    """Carry `current` on from step to step. Means that were set at the slice's first step stay as they were set."""
    sound = True
    keys = frame.motion_keys
    for t in range(frame.start, frame.stop):
        runs = frame.steps[t].runs
        for place in range(len(frame.current)):
            current = frame.current[place]
            means = frame.means[t - frame.start, place]
            if t > frame.start or not frame.just_set:
                for lane in range(frame._lanes):
                    open_stream(runs[lane], keys[lane], t * len(frame.current) + place)
                    current[lane] = frame.owner.move(TrueArm(place % frame.k, current[lane]), runs[lane])
                    if frame.is_users:
                        sound &= abs(current[lane]) < HUGE
                reflect(current, frame.lowest, frame.highest)
            for lane in range(frame._lanes):
                means[lane] = current[lane]
    return sound


def reflect(means: Floats, lowest: float, highest: float) -> None:
    """Back into the range, however far they have overshot."""
    if lowest > -inf and highest < inf:
        span = highest - lowest
        for lane in range(len(means)):
            share = (means[lane] - lowest) * (1 / span)
            means[lane] = lowest + span * abs(share - 2 * np.rint(share / 2))
    elif lowest > -inf:
        for lane in range(len(means)):
            means[lane] = lowest + abs(means[lane] - lowest)
    elif highest < inf:
        for lane in range(len(means)):
            means[lane] = highest - abs(highest - means[lane])


def overlay(frame: Frame) -> bool:
    """Change each step's means where they stand, so that nothing carries over."""
    sound = True
    keys = frame.overlay_keys
    for t in range(frame.start, frame.stop):
        runs = frame.steps[t].runs
        for place in range(len(frame.current)):
            means = frame.means[t - frame.start, place]
            for lane in range(frame._lanes):
                open_stream(runs[lane], keys[lane], t * len(frame.current) + place)
                mean = frame.owner.mean_at(TrueArm(place % frame.k, means[lane]), runs[lane])
                means[lane] = min(max(mean, frame.lowest), frame.highest)
                if frame.is_users:
                    sound &= abs(mean) < HUGE
    return sound
