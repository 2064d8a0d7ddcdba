"""What to simulate: a scenario, a line-up, and the presets."""
