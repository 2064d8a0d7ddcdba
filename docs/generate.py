"""Write the parts of the manual that follow from the code: policies, worlds, measures and the tour."""

import re
from functools import cache
from pathlib import Path
from textwrap import fill

from bandit_core.measures.catalogue import MEASURES
from bandit_core.policies.catalogue import POLICIES
from bandit_core.worlds.catalogue import MOTIONS, REWARDS
from bandit_tui.cli.catalogue import reference
from bandit_tui.lessons.reading import LESSONS, paragraph, read_lesson

DOCS = Path(__file__).parent
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def measures_table() -> str:
    rows = [f"| `{measure.name}` | {measure.heading} | {measure.meaning} |" for measure in MEASURES.values()]
    return "\n".join(["| Measure | Column | Meaning |", "|---|---|---|", *rows, ""])


@cache
def tour() -> str:
    parts = []
    for number, name in enumerate(LESSONS, 1):
        lesson = read_lesson(name)
        parts += [f"## {number}. {lesson.title}", f"`bandit-tui learn {name}`. {lesson.summary}"]
        items = []
        for keys, _, preset in lesson.stops:
            question = f"*{paragraph(keys.ask)}* " if keys.ask else ""
            text = f"{keys.screen.title()}, on `{preset}`. {question}{paragraph(keys.say)}"
            items.append(fill(text, 120, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False))
        parts.append("\n".join(items))
    return "\n\n".join(parts) + "\n"


def current_text(page: Path) -> str:
    """The page, with each marked part written afresh."""
    parts = {
        "policies": reference(POLICIES),
        "rewards": reference(REWARDS, leave_out=("low", "high")),
        "motions": reference(MOTIONS),
        "measures": measures_table(),
        "lessons": tour(),
    }
    text = page.read_text(encoding="utf-8")
    return GENERATED.sub(lambda found: f"{found[1]}\n{parts[found[2]]}\n{found[3]}", text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(current_text(page), encoding="utf-8")
