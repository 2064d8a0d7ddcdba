"""The largest inputs that are accepted. docs/experiments.md states them."""

MAX_ARMS = 100_000
MAX_SEGMENTS = 10_000
MAX_FEATURES = 2000
MAX_RUNS = 10_000_000
MAX_STEPS = 10**12
MAX_POLICIES = 500
MAX_SWEEP_VALUES = 200
MAX_SWEEP_POINTS = 1000  # of two keys
MAX_TRIALS = 1_000_000
MAX_MAGNITUDE = 1e15
MAX_WORKERS = 1024
MAX_MEMORY = 4 * 10**9
MAX_EXPERIMENT_BYTES = 5 * 10**7
MAX_RESULTS_BYTES = 10**9
COLOURS = 8  # that a terminal can tell apart. Further series repeat them with other markers.
