"""Keeping each policy's colour as the line-up changes."""

from collections.abc import Callable
from itertools import count

from bandit_core.experiment.lineup import Contender
from bandit_core.experiment.model import Experiment

# What makes a policy the same as an earlier one, from the surest sign to the weakest.
LIKENESSES: tuple[Callable[[Contender], object], ...] = (
    lambda contender: (contender.label, contender.policy),
    lambda contender: contender.policy,
    lambda contender: (contender.entry, contender.policy.name),
    lambda contender: contender.entry,
)


def recoloured(experiment: Experiment, before: Experiment) -> Experiment:
    """With the colours that its policies had in `before`. A new policy takes the first free one."""
    free = dict(zip(before.colours, before.lineup, strict=True))
    colours: list[int | None] = [None] * len(experiment.lineup)
    for likeness in LIKENESSES:
        for place, contender in enumerate(experiment.lineup):
            if colours[place] is None:
                sign = likeness(contender)
                colours[place] = next((colour for colour, old in free.items() if likeness(old) == sign), None)
                free.pop(colours[place], None)  # type: ignore[arg-type]
    taken = set(colours)
    unused = (colour for colour in count() if colour not in taken)
    return experiment.in_colours([next(unused) if colour is None else colour for colour in colours])
