"""All that knows Numba's insides."""
