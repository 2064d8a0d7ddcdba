"""The experiments that ship with the package."""

import tomllib
from pathlib import Path

# In the order of a first tour.
PRESETS = (
    "testbed",
    "optimistic",
    "ucb-testbed",
    "gradient-baseline",
    "parameter-study",
    "beliefs",
    "drift-average",
    "drift-constant",
    "drift-tracking",
    "drift-study",
    "rare-clicks",
    "ucb-family",
    "ucb-family-binomial",
    "auer",
    "garivier-cappe",
    "switching",
    "best-arm",
    "best-arm-close",
    "fixed-budget",
    "peeking",
    "seasons",
    "associative",
    "personalise",
    "choice-map",
    "linear",
    "casino",
    "ads",
    "recommender",
    "portfolio",
    "pricing",
    "ci-runners",
    "bandwidth",
)


def preset_path(name: str) -> Path:
    return Path(__file__).parent / f"{name}.toml"


def preset_notes(name: str) -> tuple[str, str]:
    """A preset's title and description, without the cost of building it."""
    table = tomllib.loads(preset_path(name).read_text(encoding="utf-8"))
    return table["title"], " ".join(table["description"].split())
