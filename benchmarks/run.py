"""Time bandit-tui side by side with its yardsticks, and print the ratios as Markdown. For Linux.

Usage: python benchmarks/run.py [SECTION ...] [--pymab PYTHON]
Timings on a busy machine vary, so each ratio's two sides take turns, and each side's best counts.
"""

import argparse
import os
import tempfile
from pathlib import Path

from app import app
from engine import engine, policies, scaling
from interfaces import interfaces, memory

SECTIONS = {section.__name__: section for section in (engine, policies, scaling, memory, interfaces, app)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(SECTIONS)}. Default: all.")
    parser.add_argument("--pymab", type=Path, help="a Python (3.12 or later) that has PyMAB installed")
    arguments = parser.parse_args()
    pymab = arguments.pymab and arguments.pymab.absolute()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in arguments.sections or SECTIONS:
            print(f"\n## {name.title()}", flush=True)
            engine(pymab) if name == "engine" else SECTIONS[name]()
