"""How to simulate a table when the user has not said: for how long, how often, and against which A/B tests."""

from functools import lru_cache

import numpy as np

from bandit_core.data.inference.truth import cautious_sds, plausible_means
from bandit_core.data.observations import Observations

# Work is steps × runs × (arms + OVERHEAD). Two cores do about 150 million in a second.
OVERHEAD = 4
USUAL_WORK = 4 * 10**8
MOST_WORK = 12 * 10**8
FEWEST_RUNS = 100  # that give a usable 95% range
MOST_RUNS = 1000
MOST_TRIED_CELLS = 20_000
COPY_WORK = 2  # what a policy with a copy for each segment multiplies the work by
# With a labelled table, work is steps × runs × the cells of the matrices. Two cores do about 3,000 million in a second.
LABELLED_WORK = 10**10
FEWEST_LABELLED_RUNS = 8
MOST_LABELLED_RUNS = 200
MOST_LABELLED_STEPS = 5000


def default_steps(observed: Observations) -> int:
    """The table's own size, unless that would take more than some seconds."""
    most = MOST_WORK // (FEWEST_RUNS * _work_of_a_step(observed))
    return observed.size if observed.size <= most else _round(most, digits=1)


def default_runs(observed: Observations, steps: int) -> int:
    runs = USUAL_WORK // (steps * _work_of_a_step(observed))
    return min(max(runs // 50 * 50, FEWEST_RUNS), MOST_RUNS)


def _work_of_a_step(observed: Observations) -> int:
    if observed.labelled:
        features = observed.labelled.features + 1
        return (len(observed.arms) // 8 + 2) * features**2 + 50 * len(observed.arms) + 500
    return (len(observed.arms) + OVERHEAD) * (COPY_WORK if observed.segments else 1)


def labelled_steps(observed: Observations) -> int:
    """No more than the table has rows, since a policy could learn repeated ones by heart."""
    most = max(LABELLED_WORK // (FEWEST_LABELLED_RUNS * _work_of_a_step(observed)), 100)
    return min(observed.size, MOST_LABELLED_STEPS, _round(most, digits=1))


def labelled_runs(observed: Observations, steps: int) -> int:
    runs = _round(LABELLED_WORK // (steps * _work_of_a_step(observed)), digits=1)
    return min(max(runs, FEWEST_LABELLED_RUNS), MOST_LABELLED_RUNS)


@lru_cache(maxsize=16)
def fair_test_sizes(observed: Observations, steps: int, sign: float) -> tuple[int, ...]:
    """Pulls of each arm: the size that should lose least on this table, a third of it, and three times it."""
    arms = len(observed.arms)
    means = plausible_means(observed)[:, : max(20, MOST_TRIED_CELLS // arms)]
    truths = sign * means
    gaps = truths.max(axis=0) - truths
    sds = np.sqrt(means * (1 - means)) if observed.binary else cautious_sds(observed)[:, None]
    noise = sds * np.random.default_rng(0).standard_normal(truths.shape)

    def regret(size: int) -> float:
        shipped = (truths + noise / np.sqrt(size)).argmax(axis=0)
        after_the_test = gaps[shipped, np.arange(len(shipped))].mean()
        return float(size * gaps.sum(axis=0).mean() + (steps - arms * size) * after_the_test)

    largest = max(1, steps // (2 * arms))  # a test of over half the traffic is close to the even split
    best = min(np.geomspace(1, largest, 60).astype(int).tolist(), key=regret)
    return tuple(sorted({_round(min(max(size, 1), largest), digits=2) for size in (best // 3, best, best * 3)}))


def _round(number: int, digits: int) -> int:
    """Down to so many significant digits."""
    unit: int = 10 ** max(len(str(number)) - digits, 0)
    return number // unit * unit
