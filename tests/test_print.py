"""Quantiles, figures and tables for print, and notebooks."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from driving import make_app, synchronous, using
from matplotlib.figure import Figure
from PIL import Image
from test_docs import blocks

from bandit_core import Experiment, InputError, export, load, load_results, run, sweep, verdict

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"
AWKWARD = r"[a] 5% & $x_1$ #{b} \input{c} | <i> ~^"


@pytest.fixture(scope="module")
def results():
    lineup = ["thompson", "ucb1", "uniform", {"name": "thompson", "prior_mean": 0.4, "label": AWKWARD}]
    return run(Experiment(scenario={"means": [0.3, 0.5]}, policy=lineup, runs=60, steps=400))


def axes():
    return Figure().subplots()


@pytest.mark.parametrize(("runs", "steps", "tolerance"), [(101, 20_000, 0.005), (12_000, 100, 0.03)])
def test_quantiles_over_time_are_those_of_shorter_runs(runs, steps, tolerance):
    experiment = load("testbed").edit(policy="epsilon-greedy", runs=runs, steps=steps)
    found = run(experiment)
    at, curves = found.quantile_curves([0.25, 0.5, 0.9])
    assert len(at) <= 64 and at[-1] == steps and (np.diff(curves) >= 0).all()
    assert curves[:, -1].tolist() == np.quantile(found.per_run("regret"), [0.25, 0.5, 0.9]).tolist()
    shorter = run(experiment.edit(steps=int(at[30]))).per_run("regret")
    assert curves[:, 30] == pytest.approx(np.quantile(shorter, [0.25, 0.5, 0.9]), rel=tolerance)
    export(found, "r.json")
    assert np.array_equal(load_results("r.json").quantile_curves([0.25, 0.5, 0.9])[1], curves)


def test_tables_have_quantiles(cli, results):
    export(results, "r.json")
    low, median, high = np.quantile(results.per_run("regret", "uniform"), [0.25, 0.5, 0.9])
    record = cli("run", "r.json", "--json").json["policies"][2]
    assert (record["regret_median"], record["regret_p90"]) == (median, high)
    assert re.search(rf"even split +{low:.1f} +{median:.1f}\n", cli("run", "r.json", "--columns", "p25,median").out)


def test_older_results_say_that_they_lack_quantiles_over_time(cli):
    finished = cli("run", FORMAT_1 / "results.json", "--chart", "median", "--out", "f.png")
    assert finished.status == 2 and "--rerun" in finished.err


def test_a_plot_follows_its_options(results):
    given = axes()
    assert results.plot("median", given, log="x,y", xlim=(10, 300), ylim=(1, 50), band=50) is given
    assert (given.get_xscale(), given.get_yscale()) == ("log", "log")
    assert (given.get_xlim(), given.get_ylim()) == ((10, 300), (1, 50))
    assert results.plot("optimal", axes(), ylim=(0, 80)).get_ylim() == (0, 0.8)
    band = results.plot("median", axes(), band=50).collections[2].get_paths()[0].vertices
    assert band[:, 1].max() == results.quantile("regret", 0.75, "uniform")
    for bound in (True, False):
        labels = results.plot(ax=axes(), bound=bound).get_legend_handles_labels()[1]
        assert any("Lai-Robbins" in label for label in labels) == bound


def test_noisy_curves_have_few_markers_and_many_policies_their_own_colours():
    many = run(load("testbed").edit(runs=5, policy="epsilon-greedy epsilon=0.01..0.5:40"))
    lines = many.plot("reward", axes(), bound=False).lines
    assert len({line.get_color() for line in lines}) == 40
    assert {len(line.get_markevery()) for line in lines} == {4}


def test_mathematics_is_only_set_when_asked_for(results):
    assert r"\$x_1\$" in results.plot(ax=axes()).lines[3].get_label()
    assert " $x_1$ " in results.plot(ax=axes(), math=True).lines[3].get_label()
    broken = run(results.experiment.edit(policy={"name": "ucb1", "label": r"$\nonsense$"}))
    export(broken, "f.svg")
    with pytest.raises(InputError, match="mathematics"):
        export(broken, "f.svg", math=True)


def test_a_figure_has_its_size_and_can_drop_its_caption(cli, results):
    export(results, "r.json")
    for option, has_caption in (("--caption", True), ("--no-caption", False)):
        assert cli("run", "r.json", "--size", "3.5x3", option, "--out", "f.png", "--out", "f.svg").status == 0
        assert Image.open("f.png").size == (1050, 900)
        assert ("Mean of 60 runs" in Path("f.svg").read_text()) == has_caption


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--log", "z"), "'x' or 'y'"),
        (("--size", "3"), "two numbers"),
        (("--size", "500,500"), "at most 30"),
        (("--xlim", "9,1"), "must rise"),
        (("--ylim", "0,5", "--log", "y"), "above 0"),
        (("--columns", "regert"), "Did you mean 'regret'"),
        (("--band", "0"), "at least 1"),
    ],
)
def test_bad_options_are_refused_before_the_run(cli, options, words):
    cli("run", *options, "--out", "f.pdf").assert_refused(words)


def test_tables_mark_what_the_verdict_says(results):
    best, *others = results.ranking()
    assert sum("too close to call" in sentence for sentence in verdict(results)) == 1
    assert {best, others[0]} == {0, 3}
    export(results, "t.tex", columns="regret")
    export(results, "t.md", columns="regret", caption=False)
    rows = Path("t.tex").read_text().split("\\midrule\n")[1].splitlines()[:4]
    assert [(r"\mathbf" in row, r"\dagger" in row) for row in rows] == [
        (True, False),
        (False, True),
        *[(False, False)] * 2,
    ]
    rows = Path("t.md").read_text().splitlines()[2:]
    assert [("**" in row, "†" in row) for row in rows] == [(True, False), (False, True), *[(False, False)] * 2]
    assert f"**{results.estimate('regret', best).mean:.1f} ± " in rows[0]


def test_a_sweeps_table_marks_the_best_policy_at_each_value(results):
    study = sweep(results.experiment.edit(policy=["thompson", "uniform"], sweep={"steps": [300, 1000]}))
    export(study, "t.md", caption=False)
    rows = [[cell.strip() for cell in row.split("|")[1:4]] for row in Path("t.md").read_text().splitlines()[2:]]
    assert [(steps, policy, "**" in regret) for steps, policy, regret in rows] == [
        ("300", "Thompson", True),
        ("", "even split", False),
        ("1,000", "Thompson", True),
        ("", "even split", False),
    ]


@pytest.mark.parametrize("runs", [1, 5])
@pytest.mark.parametrize("command", [("run",), ("sweep", "--over", "delay=0,1"), ("sweep", "--over", "c=1")])
def test_a_lone_policy_has_a_table_without_marks(cli, command, runs):
    outs = ("--out", "t.tex", "--out", "t.md", "--out", "f.svg")
    assert cli(*command, "--policy", "ucb", "--runs", runs, "--steps", 9, *outs).status == 0
    assert "UCB" in Path("t.tex").read_text() and "Bold" not in Path("t.tex").read_text() + Path("t.md").read_text()


def test_users_text_stays_text(results):
    export(results, "t.tex")
    export(results, "t.md")
    assert r"{}[a] 5\% \& \$x\_1\$ \#\{b\} {\textbackslash}input\{c\} \textbar{}" in Path("t.tex").read_text()
    assert r"\[a\] 5% \& \$x_1\$ \#{b} \\input{c} \| \<i> \~^" in Path("t.md").read_text()
    assert "&lt;i&gt;" in results._repr_html_() and "<i>" not in results._repr_html_()


def test_results_and_studies_are_brief_and_have_parameters_as_columns():
    experiment = load("testbed").edit(runs=5, steps=20, policy=["ucb c=1,2", "thompson"], sweep={"delay": [0, 1]})
    found, study = run(experiment), sweep(experiment)
    assert repr(found) == "<Results of 'UCB c=1', 'UCB c=2', 'Thompson': 5 runs of 20 steps>"
    assert repr(study) == "<Study of regret over delay: 3 curves, 5 runs of 20 steps>"
    assert study._repr_html_().count("<tr>") == 7 and len(study.plot(ax=axes()).lines) == 3
    for records in (found.summary(), found.run_records(), found.curve_records(), study.records()):
        assert {(each["name"], each["c"]) for each in records} == {("ucb", 1), ("ucb", 2), ("thompson", None)}


def test_a_policy_is_named_as_it_was_given(results):
    experiment = results.experiment.edit(policy=["ucb c=1,2", "KL_UCB", "thompson", "thompson prior_mean=0.4"])
    assert [experiment.place(name) for name in ({"name": "ucb", "c": 2}, "kl-ucb", "thompson")] == [1, 2, 3]
    with pytest.raises(InputError, match=r"2 policies are 'ucb'.*UCB c=1"):
        experiment.place("ucb")


@synchronous
async def test_the_app_shows_medians_and_exports_with_options():
    async with using(make_app(runs=20, steps=50)) as user:
        await user.press("2", "m")
        assert user.sees("Median regret")
        await user.press("e", "tab")
        await user.enter("size=4")
        assert user.sees("two numbers")
        await user.enter("size=4,3 log=y")
    assert b"/MediaBox [ 0 0 288 216 ]" in Path("testbed.pdf").read_bytes()


def test_the_way_from_an_idea_to_a_paper(cli):
    for name, language in (("idea.py", "python"), ("paper.toml", "toml"), ("paper.tex", "latex")):
        Path(name).write_text(blocks("paper.md", language)[0])
    for line in "".join(blocks("paper.md", "sh")).splitlines():
        finished = cli(*shlex.split(line)[1:])
        assert finished.status == 0, finished.err
    regret = load_results("results.json").estimate("regret", "thrifty")
    assert regret.runs == 1000 and Path("regret.pdf").exists()
    assert re.search(rf"Thrifty, \$c = 1/2\$ & \$(\\mathbf{{)?{regret.mean:.1f} ", Path("regret.tex").read_text())
    if shutil.which("pdflatex"):
        subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, capture_output=True)
