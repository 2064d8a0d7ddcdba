"""Planning a test."""

import shlex
from pathlib import Path

import pytest

EXAMPLE = ("plan", "--rate", "0.04", "--lift", "25%", "--per-day", "100")


def test_the_example_has_the_textbook_size_and_keeps_its_promises(cli):
    plan = cli(*EXAMPLE, "--json").json
    fixed, sequential, thompson = plan["designs"]
    assert (plan["visitors_per_arm"], fixed["days"]) == (6745, 135)
    assert fixed["finds_winner"] == pytest.approx(0.8, abs=0.04) and fixed["false_winner"] == pytest.approx(
        0.05, abs=0.02
    )
    assert fixed["conversions_lost"] == pytest.approx(67.5, abs=2)
    assert sequential["false_winner"] < 0.05 > thompson["false_winner"]
    assert thompson["conversions_lost"] < sequential["conversions_lost"] and thompson["days"] > sequential["days"]


def test_its_experiments_are_ordinary_ones(cli):
    options = (*EXAMPLE, "--runs", 30, "--arms", 3, "--risk", "10%")
    plan = cli(*options, "--json").json
    _, _, *words = shlex.split(plan["commands"]["with_lift"])
    regrets = [row["regret"] for row in cli("run", *words, "--json").json["policies"]]
    assert regrets == [design["conversions_lost"] for design in plan["designs"]]
    assert f"{plan['visitors_per_arm']:,} visitors" in " ".join(cli(*options).out.split())


@pytest.mark.parametrize("options", ["0.1% 5% 200,000 4", "0.3 -20% 35 2", "5% 2% 7 2"])
def test_the_fixed_test_has_its_power_at_any_scale(cli, options):
    rate, lift, per_day, arms = options.split()
    plan = cli(
        "plan",
        "--rate",
        rate,
        "--lift",
        lift,
        "--per-day",
        per_day,
        "--arms",
        arms,
        "--power",
        0.9,
        "--runs",
        400,
        "--json",
    ).json
    fixed = plan["designs"][0]
    assert fixed["finds_winner"] == pytest.approx(0.9, abs=0.05)
    assert fixed["days"] == pytest.approx(plan["visitors_per_arm"] * plan["arms"] / plan["per_day"], rel=0.02)


def test_a_table_gives_the_rate_and_the_visitors_still_needed(cli):
    Path("t.csv").write_text("arm,views,clicks\nA,2000,80\nB,2000,100\n")
    plan = cli("plan", "--data", "t.csv", "--lift", "25%", "--per-day", 500, "--runs", 9, "--json").json
    assert plan["visitors_per_arm"] == 6745 and "about 9,500 more visitors" in plan["verdict"][1]
    report = cli("run", "--data", "t.csv", "--runs", 9, "--json").json
    assert report["verdict"][1] == plan["verdict"][1] and report["data"]["more_visitors"]["if_gap_is_real"] == 9500
    Path("t.csv").write_text("arm,views,clicks\nA,2000,80\nB,2000,200\n")
    assert cli("run", "--data", "t.csv", "--runs", 9, "--json").json["data"]["more_visitors"] is None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--rate 4% --lift 25%", ["--per-day is missing"]),
        ("--rate 4 --lift 25% --per-day 9", ["rate is 4", "below 1"]),
        ("--rate 1% --lift 25 --per-day 9", ["25% or 2500%"]),
        ("--rate 90% --lift 25% --per-day 9", ["past 100%"]),
        ("--rate 4% --lift 0 --per-day 9", ["lift is 0"]),
        ("--rate 1e-9 --lift 1% --per-day 9", ["too many to simulate"]),
        ("--rate 4% --lift 9% --per-day many", ["whole number"]),
    ],
)
def test_a_plan_that_cannot_be_made_is_refused(cli, options, words):
    cli("plan", *options.split()).assert_refused(*words)
