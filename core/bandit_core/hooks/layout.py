"""Which value is where in the state of a policy or a world.

A small header of 64-bit slots holds what all runs share. The cells are rows of floats with one cell for each run of a
block: the run's fields, then each arm field for all arms. Fields are not interleaved, so the compiler can see that they
never overlap. Vectors and matrices lie whole in the store, from the place that each run keeps in `_store_at`.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

# The start of every header, which the step loop writes to by name. The first `_live` lanes have not stopped.
CLOCK_NAMES = ("t", "s", "learnt", "_rescoring", "k", "_lanes", "_live", "_cells", "_store")
CLOCK = np.dtype([(name, np.int64) for name in CLOCK_NAMES])
# The engine counts `_pulls` only for a policy that has `pulls`, but compiles that line for all.
ALIASES = {"estimate": ("estimate", "mean"), "_pulls": ("pulls", "n")}


class Array(NamedTuple):
    """A vector or a matrix in `arm_state` or `run_state`."""

    name: str
    sizes: tuple[int | str, ...]
    is_symmetric: bool = False  # it is then held as a vector: see `maths.vectors`


def vector(name: str, length: int | str) -> Array:
    """The length is a number, the name of a parameter, "k", "features" or "horizon"."""
    return Array(name, (length,))


def matrix(name: str, rows: int | str, columns: int | str) -> Array:
    return Array(name, (rows, columns))


def symmetric(name: str, rows: int | str) -> Array:
    return Array(name, (rows,), is_symmetric=True)


class Parameter(NamedTuple):
    name: str
    kind: str  # float, int or bool
    optional: bool = False  # None is stored as NaN
    listed: bool = False  # its slots hold an address and a length


class Buffer(NamedTuple):
    """An array of the engine's that a kernel sees whole. Its slots hold an address and a shape."""

    name: str
    dimensions: int
    kind: str = "float64"
    by_run: bool = False  # each run sees its own row


class Layout(NamedTuple):
    parameters: tuple[Parameter, ...]
    wholes: tuple[str, ...]  # in the header, after the clock
    reals: tuple[str, ...]
    run_fields: tuple[str, ...]
    arm_fields: tuple[str, ...] = ()
    run_arrays: tuple[Array, ...] = ()
    arm_arrays: tuple[Array, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    constants: tuple[tuple[str, bool | int], ...] = ()  # fixed when compiling, so that unused code drops out
    fixed_lengths: tuple[tuple[tuple[str, str], int], ...] = ()  # of vectors, by group and name, so that loops unroll

    def arm_row(self, name: str) -> int:
        """Of a field, or of the first one present that an alias can stand for."""
        if name in self.arm_fields:
            return self.arm_fields.index(name)
        return next(self.arm_fields.index(each) for each in ALIASES[name] if each in self.arm_fields)

    def all_wholes(self) -> tuple[str, ...]:
        return (*CLOCK_NAMES, *self.wholes)


@cache
def slots_of(layout: Layout) -> tuple[dict[tuple[str, str], int], int]:
    """The first slot of each value, by its group and name, and how many slots there are."""
    widths = {("header", name): 1 for name in (*layout.all_wholes(), *layout.reals)}
    widths |= {("parameter", each.name): 2 if each.listed else 1 for each in layout.parameters}
    widths |= {("buffer", each.name): 1 + each.dimensions for each in layout.buffers}
    # An array has its place in the store, and its shape.
    widths |= {("run", each.name): 1 + len(each.sizes) for each in layout.run_arrays}
    widths |= {("arm", each.name): 1 + len(each.sizes) for each in layout.arm_arrays}
    slots = {}
    used = 0
    for key, width in widths.items():
        slots[key] = used
        used += width
    return slots, used
