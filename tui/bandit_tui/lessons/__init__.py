"""Guided lessons: TOML files of stops, each of which sets the app up and says a few sentences."""
