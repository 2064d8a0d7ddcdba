"""Scalar mathematics for the engine to compile. It is plain Python, and also runs as such."""
