"""The manual's examples run as written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import generate
import pytest

from bandit_core import Experiment, load, run

ROOT = Path(__file__).parent.parent
PAGES = sorted((ROOT / "docs").glob("*.md"))


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def test_the_python_guide_runs_without_textual():
    code = "\n".join([*blocks("python.md", "python"), "import sys; assert 'textual' not in sys.modules"])
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "KL-UCB beats" in done.stdout and "runs were in" in done.stdout


@pytest.mark.parametrize(
    "page",
    [
        "command-line.md",
        "exports.md",
        "your-data.md",
        "your-policy.md",
        "your-world.md",
        "stopping.md",
        "contexts.md",
        "experiments.md",
        "scenarios.md",
    ],
)
def test_commands_and_files_work(cli, page):
    Path("clicks.csv").write_text(blocks("your-data.md", "csv")[0])
    Path("devices.csv").write_text(blocks("contexts.md", "csv")[0])
    Path("flowers.csv").write_text("species,length,colour\n" + "iris,1.5,blue\nrose,3,red\n" * 20)
    Path("mine.py").write_text(blocks("your-policy.md", "python")[0])
    Path("world.py").write_text("\n".join(blocks("your-world.md", "python")))
    commands = [shlex.split(line)[1:] for block in blocks(page, "sh") for line in block.splitlines()]
    for number, text in enumerate(blocks(page, "toml")):
        Path(f"{number}.toml").write_text(text)
        commands.append(["run", f"{number}.toml", "--runs", "20"])
    assert commands and [cli(*command).status for command in commands] == [0] * len(commands)


def test_the_guides_policy_with_a_vector_follows_a_switch():
    exec(blocks("your-policy.md", "python")[2], {"__name__": "notebook"})
    scenario = {"means": [0.9, 0.5], "change": {"step": 500, "means": [0.1, 0.5]}}
    results = run(Experiment(scenario=scenario, policy=["recent window=20", "thompson"], runs=50))
    assert results.estimate("regret", 0).mean < results.estimate("regret", 1).mean / 2


def test_a_class_in_a_script_is_used_by_name():
    exec(blocks("your-policy.md", "python")[1], {"__name__": "notebook"})
    results = run(load("drift-constant").edit(policy=["forgetful", "softmax tau=0.2"], runs=50))
    assert results.ranking() == [0, 1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_generated_parts_are_current(page):
    assert page.read_text(encoding="utf-8") == generate.current_text(page), "Run: python docs/generate.py"


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
