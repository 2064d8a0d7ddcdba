"""Tables with segments, and labelled tables."""

from pathlib import Path

import numpy as np
import pytest

from bandit_core import Experiment, InputError, Replay, Scenario, export, load_results, run, verdict, worth_of_context

TOTALS = "device,variant,visitors,conversions\nmobile,A,4000,200\nmobile,B,4000,400\nweb,A,2000,300\nweb,B,2000,100\n"


def write(header, rows):
    Path("table.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")


def scenario_of(**options):
    return Scenario(data={"file": "table.csv", **options})


def worth(scenario, runs=100):
    return worth_of_context(run(Experiment(scenario=scenario, policy="uniform", runs=runs, steps=1)))


def test_a_real_difference_between_segments_is_found_and_reported(cli):
    Path("table.csv").write_text(TOTALS)
    report = cli("run", "--data", "table.csv", "--segment", "Device", "--runs", 100, "--json", "--out", "r.md").json
    assert [[arm["mean"] for arm in each["arms"]] for each in report["data"]["segments"]] == [[0.05, 0.1], [0.15, 0.05]]
    context = report["context"]
    assert context["best_with"] == pytest.approx(0.35 / 3, abs=0.002)
    assert 0.02 < context["low"] < 0.1 / 3 < context["high"] + 0.005 < 0.045
    assert report["gains"][0]["policy"] == "Thompson per segment"
    assert any("personalising pays" in sentence for sentence in report["verdict"])
    assert "| mobile | 8,000 | 0.05000 | 0.1000 |" in Path("r.md").read_text()
    Path("table.csv").write_text(TOTALS + "All devices,A,6000,500\nAll devices,B,6000,500\n")
    assert worth(scenario_of(segment="device", truth="observed")).gain == pytest.approx(0.1 / 3)


@pytest.mark.parametrize(
    ("segments", "rates", "rows", "amounts"),
    [(2, [0.1, 0.1], 2000, False), (12, [0.05, 0.05, 0.055], 6000, False), (60, [0.03, 0.03], 1500, True)],
)
def test_noise_between_segments_is_not_sold_as_a_gain(segments, rates, rows, amounts):
    chance = np.random.default_rng(0)
    holds_zero = 0
    for _ in range(10):
        arms = chance.integers(len(rates), size=rows)
        rewards = (chance.random(rows) < np.array(rates)[arms]) * (chance.lognormal(size=rows) if amounts else 1)
        write("arm,kind,reward", zip(arms, chance.integers(segments, size=rows), rewards, strict=True))
        holds_zero += worth(scenario_of(segment="kind")).low == 0
    assert holds_zero >= 9
    assert worth(scenario_of(segment="kind", truth="observed"), runs=2).low > 0 or segments == 2


@pytest.mark.parametrize(("desktop", "gain"), [((100, 106), 0), ((106, 100), 0.5), ((100, 100), 0)])
def test_a_segments_high_level_and_noise_add_no_gain(desktop, gain):
    rows = [("m", "A", 10, 2), ("m", "B", 11, 2), ("d", "A", desktop[0], 10), ("d", "B", desktop[1], 10)]
    write("device,variant,mean,sd,count", [(*row, 500) for row in rows])
    found = worth(scenario_of(segment="device"), runs=400)
    assert found.gain == pytest.approx(gain, abs=0.1 if desktop[0] == desktop[1] else 0.03)
    assert found.low <= gain <= found.high and (found.low > 0.3) == (gain > 0)


def test_an_arm_that_a_segment_never_met_leaves_the_gain_open():
    Path("table.csv").write_text(TOTALS.removesuffix("web,B,2000,100\n"))
    scenario = scenario_of(segment="device")
    assert scenario.segments.means[1].tolist() == pytest.approx([0.15, 0.2])
    assert "never met" in scenario.observed.notes[0] and 0.5 < worth(scenario, runs=400).none < 0.98


def test_an_uneven_split_between_segments_does_not_reverse_the_winner():
    write(
        "arm,plan,reward", [("A", "x", 1)] * 300 + [("A", "x", 0)] * 700 + [("B", "x", 1)] * 40 + [("B", "x", 0)] * 60
    )
    with Path("table.csv").open("a") as file:
        file.write("A,y,1\n" * 5 + "A,y,0\n" * 95 + "B,y,1\n" * 150 + "B,y,0\n" * 850)
    scenario = scenario_of(segment="plan")
    assert scenario.evidence.leader.arm.name == "B"
    assert worth(scenario).best_without == pytest.approx(0.275, abs=0.02)


