"""Ways in which a policy's code could silently give a wrong result, or none."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from test_plugins import PLUGIN, bandit_tui

from bandit_core import Experiment, Replay, load, load_plugin, run
from bandit_core.compiler import cache
from bandit_core.engine import cores

QUICK = ("--runs", "20", "--steps", "60")
FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"


def plug_in(body, top=""):
    """Load a policy called "own" with these lines in its class."""
    lines = "".join(f"    {line}\n" for line in body.strip().splitlines())
    imports = "from bandit_core import ChancePolicy, IndexPolicy, posterior_draw\n"
    Path("own.py").write_text(f'{imports}{top}\nclass Own(IndexPolicy):\n    name = "own"\n{lines}')
    load_plugin("own.py")


def results_of(policy, runs=50, steps=300, **scenario):
    return run(Experiment(scenario=scenario or {"arms": 5}, policy=policy, runs=runs, steps=steps))


@pytest.mark.parametrize(
    ("formula", "before", "after"),
    [
        ("C / (arm.n + D)", "C = 2\nD = 25", "C = 22\nD = 5"),
        ("C[0] / (arm.n + D[0])", "C = (2, 3)\nD = (25,)", "C = (2,)\nD = (3, 25)"),
        (
            "f(arm.n) + g(arm.n) + h(arm.n)",
            "f = h = lambda n: 1 / n\ng = lambda n: 9 / n",
            "f = lambda n: 1 / n\ng = h = lambda n: 9 / n",
        ),
    ],
)
def test_an_edit_never_runs_the_old_code(formula, before, after):
    for constants in (before, after):
        plug_in(f"def index(self, arm, run):\n    return arm.mean + {formula}", constants)
        experiment = Experiment(scenario={"arms": 5}, policy="own", runs=2, steps=60)
        assert np.array_equal(run(experiment).totals, run(experiment, debug=True).totals)


@pytest.mark.parametrize(
    ("imports", "call"), [("from bonuses import bonus", "bonus"), ("import bonuses", "bonuses.bonus")]
)
def test_a_plug_in_imports_a_file_beside_it_and_follows_its_edits(imports, call):
    for c in (2, 3):
        Path("bonuses.py").write_text(
            f"from math import log, sqrt\ndef bonus(s, n):\n    return {c} * sqrt(log(s) / n)"
        )
        plug_in(f"def index(self, arm, run):\n    return arm.mean + {call}(run.s, arm.n)", imports)
        results = results_of(["own", f"ucb c={c}"])
        assert np.array_equal(results.per_run("regret", 0), results.per_run("regret", 1))


def test_a_plug_in_comes_from_the_cache_unless_numbas_settings_differ():
    def compiles(**variables):
        variables = os.environ | {"NUMBA_DEBUG_CACHE": "1"} | variables
        done = bandit_tui("run", *QUICK, "--plugin", "mine.py", "--policy", "mine", env=variables)
        assert "mine has a regret" in done.stdout, done.stderr
        return "data saved" in done.stdout

    Path("mine.py").write_text(PLUGIN.replace("BONUS = 2", f"BONUS = {os.getpid()}.5"))
    assert [compiles(NUMBA_OPT="0"), compiles(), compiles()] == [True, True, False]


def test_numba_being_switched_off_does_not_stop_the_engine(cli):
    done = bandit_tui("run", *QUICK, "--json", env=os.environ | {"NUMBA_DISABLE_JIT": "1", "BANDIT_TUI_CACHE": "empty"})
    assert json.loads(done.stdout)["policies"] == cli("run", *QUICK, "--json").json["policies"]


def test_builds_that_nobody_has_used_for_a_month_are_removed(monkeypatch):
    for name, days in (("old", 31), ("recent", 29)):
        Path("cache/compiled", name).mkdir(parents=True)
        seal = Path("cache/compiled", name, "checksum")
        seal.touch()
        os.utime(seal, (0, seal.stat().st_mtime - days * 24 * 3600))
    monkeypatch.setenv("BANDIT_TUI_CACHE", "cache")
    cache.compile_cached(twice, "int64(int64)", "new")
    assert sorted(path.name.partition("-")[0] for path in Path("cache/compiled").iterdir()) == ["new", "recent"]


def twice(number):
    return 2 * number


PULL_THE_FIRST_IF_RARE = "def choose(self, run, winner):\n    return 0 if run.drawn > 0.9 else 1"
DRAW = "run.drawn = posterior_draw(run, 1.0, 0.0)"
DRAWS = {
    "choose": "def choose(self, run, winner):\n    return 0 if posterior_draw(run, 1.0, 0.0) > 0.9 else 1",
    "start": f"def start(self, arm, run):\n    {DRAW}\n{PULL_THE_FIRST_IF_RARE}",
    "prepare": f"def prepare(self, run):\n    {DRAW}\n{PULL_THE_FIRST_IF_RARE}",
    "learn": f"def learn(self, arm, run, reward):\n    {DRAW}\n{PULL_THE_FIRST_IF_RARE}",
}


@pytest.mark.parametrize("hook", DRAWS)
def test_a_draw_is_right_in_every_hook(hook):
    plug_in(f'run_state = ("drawn",)\ndef index(self, arm, run):\n    return 0.0\n{DRAWS[hook]}')
    results = results_of("own", runs=200_000, steps=2, means=[0.6, 0.4])
    assert results.curve("optimal")[1] == pytest.approx(stats.beta(1, 2).sf(0.9), abs=0.001)


def test_an_index_may_draw_by_chance_and_keep_count():
    plug_in("""
