"""Putting a visitor before a policy. The functions are compiled into the step loop.

Under `per_segment`, each lane holds the copy of the policy for its visitor's segment, and the other copies wait on a
shelf. So the policy's kernels know nothing of segments, and stay vectorised.
"""

from typing import Any, NamedTuple

from bandit_core.compiler.native import call_kernel
from bandit_core.hooks.state import Floats


class Copies(NamedTuple):
    """Arrays without a comment are by lane."""

    shelf: Floats  # by lane, segment and row. Empty for a policy that has no copies.
    cells: Floats  # by row and lane: the part of the policy's state that each copy has for itself
    segment: Floats  # whose copy is in the lane
    t: Floats
    s: Floats
    learnt: Floats


class Visitors(NamedTuple):
    show: int  # the address of the kernel that shows them, or 0 for a policy that does not look
    clock: Any  # the start of its header
    shown: Floats  # by lane: the segment last shown
    copies: Copies
    segments: Floats  # by step of the slice and run
    tally: Floats  # the first run's pulls, by segment and arm. Empty unless it is being watched.


def meet(visitors: Visitors, t: int) -> None:
    """Show the visitors who came after `t` pulls."""
    if not visitors.show:
        return
    visitors.clock[0].t = t
    call_kernel(visitors.show, visitors.clock)
    copies = visitors.copies
    for lane in range(len(copies.shelf)):
        if copies.segment[lane] != visitors.shown[lane]:
            leaving = copies.shelf[lane, int(copies.segment[lane])]
            coming = copies.shelf[lane, int(visitors.shown[lane])]
            for row in range(len(leaving)):
                leaving[row] = copies.cells[row, lane]
                copies.cells[row, lane] = coming[row]
            copies.segment[lane] = visitors.shown[lane]


def count_step(copies: Copies) -> None:
    for lane in range(len(copies.shelf)):
        copies.t[lane] = copies.s[lane]
        copies.s[lane] += 1


def count_reward(copies: Copies) -> None:
    for lane in range(len(copies.shelf)):
        copies.learnt[lane] += 1


def tally_pull(visitors: Visitors, row: int, arm: float) -> None:
    if len(visitors.tally):
        visitors.tally[int(visitors.segments[row, 0]), int(arm)] += 1
