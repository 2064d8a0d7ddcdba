"""The one simulator. Importing its modules imports Numba, so the rest of the package does that late."""
