"""Functions for which Python has a version of its own, whose last digit differs from that of compiled code."""

import ctypes
import math
import os
from collections.abc import Callable
from functools import cache

from bandit_core.maths.compiling import compiled_as


@compiled_as(math.lgamma)
def lgamma(x: float) -> float:
    return _from_c("lgamma")(x)


@cache
def _from_c(name: str) -> Callable[[float], float]:
    library = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
    return ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)((name, library))
