"""The ways to drive the engine: a simulation, a sweep, a replay and a game."""
