"""Write the parts of the manual that follow from the code: the policies, the worlds and the measures."""

import re
from pathlib import Path

from bandit_core.measures.catalogue import MEASURES
from bandit_core.policies.catalogue import POLICIES
from bandit_core.worlds.catalogue import MOTIONS, REWARDS
from bandit_tui.cli.catalogue import reference

DOCS = Path(__file__).parent
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def measures_table() -> str:
    rows = [f"| `{measure.name}` | {measure.heading} | {measure.meaning} |" for measure in MEASURES.values()]
    return "\n".join(["| Measure | Column | Meaning |", "|---|---|---|", *rows, ""])


def current_text(page: Path) -> str:
    """The page, with each marked part written afresh."""
    parts = {
        "policies": reference(POLICIES),
        "rewards": reference(REWARDS, leave_out=("low", "high")),
        "motions": reference(MOTIONS),
        "measures": measures_table(),
    }
    text = page.read_text(encoding="utf-8")
    return GENERATED.sub(lambda found: f"{found[1]}\n{parts[found[2]]}\n{found[3]}", text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(current_text(page), encoding="utf-8")
