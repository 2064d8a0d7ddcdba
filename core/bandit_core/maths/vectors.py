"""Arithmetic on a policy's vectors and matrices. NumPy's would allocate, which takes longer than the sums do.

Each function checks its sizes once, rather than every index.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_core.maths.compiling import compiled_with

Floats = NDArray[np.float64]
unchecked = compiled_with(boundscheck=False)


def check_sizes(one: int, other: int) -> None:
    if one != other:
        raise ValueError("the sizes of these vectors or matrices differ")


@unchecked
def dot(one: Floats, other: Floats) -> float:
    check_sizes(len(one), len(other))
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@compiled_with(boundscheck=False, fastmath={"reassoc", "contract"})
def quick_dot(one: Floats, other: Any) -> float:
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
def multiply(vector: Floats, matrix: Floats, result: Floats) -> None:
    """result = vector·matrix"""
    check_sizes(len(vector), matrix.shape[0])
    check_sizes(len(result), matrix.shape[1])
    for j in range(len(result)):
        result[j] = 0.0
    for i in range(len(vector)):
        factor = vector[i]
        if factor:  # one-hot features are mostly 0
            for j in range(len(result)):
                result[j] += factor * matrix[i, j]


@unchecked
def add_outer(matrix: Floats, factor: float, vector: Floats) -> None:
    """matrix += factor·vector·vectorᵀ. A symmetric matrix stays so to the last digit."""
    check_sizes(len(vector), matrix.shape[0])
    check_sizes(len(vector), matrix.shape[1])
    for i in range(len(vector)):
        own = vector[i]
        for j in range(len(vector)):
            matrix[i, j] += factor * (own * vector[j])
