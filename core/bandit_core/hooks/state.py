"""The state of a policy or a world in a block of runs, and plain Python's view of it.

Compiled hooks work on the same memory, through `compiler.views`, so a run can be inspected or debugged at any step.
"""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from math import prod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from bandit_core.hooks.layout import ALIASES, CLOCK, Array, Layout, Parameter, slots_of

Floats = NDArray[np.float64]
Shapes = Mapping[Array, tuple[int, ...]]


def aligned_zeros(*shape: int) -> Floats:
    """They start on a cache line, where vector loads are quickest."""
    size = prod(shape)
    spare = np.zeros(size + 7)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size].reshape(shape)


def row_count(layout: Layout, arms: int, shapes: Shapes) -> int:
    of_run = len(layout.run_fields) + sum(prod(shapes[array]) for array in layout.run_arrays)
    of_arm = len(layout.arm_fields) + sum(prod(shapes[array]) for array in layout.arm_arrays)
    return of_run + arms * of_arm


class State:
    """`values` fills the header by name, and `lists` holds the owner's list parameters as arrays."""

    def __init__(
        self,
        layout: Layout,
        owner: Any,
        arms: int,
        lanes: int,
        values: Mapping[str, float],
        lists: Mapping[str, NDArray[Any]],
        shapes: Shapes,
    ) -> None:
        self.layout = layout
        self.arms = arms
        self.lanes = lanes
        self._slots, size = slots_of(layout)
        self.header = np.zeros(size, np.int64)
        self.cells = aligned_zeros(row_count(layout, arms, shapes), lanes)
        self.buffers: dict[str, NDArray[Any]] = {}
        self._lists = lists
        self._owner = owner
        self.set(s=1, k=arms, _lanes=lanes, _live=lanes, _cells=self.cells.ctypes.data, **values)
        for parameter in layout.parameters:
            self._store(parameter)
        self._array_rows = self._place_arrays(shapes)

    def _store(self, parameter: Parameter) -> None:
        name = parameter.name
        if not parameter.listed:
            value = getattr(self._owner, name)
            self.header.view(float)[self._slots["parameter", name]] = np.nan if value is None else value
        elif name in self._lists:  # an absent list keeps the address 0
            self._describe("parameter", name, self._lists[name].ctypes.data, len(self._lists[name]))

    def _place_arrays(self, shapes: Shapes) -> dict[tuple[str, str], tuple[int, tuple[int, ...]]]:
        """The first row and the shape of each vector and matrix."""
        places = {}
        row = len(self.layout.run_fields) + self.arms * len(self.layout.arm_fields)
        for group, arrays, copies in (("run", self.layout.run_arrays, 1), ("arm", self.layout.arm_arrays, self.arms)):
            for array in arrays:
                places[group, array.name] = row, shapes[array]
                self._describe(group, array.name, row, *shapes[array])
                row += copies * prod(shapes[array])
        return places

    def _describe(self, group: str, name: str, *numbers: int) -> None:
        first = self._slots[group, name]
        self.header[first : first + len(numbers)] = numbers

    def set(self, **values: float) -> None:
        for name, value in values.items():
            slots = self.header.view(float) if name in self.layout.reals else self.header
            slots[self._slots["header", name]] = value

    def attach(self, **buffers: NDArray[Any]) -> None:
        for name, array in buffers.items():
            self.buffers[name] = array
            self._describe("buffer", name, array.ctypes.data, *array.shape)

    @property
    def clock(self) -> NDArray[Any]:
        return self.header[: CLOCK.itemsize // self.header.itemsize].view(CLOCK)

    def values(self) -> dict[str, Any]:
        wholes = {name: int(self.header[self._slots["header", name]]) for name in self.layout.all_wholes()}
        return wholes | {name: self.header.view(float)[self._slots["header", name]] for name in self.layout.reals}

    @cached_property
    def owner(self) -> Any:
        """As hooks see it: with arrays for lists."""
        return self._owner.model_copy(update=self._lists) if self._lists else self._owner

    def run_field(self, name: str) -> Floats:
        """By run."""
        return self.cells[self.layout.run_fields.index(name)]  # type: ignore[no-any-return]

    def arm_field(self, name: str) -> Floats:
        """By arm and run."""
        first = len(self.layout.run_fields) + self.layout.arm_row(name) * self.arms
        return self.cells[first : first + self.arms]

    def array(self, group: str, name: str, lane: int, arm: int = 0) -> Floats:
        first, shape = self._array_rows[group, name]
        copies = self.arms if group == "arm" else 1
        return self.cells[first + arm : first + copies * prod(shape) : copies, lane].reshape(shape)

    def snapshot(self) -> "State":
        """A copy to look at. Compiled code cannot use it."""
        other = copy.copy(self)
        other.header = self.header.copy()
        other.cells = self.cells.copy()
        return other


class Fields:
    """The base of arms and runs. Their fields are properties, which `_with_fields` adds for each layout."""

    NOUN: ClassVar[str]

    def __init__(self, state: State, lane: int, **fixed: Any) -> None:
        vars(self).update(fixed, _state=state, _lane=lane)

    def __getattr__(self, name: str) -> float:
        raise AttributeError(f"{self.NOUN} has no '{name}'. To keep your own, declare it in {self.NOUN}_state")

    def __setattr__(self, name: str, value: Any) -> None:
        if not isinstance(getattr(type(self), name, None), property):
            raise AttributeError(f"{self.NOUN}.{name} cannot be set. To keep your own, declare it in {self.NOUN}_state")
        object.__setattr__(self, name, value)


@lru_cache(maxsize=512)
def _with_fields(base: Any, layout: Layout) -> type[Fields]:
    """A field outranks a method of the same name, as it does in compiled code."""
    if base.NOUN == "arm":
        fields = {name: _cell(_of_arm(name)) for name in (*layout.arm_fields, *ALIASES)}
        fields |= {array.name: _array("arm", array.name) for array in layout.arm_arrays}
    else:
        fields = {name: _cell(_of_run(name)) for name in layout.run_fields}
        fields |= {array.name: _array("run", array.name) for array in layout.run_arrays}
    return type(base.__name__, (base,), fields)


def _of_run(name: str) -> Callable[[Any], Floats]:
    return lambda run: run._state.run_field(name)


def _of_arm(name: str) -> Callable[[Any], Floats]:
    return lambda arm: arm._state.arm_field(name)[arm.number]


def _cell(row_of: Callable[[Any], Floats]) -> property:
    def get(self: Any) -> Any:
        return row_of(self)[self._lane]

    def put(self: Any, value: float) -> None:
        row_of(self)[self._lane] = value

    return property(get, put)


def _array(group: str, name: str) -> property:
    def get(self: Any) -> Any:
        return self._state.array(group, name, self._lane, vars(self).get("number", 0))

    def put(self: Any, values: Any) -> None:
        get(self)[...] = values

    return property(get, put)


class _Items(Sequence[Any]):
    def __init__(self, noun: str, count: int, make: Callable[[int], Any]) -> None:
        self._noun = noun
        self._count = count
        self._make = cache(make)  # so that `other is arm` works

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> Any:  # type: ignore[override]
        if not 0 <= number < self._count:
            noun = self._noun
            raise IndexError(f"{noun} {number} is out of range: {noun}s are numbered from 0 to {self._count - 1}")
        return self._make(range(self._count)[number])


class Frame:
    """What a kernel is given: the owner, every run of the block, and the header's values, buffers and constants."""

    owner: Any
    runs: Sequence[Any]
    steps: Sequence["Frame"]  # the same frame at another t

    def __init__(self, state: State, run_class: type, arm_class: type | None, **fixed: Any) -> None:
        shared = state.values() | dict(state.layout.constants) | fixed
        vars(self).update(shared, **state.buffers)
        self.owner = state.owner

        def arms_of(lane: int) -> Sequence[Any]:
            if not arm_class:
                return ()
            kind = _with_fields(arm_class, state.layout)
            return _Items("arm", state.arms, lambda number: kind(state, lane, number=number))

        run_kind = _with_fields(run_class, state.layout)
        self.runs = _Items("run", state.lanes, lambda lane: run_kind(state, lane, arms=arms_of(lane), **shared))
        self.steps = _Items("step", 2**62, lambda t: Frame(state, run_class, arm_class, t=t, s=t + 1))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)  # this tells type checkers that the layout decides
