"""Arms from a user's table."""