@pytest.mark.parametrize("ramps_up", [False, True])
def test_the_arm_to_ship_is_the_best_over_all_traffic_and_not_where_the_evidence_is(ramps_up):
    rows = []
    for day, level in (("2026-01-01", 0.01), ("2026-01-02", -0.01)):
        for device, visitors, share_of_b, rates in (
            ("m", 450_000, 0.05, (0.05, 0.04)),
            ("d", 50_000, 0.5, (0.05, 0.09)),
        ):
            share_of_b *= 0.5 if ramps_up and level > 0 else 1
            for arm, share, rate in zip("AB", (1 - share_of_b, share_of_b), rates, strict=True):
                rows.append((day, device, arm, round(visitors * share), round(visitors * share * (rate + level))))
    write("date,device,variant,visitors,conversions", rows)
    for scenario in (scenario_of(), scenario_of(segment="device")):
        assert scenario.evidence.leader.arm.name == "A"
        a, b = (arm.arm.fair_mean for arm in scenario.evidence.arms)
        assert a - b == pytest.approx(0.9 * 0.01 - 0.1 * 0.04, abs=1e-4)
    found = worth(scenario)
    assert found.gain == pytest.approx(0.1 * 0.04, abs=0.0003)
    assert found.best_without == pytest.approx(0.05, abs=0.002 if ramps_up else 0.0003)


def test_amounts_are_those_of_the_visitors_segment_and_survive_saving():
    rows = [(arm, "shop", 1 + row % 3) for row in range(60) for arm in "AB"]
    rows += [(arm, "trade", 1000 + row % 2 * 500) for row in range(60) for arm in "AB"]
    write("arm,buyer,reward", [*rows, ("A", "", 7)])
    scenario = scenario_of(segment="buyer", truth="observed")
    assert scenario.segments.names == ("shop", "trade", "(blank)")
    pulls = list(Replay(Experiment(scenario=scenario, policy="uniform")).pulls())
    assert [{pull.reward for pull in pulls if pull.segment == each} for each in (0, 1)] == [{1, 2, 3}, {1000, 1500}]
    results = run(Experiment(scenario=scenario_of(segment="buyer"), policy="ucb1 per_segment=true", runs=4, steps=99))
    export(results, "saved.json")
    Path("table.csv").unlink()
    assert np.array_equal(run(load_results("saved.json").experiment).totals, results.totals)


def labelled(rows=200):
    header = "id,species,length,twice,colour,striped,constant,note"
    write(
        header,
        (
            (
                row,
                "ab"[row % 2],
                row % 2 + row % 5 / 10 if row else "",
                row % 5,
                f"c{row % 3}",
                "tf"[row % 2],
                4,
                f"n{row}",
            )
            for row in range(rows)
        ),
    )


def test_a_labelled_table_becomes_standardised_and_one_hot_features(cli):
    labelled()
    report = cli("run", "--data", "table.csv", "--label", "species", "--runs", 8, "--json").json
    assert report["context"] == pytest.approx(
        {"features": 8, "best_with": 1, "best_without": 0.5, "gain": 0.5, "low": 0.5, "high": 0.5, "none": 0}
    )
    assert report["data"]["notes"][1:] == [
        "Left out as an id: 'id'.",
        "Left out for having too many values: 'note'.",
        "Took a blank as the column's mean in 'length'.",
    ]
    assert report["policies"][0]["final_optimal"] == 1 and report["experiment"]["steps"] == 200
    replay = Replay(Experiment(scenario=scenario_of(label="species", features="twice, colour"), policy="uniform"))
    for step in range(1, 20):
        moment = replay.at(step)
        row, x = moment.visitor
        assert x.tolist() == pytest.approx([(row % 5 - 2) / 2**0.5, *np.eye(3)[row % 3]])
        assert moment.recent[-1].reward == (moment.recent[-1].arm == row % 2)


def test_a_closing_total_is_no_example_and_nan_is_a_blank():
    write("class,size", [("a", 1), ("b", 3), ("a", "NaN"), ("b", "?"), ("Total", 4)])
    scenario = scenario_of(label="class")
    assert scenario.arm_names == ["a", "b"] and scenario.context.rows.cells.ravel().tolist() == [-1, 1, 0, 0]


def test_saved_results_hold_no_rows_and_replay_only_beside_the_same_table():
    labelled()
    results = run(Experiment(scenario=scenario_of(label="species"), policy="linucb", runs=4, steps=50))
    export(results, "saved.json")
    assert "c2" not in Path("saved.json").read_text().replace(results.experiment.scenario.context.digest, "")
    assert np.array_equal(run(load_results("saved.json").experiment).totals, results.totals)
    labelled(rows=100)
    opened = load_results("saved.json")
    assert verdict(opened) == verdict(results)
    with pytest.raises(InputError, match="put the same table, unchanged"):
        Replay(opened.experiment)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--label note", ["5,000 values in 5,000 rows"]),
        ("--label constant", ["only one value"]),
        ("--label specie", ["Did you mean 'species'"]),
        ("--label species --features length,species", ["is the label"]),
        ("--label species --features note", ["over 2,000 features", "'note' alone has 5,000 values"]),
        ("--label species --arm colour", ["cannot be combined"]),
        ("--features length", ["--label"]),
        ("--arm colour --reward twice --user none --segment note", ["5,000 values", "too many"]),
        ("--arm colour --reward twice --user none --segment constant", ["only one value"]),
        ("--arm colour --reward twice --segment colour", ["different columns"]),
    ],
)
def test_a_column_that_cannot_serve_is_refused_with_the_cause(cli, options, words):
    labelled(rows=5000)
    cli("run", "--data", "table.csv", *options.split()).assert_refused(*words)
