"""exp and log without branches or library calls, so that the compiler can work on eight runs in one instruction.

Whole numbers pass through 32 bits, since without AVX-512 no vector instruction converts those of 64 to or from floats.
"""

import numpy as np

LN2_HIGH, LN2_LOW = 0.693147180369123816, 1.90821492927058770e-10  # ln 2, split so that k * LN2_HIGH is exact
SQRT_HALF_BITS = 0x3FE6A09E667F3BCD


def bits_of(x: float) -> int:
    return np.float64(x).view(np.int64)  # type: ignore[return-value]


def float_of(bits: int) -> float:
    return np.int64(bits).view(np.float64)


def quick_exp(x: float) -> float:
    """e^x to 15 digits. It gives 0 below -708 and stays finite above 709."""
    at_least_lowest = x if x > -708 else -708.0
    inside = 709.0 if x > 709 else at_least_lowest
    twos = float(np.floor(inside * 1.4426950408889634 + 0.5))
    r = inside - twos * LN2_HIGH - twos * LN2_LOW
    r2 = r * r
    r4 = r2 * r2
    low = 1 + r + r2 * (1 / 2 + r * (1 / 6))
    middle = 1 / 24 + r * (1 / 120) + r2 * (1 / 720 + r * (1 / 5040))
    high = 1 / 40320 + r * (1 / 362880) + r2 * (1 / 3628800 + r * (1 / 39916800)) + r4 * (1 / 479001600)
    value = (low + r4 * (middle + r4 * high)) * float_of((int(np.int32(twos)) + 1023) << 52)
    zero_or_nan = 0.0 if x <= -708 else x
    return value if x > -708 else zero_or_nan


def quick_log(x: float) -> float:
    """ln x to 15 digits, for finite x > 0. At 0 it gives -709, so that 0 * quick_log(0) is 0."""
    bits = bits_of(x)
    exponent = (bits - SQRT_HALF_BITS) >> 52
    fraction = float_of(bits - (exponent << 52))
    twos = float(np.int32(exponent))
    s = (fraction - 1) / (fraction + 1)
    z = s * s
    z2 = z * z
    low = 2 + z * (2 / 3) + z2 * (2 / 5 + z * (2 / 7))
    high = 2 / 9 + z * (2 / 11) + z2 * (2 / 13 + z * (2 / 15) + z2 * (2 / 17 + z * (2 / 19)))
    return twos * LN2_HIGH + (twos * LN2_LOW + s * (low + z2 * z2 * high))
