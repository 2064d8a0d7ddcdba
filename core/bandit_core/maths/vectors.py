"""Arithmetic on a policy's vectors and matrices. NumPy's would allocate, which takes longer than the sums do.

A symmetric matrix is held as its lower triangle, row after row, which halves the work. Each function checks its sizes
once, rather than every index. Places are unsigned, which spares the test for counting from the end.
"""

import numpy as np
from numpy.typing import NDArray

from bandit_core.maths.compiling import compiled_with

Floats = NDArray[np.float64]
unchecked = compiled_with(boundscheck=False, can_unroll=True)
Place = np.uint64
ONE = Place(1)


def triangle_size(rows: int) -> int:
    """With zeros at the end, up to a whole number of the processor's vectors."""
    return (rows * (rows + 1) // 2 + 7) // 8 * 8


def check_sizes(one: int, other: int) -> None:
    if one != other:
        raise ValueError("the sizes do not match, or a matrix was not declared as symmetric")


@unchecked
def dot(one: Floats, other: Floats) -> float:
    check_sizes(len(one), len(other))
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@compiled_with(boundscheck=False, fastmath={"reassoc", "contract"})
def quick_dot(one: Floats, other: Floats) -> float:
    """Summed in any order, so the last digits depend on the processor."""
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@unchecked
def add_scaled(target: Floats, factor: float, vector: Floats) -> None:
    """target += factor·vector"""
    check_sizes(len(target), len(vector))
    for i in range(len(vector)):
        target[i] += factor * vector[i]


@unchecked
def add_identity(matrix: Floats, factor: float, rows: int) -> None:
    """matrix += factor·I"""
    check_sizes(len(matrix), triangle_size(rows))
    for i in range(rows):
        matrix[i * (i + 3) // 2] += factor


@unchecked
def multiply(matrix: Floats, vector: Floats, result: Floats) -> None:
    """result = matrix·vector"""
    check_sizes(len(matrix), triangle_size(len(vector)))
    check_sizes(len(result), len(vector))
    place = Place(0)
    for i in range(Place(len(vector))):
        own = vector[i]
        total = 0.0
        for j in range(i):
            cell = matrix[place]
            total += cell * vector[j]
            result[j] += cell * own
            place += ONE
        result[i] = total + matrix[place] * own
        place += ONE


@unchecked
def add_outer(matrix: Floats, factor: float, vector: Floats) -> None:
    """matrix += factor·vector·vectorᵀ"""
    check_sizes(len(matrix), triangle_size(len(vector)))
    place = Place(0)
    for i in range(Place(len(vector))):
        own = factor * vector[i]
        for j in range(i + ONE):
            matrix[place] += own * vector[j]
            place += ONE


@unchecked
def pair_up(vector: Floats, pairs: Floats) -> None:
    """So that the sum of `pairs` times a matrix, cell by cell, is vectorᵀ·matrix·vector."""
    place = Place(0)
    for i in range(Place(len(vector))):
        own = vector[i]
        for j in range(i):
            pairs[place] = 2 * own * vector[j]
            place += ONE
        pairs[place] = own * own
        place += ONE


@unchecked
def quadratic(matrix: Floats, vector: Floats) -> float:
    """vectorᵀ·matrix·vector, row by row. It is quick where most of the vector is 0, as one-hot features are."""
    total = 0.0
    for i in range(len(vector)):
        if vector[i]:
            row = matrix[i * (i + 1) // 2 :]
            total += vector[i] * (2 * quick_dot(vector[:i], row) + row[i] * vector[i])
    return total
