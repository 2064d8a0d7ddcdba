"""What a policy sees: one run and its arms.

These classes read and write one array of floats. Compiled policies work on the same array, through
`engine.views`, so a run can be inspected or debugged at any step. After a header of values that all runs share,
the array holds rows with one cell for each run of a block: the run's fields, each arm field for all arms, and then
the memory. Fields are not interleaved, so the compiler can see that they never overlap.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.maths.random_numbers import STRIDE, Bits, normal, random_bits, uniform

Floats = NDArray[np.float64]

WHOLE_HEADER = ("t", "s", "learnt", "k", "horizon", "lanes", "slots", "rescoring")
HEADER = (*WHOLE_HEADER, "width", "trials", "reward_origin")
# `pulled`, `reward` and `chance` are the feedback being learnt, and the loop copies them as one.
RUN_FIELDS = ("choice", "pulled", "reward", "chance", "key", "stream", "rejected", "top", "tally")
ARM_FIELDS = ("n", "total", "mean", "score", "variance")


class Layout(NamedTuple):
    """Which value is where in a policy's array."""

    family: int
    parameters: tuple[str, ...]
    run_fields: tuple[str, ...]
    arm_fields: tuple[str, ...]
    switches: tuple[tuple[str, bool], ...]  # the parts of the kernels that this policy needs

    @property
    def header_size(self) -> int:
        return -(-(len(HEADER) + len(self.parameters)) // 8) * 8  # whole cache lines

    def arm_row(self, name: str) -> int:
        return self.arm_fields.index("mean" if name == "estimate" and name not in self.arm_fields else name)


class _Fields:
    """Named cells of a column."""

    def __init__(self, cells: Floats, row_of: Any, **fixed: Any) -> None:
        vars(self).update(fixed, _cells=cells, _row_of=row_of)

    def _row(self, name: str) -> int:
        try:
            return int(vars(self)["_row_of"](name))
        except ValueError:
            kind = type(self).__name__.lower()
            raise AttributeError(f"{kind} has no '{name}'. To keep your own, declare it in {kind}_state") from None

    def __getattr__(self, name: str) -> float:
        return vars(self)["_cells"][self._row(name)]  # type: ignore[no-any-return]

    def __setattr__(self, name: str, value: float) -> None:
        vars(self)["_cells"][self._row(name)] = value


class Arm(_Fields):
    """One arm in one run. Besides these, it has the fields that the policy names in `arm_state`."""

    if TYPE_CHECKING:
        number: int  # from 0
        n: float  # rewards seen
        total: float  # their sum
        mean: float  # their mean, 0 before the first
        variance: float  # their variance, divided by n
        estimate: float  # the mean, unless the policy keeps its own
        score: float  # the latest index or chance


class Run(_Fields):
    """One run. Besides these, it has the fields that the policy names in `run_state`."""

    if TYPE_CHECKING:
        t: int  # pulls made so far
        s: int  # t + 1: the step being played
        learnt: int  # rewards learnt so far, with the one being learnt
        k: int  # the number of arms
        horizon: int  # the number of steps
        family: int  # the reward model, from `bandit_core.worlds.reward_model`
        width: float  # b: the range of bounded rewards, or else twice the largest sd
        trials: float  # binomial trials in a pull, or else 1
        reward_origin: float  # what plays the part of 0 for rewards that have no natural one
        rescoring: int  # while scores are refreshed within a batch: how many of its rewards are learnt
        defers_rejections: bool  # see `maths.posterior`
        chance: float  # while learning: the chance that the pull had when it was made
        stream: float
        arms: Sequence[Arm]
        memory: Floats  # as many cells as the policy's `memory_size` asks for

    def bits(self) -> Bits:
        # The stream is 64 bits, kept in a float's cell and never used as a float.
        stream = np.float64(self.stream).view(Bits) + STRIDE
        self.stream = Bits(stream).view(np.float64)
        return random_bits(stream, 0)

    def random(self) -> float:
        """A uniform draw between 0 and 1."""
        return uniform(self.bits())

    def normal(self) -> float:
        """A standard normal draw."""
        return normal(self.bits())

    def any_arm(self) -> int:
        """The number of an arm drawn at random."""
        return int(self.random() * self.k)

    def best_estimate(self) -> float:
        best = -np.inf
        for number in range(self.k):
            best = max(best, self.arms[number].estimate)
        return best


class _Arms(Sequence[Arm]):
    def __init__(self, cells: Floats, layout: Layout) -> None:
        self._cells, self._layout = cells.reshape(len(layout.arm_fields), -1).T, layout

    def __len__(self) -> int:
        return len(self._cells)

    def __getitem__(self, number: int) -> Arm:  # type: ignore[override]
        if not 0 <= number < len(self):
            raise IndexError(f"arm {number} is out of range: arms are numbered from 0 to {len(self) - 1}")
        return Arm(self._cells[number], self._layout.arm_row, number=number)


class Frame:
    """A policy, with its state in every run of a block."""

    forced_round: bool  # untried arms come first
    defers_rejections: bool  # its index makes draws that may have to be repeated
    keeps_variance: bool
    has_preferences: bool

    def __init__(self, policy: Any, layout: Layout, array: Floats) -> None:
        vars(self).update(layout.switches)
        self.policy, self.layout, self.array = policy, layout, array
        self.header: dict[str, Any] = {name: array[place] for place, name in enumerate(HEADER)}
        self.header |= {name: int(self.header[name]) for name in WHOLE_HEADER}
        self.lanes: int = self.header["lanes"]
        self.cells = array[layout.header_size :].reshape(-1, self.lanes)
        self._arm_rows = slice(len(layout.run_fields), len(self.cells) - self.header["slots"])

    @cached_property
    def runs(self) -> Sequence[Run]:
        return [self._run(self.cells[:, lane]) for lane in range(self.lanes)]

    def _run(self, cells: Floats) -> Run:
        arms, memory = _Arms(cells[self._arm_rows], self.layout), cells[self._arm_rows.stop :]
        row_of = self.layout.run_fields.index
        fixed = {"family": self.layout.family, "defers_rejections": self.defers_rejections, **self.header}
        return Run(cells, row_of, arms=arms, memory=memory, **fixed)

    def arm_field(self, name: str) -> Floats:
        """A view of one field, by arm and run."""
        first = self._arm_rows.start + self.layout.arm_row(name) * self.header["k"]
        return self.cells[first : first + self.header["k"]]
