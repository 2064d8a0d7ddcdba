"""What the sections share."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = str(Path(sys.executable).with_name("bandit-tui"))
CLICKS = {"means": [0.02, 0.06, 0.1]}


def best_of(*sides: Callable[[], float], turns: int = 3) -> list[float]:
    """Each side's least seconds."""
    return [min(times) for times in zip(*([side() for side in sides] for _ in range(turns)), strict=True)]


def timed(task: Callable[[], object]) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def json_of(*command: object) -> dict:
    return json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)


def table(header: list[str], rows: Iterable[list[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