run_state = ("calls",)
def index(self, arm, run):
    run.calls += 1
    if arm.number == 0 and run.random() < 0.5:
        return posterior_draw(run, 1.0, 0.0)
    return -1.0 if arm.number == 0 else -0.5
def tries_each_arm(self, model):
    return False
def choose(self, run, winner):
    return winner if run.calls == 2 * run.s else 1
""")
    assert results_of("own", runs=2000, steps=200, means=[0.6, 0.4]).estimate("optimal").mean == pytest.approx(
        0.5, abs=0.003
    )


def test_an_index_may_make_many_draws():
    plug_in("""
def index(self, arm, run):
    total = 0.0
    for _ in range(1000):
        total += posterior_draw(run, arm.n, arm.total)
    return total / 1000
""")
    moment = Replay(Experiment(scenario={"means": [0.6, 0.4]}, policy="own")).at(30)
    wins = np.nan_to_num(moment.means) * moment.seen
    assert moment.scores == pytest.approx((wins + 1) / (moment.seen + 2), abs=0.05)


def test_an_endless_loop_is_a_mistake_with_a_line(cli):
    plug_in("def index(self, arm, run):\n    x = 0.5\n    while run.t > 20 and x < 2: x = x / 2\n    return x")
    cli("run", *QUICK, "--plugin", "own.py", "--policy", "own").assert_refused(
        "own.py, line 7", "does not end", "step 22"
    )


def test_found_best_scores_what_a_policy_remembers():
    results = run(load("switching").edit(runs=100, policy=["glr-kl-ucb", "sliding-window-ucb", "discounted-thompson"]))
    assert all(record["found_best"] > 0.9 for record in results.summary())


def test_a_test_is_scored_on_the_arm_that_it_shipped():
    results = results_of("explore-then-commit pulls=3", runs=500, means=[0.4, 0.5, 0.6])
    assert np.array_equal(results.per_run("found_best"), results.per_run("final_optimal"))
    assert 0.4 < results.estimate("found_best").mean < 0.65


def test_a_plug_in_gives_its_own_answer(cli):
    body = "def index(self, arm, run):\n    return -arm.n\ndef answer_score(self, arm, run):\n    return "
    for score, share in (("arm.number", 1), ("-arm.mean", 0), ("0.0", 0.5)):
        plug_in(body + score)
        assert results_of("own", means=[0.1, 0.9]).estimate("found_best").mean == share
    plug_in(body + "(arm.n - arm.n) / (arm.n - arm.n)")
    cli("run", *QUICK, "--plugin", "own.py", "--policy", "own").assert_refused("answer_score", "NaN")


@pytest.mark.parametrize("goal", ["maximize", "minimize"])
@pytest.mark.parametrize(("name", "textbook"), [("softmax", "tau=0.2"), ("gradient", "alpha=0.1"), ("ucb", "c=2")])
def test_a_default_does_not_depend_on_the_units(name, textbook, goal):
    def regret_in_sds(offset, unit):
        means = [(offset + mean) * unit for mean in (0, 1, 2)]
        return results_of(name, runs=200, means=means, sd=unit, goal=goal).estimate("regret").mean / unit

    assert [regret_in_sds(100, 1), regret_in_sds(0, 0.001)] == pytest.approx([regret_in_sds(0, 1)] * 2, rel=0.01)
    on_the_testbed = run(load("testbed").edit(runs=50, policy=[name, f"{name} {textbook}"]))
    assert on_the_testbed.labels[1] != f"{on_the_testbed.labels[0]} #2"
    assert on_the_testbed.per_run("regret", 0) == pytest.approx(on_the_testbed.per_run("regret", 1))


def test_glr_counts_steps_from_an_arms_restart():
    scenario = {"means": [5, 0], "sd": 0.1, "change": [{"step": 501, "means": [9, 0]}]}
    replay = Replay(Experiment(scenario=scenario, policy="glr-kl-ucb explore=0", steps=600))
    restart = next(step for step in range(501, 520) if "change is detected" in replay.at(step).update)
    before, moment = replay.at(restart + 10), replay.at(restart + 11)
    assert moment.scores[0] == pytest.approx(before.estimates[0] + 0.1 * np.sqrt(2 * np.log(10) / 10))


def test_saved_results_are_not_mixed_with_the_pulls_of_edited_code(cli):
    Path("mine.py").write_text(PLUGIN)
    again = ("run", "r.json", "--plugin", "mine.py")
    saved = cli("run", *QUICK, "--plugin", "mine.py", "--policy", "mine", "--out", "r.json", "--json").json
    Path("mine.py").write_text("# A comment changes nothing.\n" + PLUGIN)
    assert cli(*again, "--pulls", "p.csv", "--json").json == saved
    Path("mine.py").write_text(PLUGIN.replace("BONUS = 2", "BONUS = 9"))
    cli(*again, "--pulls", "q.csv").assert_refused("its code", "--rerun")
    shown = cli(*again, "--json").json
    assert shown["policies"] == saved["policies"] and "a new run of mine may differ" in shown["verdict"][-1]
    assert cli(*again, "--rerun", "--pulls", "q.csv", "--json").json["policies"] != saved["policies"]


def test_results_of_a_corrected_policy_open_whole_and_say_so(cli):
    saved = json.loads((FORMAT_1 / "corrected.json").read_text())
    report = cli("run", FORMAT_1 / "corrected.json", "--out", "again.json", "--json").json
    assert all(old.items() <= new.items() for old, new in zip(saved["policies"], report["policies"], strict=True))
    assert report["policies"][0]["bias"] is None
    assert (
        "a new run of GLR-KL-UCB and softmax may differ" in report["verdict"][-2]
        and "Found best" in report["verdict"][-1]
    )
    assert cli("run", "again.json", "--json").json["verdict"] == report["verdict"]
    rerun = cli("run", FORMAT_1 / "corrected.json", "--rerun", "--json").json["policies"]
    assert [new["regret"] == old["regret"] for new, old in zip(rerun, saved["policies"], strict=True)][2:] == [True] * 3


def test_results_without_their_amounts_are_not_replayed_as_exact(cli):
    Path("t.csv").write_text("A,B\n" + "".join(f"{row**2},{row % 7}.5\n" for row in range(50)))
    for name, options in (("sketch.json", ()), ("whole.json", ("--keep-amounts",))):
        cli("run", "--data", "t.csv", "--truth", "observed", *QUICK, "--out", name, *options)
    cli("run", "sketch.json", "--pulls", "p.csv").assert_refused("without the table's amounts")
    assert cli("run", "whole.json", "--pulls", "p.csv").status == 0


def test_a_plug_ins_prints_stay_out_of_json():
    Path("mine.py").write_text(
        "print('loading')\n" + PLUGIN.replace("        return arm.mean", "        print(7)\n        return arm.mean")
    )
    for debug in ((), ("--debug",)):
        done = bandit_tui(
            "run", "--runs", "1", "--steps", "11", "--plugin", "mine.py", "--policy", "mine", "--json", *debug
        )
        assert json.loads(done.stdout)["runs"] == 1 and done.stderr.startswith("loading\n7\n")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "250000 100000"}, 3),
        ({"jobs/cpu.max": "100000 100000", "jobs/mine/cpu.max": "max 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_the_default_workers_follow_a_containers_quota(monkeypatch, files, expected):
    for name, text in (files | {"own": "0::/jobs/mine"}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    monkeypatch.setattr(cores, "CONTROL_GROUPS", Path())
    monkeypatch.setattr(cores, "OWN_GROUPS", Path("own"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64))
    assert cores.usable_cores() == expected
