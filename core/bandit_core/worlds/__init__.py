"""The arms that policies face: how they pay, and how they move."""
