"""Whether counts differ from those expected by more than chance would make them."""

from math import sqrt

import numpy as np
from numpy.typing import NDArray

ONE_IN_A_THOUSAND = 3.09  # the normal quantile


def beyond_chance(counts: NDArray[np.float64], expected: NDArray[np.float64], freedom: int) -> bool:
    """Pearson's test at about 0.1%, with Wilson and Hilferty's quantile, which spares importing SciPy."""
    if freedom < 1:
        return False
    variance = 2 / (9 * freedom)
    limit = freedom * (1 - variance + ONE_IN_A_THOUSAND * sqrt(variance)) ** 3
    return bool(((counts - expected) ** 2 / expected).sum() > limit)
