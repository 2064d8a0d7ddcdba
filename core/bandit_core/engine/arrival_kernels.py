"""Who comes at each step, for each kind of context. A visitor is a pure function of the run's key and the step.

An `offer` kernel gives each arm's mean for the visitors of a slice. A `show` kernel puts the visitors of step `frame.t`
before a policy, as it chooses and again when a late reward arrives. So no visitor has to be remembered.
"""

from math import sqrt

from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.state import Floats, Frame
from bandit_core.maths.elementary import quick_exp
from bandit_core.maths.random_numbers import Bits, normal, random_bits, uniform


class Door(Hooked):
    """The owner of these kernels."""

    name = "door"
    NEEDED_HOOKS = ()


def luck_at(key: Bits, t: int) -> float:
    return uniform(random_bits(key, t + 1))


def clear_features(frame: Frame, lane: int) -> None:
    for place in range(frame.features):
        frame.x[lane, place] = 0


def segment_at(frame: Frame, lane: int, t: int) -> int:
    """`guide` holds the first segment that each equal stretch of luck can fall in, which spares a search."""
    luck = luck_at(frame.keys[lane], t)
    segment: int = frame.guide[int(luck * len(frame.guide))]
    while luck > frame.ends[segment]:
        segment += 1
    return segment


def offer_segments(frame: Frame) -> bool:
    for t in range(frame.start, frame.stop):
        row = t - frame.start
        means = frame.means[row if len(frame.means) > 1 else 0]
        for lane in range(frame._lanes):
            segment = segment_at(frame, lane, t)
            frame.numbers[row, lane] = segment
            for arm in range(frame.k):
                frame.offered[row, arm, lane] = means[segment * frame.k + arm, lane]
    return True


def show_segment(frame: Frame) -> bool:
    for lane in range(frame._lanes):
        segment = segment_at(frame, lane, frame.t)
        frame.shown[lane] = segment
        if frame.x.shape[1]:
            clear_features(frame, lane)
            frame.x[lane, segment] = 1
    return True


def draw_features(frame: Frame, t: int, features: Floats) -> None:
    keys = frame.keys
    sd = 1 / sqrt(frame.features)
    for place in range(frame.features):
        for lane in range(frame._lanes):
            features[place, lane] = sd * normal(random_bits(keys[lane], t * frame.features + place + 1))


def offer_features(frame: Frame) -> bool:
    for t in range(frame.start, frame.stop):
        features = frame.drawn[t - frame.start]
        draw_features(frame, t, features)
        for arm in range(frame.k):
            means = frame.offered[t - frame.start, arm]
            weights = frame.weights[arm]
            for lane in range(frame._lanes):
                means[lane] = frame.center
            for place in range(frame.features):
                for lane in range(frame._lanes):
                    means[lane] += weights[place, lane] * features[place, lane]
            if frame.is_logistic:
                for lane in range(frame._lanes):
                    means[lane] = 1 / (1 + quick_exp(-means[lane]))
    return True


def show_features(frame: Frame) -> bool:
    """Those of the slice are at hand. Others are drawn again, into a spare last row."""
    is_in_slice = frame.start <= frame.t < frame.stop
    features = frame.drawn[frame.t - frame.start if is_in_slice else len(frame.drawn) - 1]
    if not is_in_slice:
        draw_features(frame, frame.t, features)
    x = frame.x
    for lane in range(frame._lanes):
        for place in range(frame.features):
            x[lane, place] = features[place, lane]
    return True


def row_at(frame: Frame, lane: int, t: int) -> int:
    return int(luck_at(frame.keys[lane], t) * len(frame.labels))


def offer_rows(frame: Frame) -> bool:
    for t in range(frame.start, frame.stop):
        for lane in range(frame._lanes):
            label = frame.labels[row_at(frame, lane, t)]
            for arm in range(frame.k):
                frame.offered[t - frame.start, arm, lane] = arm == label
    return True


def show_row(frame: Frame) -> bool:
    for lane in range(frame._lanes):
        row = row_at(frame, lane, frame.t)
        frame.shown[lane] = row
        clear_features(frame, lane)
        for column in range(len(frame.first_places)):
            place = frame.first_places[column]
            cell = frame.cells[row, column]
            if frame.is_text[column]:
                frame.x[lane, place + int(cell)] = 1
            else:
                frame.x[lane, place] = cell
    return True
