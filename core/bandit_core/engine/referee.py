"""The built-in tests for stopping. They watch any policy's rewards from outside, so each is compiled only once."""

from math import inf

from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.state import Frame
from bandit_core.policies.statistics.evidence import evidence_between, threshold

GOES_ON = -1.0


class Referee(Hooked):
    name = "referee"
    NEEDED_HOOKS = ()


def judge(frame: Frame) -> bool:
    """Leave in each live run the leader's least evidence, and as `_verdict` the leader if that passes the bar."""
    runs = frame.runs
    _find_leaders(frame)
    for number in range(frame.k):
        counts = frame.counts[number]
        means = frame.means[number]
        for lane in range(frame._live):
            run = runs[lane]
            z = evidence_between(run, run.leader_n, run.leader_mean, counts[lane], means[lane])
            least = run.evidence
            run.evidence = least if number == run.leader else min(least, z)
    bar = frame.fixed_bar if frame.fixed_bar else threshold(runs[0])
    for lane in range(frame._live):
        run = runs[lane]
        run.bar = bar
        run._verdict = run.leader if run.evidence > bar else GOES_ON
    return True


def _find_leaders(frame: Frame) -> None:
    """Of arms that tie, any will do, since it has no evidence against the others."""
    runs = frame.runs
    for lane in range(frame._live):
        runs[lane].leader_mean = -inf
        runs[lane].evidence = inf
    for number in range(frame.k):
        counts = frame.counts[number]
        means = frame.means[number]
        for lane in range(frame._live):
            run = runs[lane]
            leader, n, mean = run.leader, run.leader_n, run.leader_mean  # loaded first, which leaves no branch
            leads = means[lane] > mean
            run.leader = float(number) if leads else leader
            run.leader_n = counts[lane] if leads else n
            run.leader_mean = means[lane] if leads else mean
