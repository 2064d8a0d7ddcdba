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

from bandit_core.hooks.layout import ALIASES, CLOCK, CLOCK_NAMES, Array, Layout, Parameter, slots_of

Floats = NDArray[np.float64]
Shapes = Mapping[Array, tuple[int, ...]]


def aligned_zeros(*shape: int) -> Floats:
    """They start on a cache line, where vector loads are quickest."""
    size = prod(shape)
    spare = np.zeros(size + 7)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size].reshape(shape)


def row_count(layout: Layout, arms: int) -> int:
    return len(layout.run_fields) + arms * len(layout.arm_fields)


def store_size(layout: Layout, arms: int, shapes: Shapes) -> int:
    """Of one run's vectors and matrices."""
    of_run = sum(_in_whole_lines(prod(shapes[array])) for array in layout.run_arrays)
    return of_run + sum(_in_whole_lines(arms * prod(shapes[array])) for array in layout.arm_arrays)


def _in_whole_lines(cells: int) -> int:
    """So that the next array starts on a cache line."""
    return -(-cells // 8) * 8


class State:
    """`values` fills the header by name, and `lists` holds the owner's list parameters as arrays.

    The store has room for so many `copies` of each run, and each run starts on its first.
    """

    def __init__(
        self,
        layout: Layout,
        owner: Any,
        arms: int,
        lanes: int,
        values: Mapping[str, float],
        lists: Mapping[str, NDArray[Any]],
        shapes: Shapes,
        copies: int = 1,
    ) -> None:
        self.layout = layout
        self.arms = arms
        self.lanes = lanes
        self._slots, size = slots_of(layout)
        self.header = np.zeros(size, np.int64)
        self.cells = aligned_zeros(row_count(layout, arms), lanes)
        self.store = aligned_zeros(lanes, copies, store_size(layout, arms, shapes))
        self.buffers: dict[str, NDArray[Any]] = {}
        self._lists = lists
        self._owner = owner
        self.set(s=1, k=arms, _lanes=lanes, _live=lanes, _cells=self.cells.ctypes.data, _store=self.store.ctypes.data)
        self.set(**values)
        if "_store_at" in layout.run_fields:
            self.run_field("_store_at")[:] = np.arange(lanes) * self.store[0].size
        for parameter in layout.parameters:
            self._put(parameter)
        self._array_places = self._place_arrays(shapes)

    def _put(self, parameter: Parameter) -> None:
        name = parameter.name
        if not parameter.listed:
            value = getattr(self._owner, name)
            self.header.view(float)[self._slots["parameter", name]] = np.nan if value is None else value
        elif name in self._lists:  # an absent list keeps the address 0
            self._describe("parameter", name, self._lists[name].ctypes.data, len(self._lists[name]))

    def _place_arrays(self, shapes: Shapes) -> dict[tuple[str, str], tuple[int, tuple[int, ...]]]:
        """The shape of each vector and matrix, and where it starts among those of a run."""
        places = {}
        start = 0
        for group, arrays, copies in (("run", self.layout.run_arrays, 1), ("arm", self.layout.arm_arrays, self.arms)):
            for array in arrays:
                places[group, array.name] = start, shapes[array]
                self._describe(group, array.name, start, *shapes[array])
                start += _in_whole_lines(copies * prod(shapes[array]))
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
        start, shape = self._array_places[group, name]
        start += int(self.run_field("_store_at")[lane]) + arm * prod(shape)
        return self.store.reshape(-1)[start : start + prod(shape)].reshape(shape)

    def snapshot(self) -> "State":
        """A copy to look at. Compiled code cannot use it."""
        other = copy.copy(self)
        other.header = self.header.copy()
        other.cells = self.cells.copy()
        other.store = self.store.copy()
        other.buffers = {name: array.copy() for name, array in self.buffers.items()}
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
        fields = {buffer.name: _own_row(buffer.name) for buffer in layout.buffers if buffer.by_run}
        fields |= {name: _cell(_of_run(name), is_whole=name in CLOCK_NAMES) for name in layout.run_fields}
        fields |= {array.name: _array("run", array.name) for array in layout.run_arrays}
    return type(base.__name__, (base,), fields)


def _of_run(name: str) -> Callable[[Any], Floats]:
    return lambda run: run._state.run_field(name)


def _of_arm(name: str) -> Callable[[Any], Floats]:
    return lambda arm: arm._state.arm_field(name)[arm.number]


def _own_row(name: str) -> property:
    return property(lambda run: run._state.buffers[name][run._lane])


def _cell(row_of: Callable[[Any], Floats], is_whole: bool = False) -> property:
    def get(self: Any) -> Any:
        value = row_of(self)[self._lane]
        return int(value) if is_whole else value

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
