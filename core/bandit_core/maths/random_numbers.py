"""Random numbers as pure functions of a key and a counter (SplitMix64: Steele, Lea & Flood 2014).

Nothing is drawn from a shared generator, so any run can be replayed alone, from any step, on any machine.
"""

from math import floor, log, pi, sqrt

import numpy as np

from bandit_core.maths.elementary import bits_of, quick_exp, quick_log
from bandit_core.maths.special import lgamma

Bits = np.uint64
STRIDE = Bits(0x9E3779B97F4A7C15)
FIRST_MIXER = Bits(0xBF58476D1CE4E5B9)
SECOND_MIXER = Bits(0x94D049BB133111EB)
BITS_OF_ONE = Bits(0x3FF0000000000000)
# Below this mean, counting up from 0 is quickest. Above it, Hörmann's rejection samplers take constant time.
SMALL_COUNT = 12


def random_bits(key: Bits, counter: int) -> Bits:
    z = key + Bits(counter) * STRIDE
    z = (z ^ (z >> Bits(30))) * FIRST_MIXER
    z = (z ^ (z >> Bits(27))) * SECOND_MIXER
    return z ^ (z >> Bits(31))


def uniform(bits: Bits) -> float:
    """Strictly between 0 and 1."""
    from_1_to_2 = Bits((bits >> Bits(12)) | BITS_OF_ONE).view(np.float64)  # which needs no conversion
    return from_1_to_2 - (1 - 2.0**-53)


def normal(bits: Bits) -> float:
    """Box and Muller's transform of the two halves of `bits`."""
    # As in `uniform`, since converting an unsigned number is slow without AVX-512.
    upper_half = Bits(((bits >> Bits(32)) << Bits(20)) | BITS_OF_ONE).view(np.float64) - (1 - 2.0**-33)
    radius = sqrt(-2 * quick_log(upper_half))
    angle = (np.int32(bits & Bits(0x7FFFFFFF)) + 0.5) * (pi * 2.0**-31) - pi / 2
    z = angle * angle
    z2 = z * z
    low = 1 - z * (1 / 6) + z2 * (1 / 120 - z * (1 / 5040))
    high = 1 / 362880 - z * (1 / 39916800) + z2 * (1 / 6227020800 - z * (1 / 1307674368000))
    return radius * angle * (low + z2 * z2 * high)


def binomial(luck: float, trials: float, chance: float) -> float:
    """Successes in `trials`, given one uniform number."""
    p = min(chance, 1 - chance)
    if trials * p < SMALL_COUNT:
        odds = p / (1 - p)
        mass = quick_exp(trials * quick_log(1 - p))
        count = 0.0
        left = luck if chance <= 0.5 else 1 - luck
        while left > mass > 0 and count < trials:
            left -= mass
            mass *= odds * (trials - count) / (count + 1)
            count += 1
    else:
        count = _large_binomial(Bits(bits_of(luck)), trials, p)
    return count if chance <= 0.5 else trials - count


def _large_binomial(key: Bits, trials: float, p: float) -> float:
    """Algorithm BTRS of Hörmann 1993."""
    sd = sqrt(trials * p * (1 - p))
    b = 1.15 + 2.53 * sd
    a = -0.0873 + 0.0248 * b + 0.01 * p
    mode = float(floor((trials + 1) * p))
    tries = 0
    while True:
        tries += 2
        u = uniform(random_bits(key, tries)) - 0.5
        v = uniform(random_bits(key, tries + 1))
        edge = 0.5 - abs(u)
        count = float(floor((2 * a / edge + b) * u + trials * p + 0.5))
        if not 0 <= count <= trials:
            continue
        if edge >= 0.07 and v <= 0.92 - 4.2 / b:
            return count
        ways = lgamma(mode + 1) + lgamma(trials - mode + 1) - lgamma(count + 1) - lgamma(trials - count + 1)
        if log(v * (2.83 + 5.1 / b) * sd / (a / edge**2 + b)) <= ways + (count - mode) * log(p / (1 - p)):
            return count


def poisson(luck: float, mean: float) -> float:
    """A Poisson count, given one uniform number."""
    if mean > 1e10:  # lgamma runs out of digits here, where the law is normal to within 1e-5
        return float(floor(mean + sqrt(mean) * normal(random_bits(Bits(bits_of(luck)), 1)) + 0.5))
    if mean >= SMALL_COUNT:
        return _large_poisson(Bits(bits_of(luck)), mean)
    mass = quick_exp(-mean)
    count = 0.0
    while luck > mass > 1e-17:
        luck -= mass
        count += 1
        mass *= mean / count
    return count


def _large_poisson(key: Bits, mean: float) -> float:
    """Algorithm PTRS of Hörmann 1993."""
    b = 0.931 + 2.53 * sqrt(mean)
    a = -0.059 + 0.02483 * b
    tries = 0
    while True:
        tries += 2
        u = uniform(random_bits(key, tries)) - 0.5
        v = uniform(random_bits(key, tries + 1))
        edge = 0.5 - abs(u)
        count = float(floor((2 * a / edge + b) * u + mean + 0.43))
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return count
        height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / edge**2 + b)
        if count >= 0 and log(height) <= count * log(mean) - mean - lgamma(count + 1):
            return count
