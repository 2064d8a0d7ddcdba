"""The one simulator. Importing its modules imports Numba, so the rest of the package does that late."""

# First, and whole: two threads that start on different parts of Numba can each be handed a half-imported module.
import numba  # noqa: F401
