"""Whether what is claimed for a table with segments matches the truth that it was drawn from."""

import tempfile
from pathlib import Path

import numpy as np
from timing import table

from bandit_core import Experiment, run, worth_of_context

TABLES = 100
CHANCE = np.random.default_rng(0)
# The true rates by segment and arm, and the visitors in a table.
CASES = {
    "2 segments, arms of 10% and 10%": (np.tile([0.1, 0.1], (2, 1)), 4000),
    "20 segments, 4 arms of 5% to 6%": (np.tile([0.05, 0.055, 0.05, 0.06], (20, 1)), 20_000),
    "200 segments, arms of 2% and 2%": (np.tile([0.02, 0.02], (200, 1)), 4000),
    "10 segments of 1% to 40%, 3 equal arms": (np.linspace([0.01] * 3, [0.4] * 3, 10), 30_000),
    "2 segments, 10% and 14% in turn": (np.array([[0.1, 0.14], [0.14, 0.1]]), 4000),
    "19 of 11% and 10%, and one of 10% and 20%": (np.array([[0.11, 0.1]] * 19 + [[0.1, 0.2]]), 100_000),
    "100 segments, 3 arms of 20% ± 5": (CHANCE.normal(0.2, 0.05, (100, 3)), 20_000),
}


def claim(rates: np.ndarray, visitors: int, path: Path) -> tuple[float, float, float]:
    counts = CHANCE.multinomial(visitors, np.full(rates.size, 1 / rates.size)).reshape(rates.shape)
    wins = CHANCE.binomial(counts, rates)
    rows = [
        f"s{segment},a{arm},{counts[segment, arm]},{wins[segment, arm]}" for segment, arm in np.ndindex(rates.shape)
    ]
    path.write_text("\n".join(["kind,arm,visitors,conversions", *rows]) + "\n")
    scenario = {"data": {"file": path, "segment": "kind"}}
    worth = worth_of_context(run(Experiment(scenario=scenario, policy="uniform", runs=200, steps=1)))
    return worth.gain, worth.low, worth.high


def row(name: str, path: Path) -> list[str]:
    rates, visitors = CASES[name]
    truth = (rates.max(axis=1, keepdims=True) - rates).mean(axis=0).min()
    gains, lows, highs = np.transpose([claim(rates, visitors, path) for _ in range(TABLES)])
    shares = np.mean([(lows <= truth) & (truth <= highs), lows > 0], axis=1)
    return [name, f"{visitors:,}", f"{100 * truth:.2f}", f"{100 * gains.mean():.2f}", *(f"{s:.0%}" for s in shares)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        header = ["True rates", "Visitors", "True gain, in points", "Mean claim", "The range holds it", "Called sure"]
        table(header, (row(name, Path(folder, "table.csv")) for name in CASES))
