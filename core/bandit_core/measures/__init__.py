"""What is reported of each run."""
