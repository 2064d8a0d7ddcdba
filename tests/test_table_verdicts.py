"""What is claimed for a user's table: no more than it supports."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from bandit_core import Experiment, Replay, Scenario, ab_test, export, gains, load_results, run, verdict
from bandit_core.data.inference.truth import plausible_means

QUICK = ("--runs", 20, "--steps", 50)
RAMP_UP = """date,variant,visitors,conversions
2026-01-02,control,99000,2000
2026-01-02,treatment,1000,23
2026-01-03,control,50000,500
2026-01-03,treatment,50000,600
"""


def scenario_of(text, **keys):
    Path("t.csv").write_text(text, encoding="utf-8")
    return Scenario(data={"file": "t.csv"}, **keys)


def totals(*arms):
    return "variant,visitors,conversions\n" + "".join(f"{name},{count},{wins}\n" for name, count, wins in arms)


def revenue(*arms):
    rows = (f"{name},{amount:.2f}\n" for name, amounts in zip("ABCDE", arms, strict=False) for amount in amounts)
    return "variant,revenue\n" + "".join(rows)


def spending(chance, visitors, rate=0.05):
    """Most visitors buy nothing, and a few spend a great deal."""
    return (chance.random(visitors) < rate) * chance.lognormal(3, 1.3, visitors)


def gain_over_an_even_split(scenario, steps=4000, runs=200):
    (gain,) = gains(run(Experiment(scenario=scenario, policy=["thompson", "uniform"], steps=steps, runs=runs)))
    return gain


def report_on(cli, text, *options):
    Path("t.csv").write_text(text, encoding="utf-8")
    return cli("run", "--data", "t.csv", *options, "--json").json


@pytest.mark.parametrize("rates", [[0.05] * 2, [0.05] * 10, [0.05, 0.1], [0.05] * 4 + [0.15]], ids=str)
def test_claimed_gains_match_the_truth_that_tables_are_drawn_from(rates):
    chance, visitors = np.random.default_rng(0), 8000 // len(rates)
    truth = gain_over_an_even_split({"means": rates}, runs=2000).mean
    tables = [
        totals(*((f"V{arm}", visitors, chance.binomial(visitors, p)) for arm, p in enumerate(rates))) for _ in range(16)
    ]
    claims = [gain_over_an_even_split(scenario_of(text)) for text in tables]
    assert sum(claim.low <= truth <= claim.high for claim in claims) >= 14
    if len(set(rates)) == 1:
        assert np.mean([claim.mean for claim in claims]) < 4 and all(claim.low <= 0 for claim in claims)
    else:
        assert np.mean([claim.mean for claim in claims]) == pytest.approx(truth, rel=0.12)
        assert all(claim.low > 0 for claim in claims)


def test_revenue_from_equal_arms_shows_no_gain_and_a_real_lead_does():
    chance = np.random.default_rng(0)
    claimed_lifts = []
    for _ in range(12):
        scenario = scenario_of(revenue(*(spending(chance, 3000) for _ in range(3))))
        gain = gain_over_an_even_split(scenario)
        assert gain.low < 0 < gain.high and not scenario.evidence.ship
        claimed_lifts.append(gain.mean / (4000 * np.mean(scenario.mean_rewards)))
    assert np.mean(claimed_lifts) < 0.025  # the observed means would claim about 0.1
    scenario = scenario_of(revenue(spending(chance, 8000), spending(chance, 8000, rate=0.15)))
    assert gain_over_an_even_split(scenario).low > 0 and verdict(run(ab_test(scenario, 10)))[0].startswith("Ship B")


def test_the_drawn_truth_is_the_posterior_of_its_model():
    scenario = scenario_of(totals(("A", 2000, 100), ("B", 2000, 131), ("C", 500, 20)))
    counts, wins = np.array([2000, 2000, 500]), np.array([100, 131, 20])
    scores, errors = 2 * np.arcsin(np.sqrt((wins + 3 / 8) / (counts + 3 / 4))), (counts + 0.5) ** -0.5
    centres, taus = np.linspace(-1, 2, 6001)[:, None, None], np.geomspace(1e-4, 1, 50)[:, None]

    def likelihood(shift):
        return special.voigt_profile(scores + shift - centres, errors, taus).prod(axis=-1).sum()

    # Tweedie's formula gives each posterior mean from the slope of the likelihood.
    slopes = [(likelihood(1e-5 * unit) / likelihood(-1e-5 * unit) - 1) / 2e-5 for unit in np.eye(3)]
    drawn = 2 * np.arcsin(np.sqrt(plausible_means(scenario.observed)))
    assert drawn.mean(axis=1) == pytest.approx(scores + errors**2 * slopes, abs=0.001)


def test_two_lucky_visitors_prove_nothing(cli):
    report = report_on(cli, totals(("A", 1000, 400), ("B", 2, 2)), "--runs", 400)
    assert report["verdict"][0].startswith("Too early to say") and report["data"]["ship"] is None
    assert all(gain["low"] <= 0 <= gain["high"] for gain in report["gains"])
    assert report["data"]["arms"][1]["lift_low"] < 0


def test_the_table_speaks_first(cli):
    report = report_on(cli, totals(("Bold", 10_000, 800), ("Original", 10_000, 500)), *QUICK)
    bold, original = report["data"]["arms"]
    assert (report["data"]["control"], report["data"]["ship"], original["lift"]) == ("Original", "Bold", 0)
    katz = stats.contingency.relative_risk(800, 10_000, 500, 10_000).confidence_interval()
    assert [bold["lift"], bold["lift_low"], bold["lift_high"]] == pytest.approx(
        [0.6, katz.low - 1, katz.high - 1], abs=0.002
    )
    assert report["verdict"][0] == "Ship Bold: its chance of being the best arm is over 99%."
    out = cli("run", "--data", "t.csv", *QUICK, "--control", "bold").out
    assert out.index("-38% (-44% to -30%)") < out.index("Ship Bold") < out.index("Thompson gets") < out.index("Regret")
    assert report_on(cli, Path("t.csv").read_text(), *QUICK, "--goal", "minimize")["data"]["ship"] == "Original"


def test_nothing_is_shipped_blindly(cli):
    assert report_on(cli, totals(("A", 5000, 40)), *QUICK)["data"]["ship"] is None
    bounces = "variant,sessions,bounce rate\nA,5000,40%\nB,5000,50%\n"
    assert report_on(cli, bounces, *QUICK)["verdict"][0].startswith("Ship B only if more 'bounce rate' is better")
    assert report_on(cli, bounces, *QUICK, "--goal", "minimize")["verdict"][0].startswith("Ship A: ")


def test_the_next_split_is_thompsons(cli):
    arms = report_on(cli, totals(("A", 1000, 50), ("B", 1000, 60)), *QUICK)["data"]["arms"]
    b_wins = stats.beta(61, 941).expect(stats.beta(51, 951).cdf, lb=0, ub=0.2)
    assert [arm["next_share"] for arm in arms] == pytest.approx([1 - b_wins, b_wins], abs=0.01)
    assert 0.5 < arms[1]["p_best"] < b_wins and arms[0]["p_best"] + arms[1]["p_best"] == pytest.approx(1)


def test_amounts_below_zero_are_compared_by_their_difference(cli):
    arm = report_on(cli, "arm,n,mean,sd\nA,400,-5,10\nB,400,-2,10\n", *QUICK)["data"]["arms"][1]
    assert (arm["lift"], arm["difference"]) == (None, 3)
    assert arm["difference_high"] - 3 == pytest.approx(1.96 * 10 * (2 / 400) ** 0.5, rel=0.01)


def test_like_is_compared_with_like(cli):
    report = report_on(cli, RAMP_UP, *QUICK)
    control, treatment = report["data"]["arms"]
    assert control["mean"] > treatment["mean"] and report["data"]["ship"] == "treatment"
    mantel_haenszel = (23 * 0.99 + 600 * 0.5) / (2000 * 0.01 + 500 * 0.5)
    assert treatment["lift"] == pytest.approx(mantel_haenszel - 1)
    assert "differs by 'date'" in report["verdict"][1] and "too uneven" in report["verdict"][2]


def test_a_large_audience_that_an_arm_barely_met_leaves_the_winner_open(cli):
    report = report_on(cli, RAMP_UP.replace("date", "store").replace("2026-01-0", "s"), *QUICK)
    assert report["data"]["arms"][1]["lift"] == pytest.approx((0.023 + 0.012) / (2000 / 99000 + 0.01) - 1)
    assert report["data"]["ship"] is None and "differs by 'store'" in report["verdict"][1]


def simpsons_log(column, first, second):
    cells = [(first, "A", 900, 270), (first, "B", 100, 40), (second, "A", 100, 5), (second, "B", 900, 90)]
    rows = (f"{group},{arm},{int(row < wins)}\n" for group, arm, count, wins in cells for row in range(count))
    return f"{column},variant,converted\n" + "".join(rows)


def test_a_log_is_compared_within_days_and_devices_and_asked_about_the_rest(cli):
    for log in (("time", "2026-01-02 9:15", "2026-01-03T23:59:01Z"), ("device", "phone", "desk")):
        assert report_on(cli, simpsons_log(*log), *QUICK)["data"]["arms"][1]["lift"] == pytest.approx(50 / 35 - 1)
    text = simpsons_log("exit_page", "home", "cart")
    Path("t.csv").write_text(text)
    cli("run", "--data", "t.csv").assert_refused("--within exit_page", "--within none")
    lifts = [
        report_on(cli, text, *QUICK, "--within", word)["data"]["arms"][1]["lift"] for word in ("exit_page", "none")
    ]
    assert lifts == pytest.approx([50 / 35 - 1, 130 / 275 - 1])


def test_arms_that_never_ran_together_are_not_ranked(cli):
    report = report_on(cli, "date,arm,n,wins\n2026-01-01,A,9000,100\n2026-02-01,B,9000,900\n", *QUICK)
    assert report["data"]["ship"] is None and "never all ran on the same 'date'" in report["verdict"][0]


@pytest.mark.parametrize(("second", "uneven"), [(10_300, False), (10_600, True)])
def test_an_uneven_split_is_pointed_out(cli, second, uneven):
    report = report_on(cli, totals(("A", 10_000, 500), ("B", second, 500)), *QUICK)
    assert report["data"]["uneven_split"] == any("too uneven" in each for each in report["verdict"]) == uneven


def test_the_gains_are_paired_totals_and_the_verdict_quotes_them(cli):
    report = report_on(
        cli, totals(("A", 9000, 90), ("B", 9000, 300)), "--steps", 2000, "--runs", 200, "--out", "r.json"
    )
    results = load_results("r.json")
    assert [gain["against"] for gain in report["gains"]] == ["uniform", "explore-then-commit"]
    for gain in report["gains"]:
        paired = 2000 * (results.per_run("reward", "Thompson") - results.per_run("reward", gain["against_label"]))
        assert [gain["mean"], gain["low"], gain["high"]] == pytest.approx(
            [paired.mean(), *np.percentile(paired, [2.5, 97.5])]
        )
    even = report["gains"][0]
    assert even["mean"] == pytest.approx(results.difference("regret", "even split", "Thompson").mean, rel=0.05)
    assert (
        f"gets {even['mean']:.0f} more conversions (+{even['low']:.0f} to +{even['high']:.0f}) than an even"
        in report["verdict"][1]
    )


def test_the_verdict_and_the_table_agree_on_the_right_winner(cli):
    report = report_on(cli, totals(("A", 9000, 270), ("B", 9000, 360)), "--steps", 2000, "--runs", 300)
    shares = {each["label"]: each["found_best"] for each in report["policies"]}
    named = ["Thompson", "even split", report["gains"][1]["against_label"]]
    assert all(0.6 < shares[label] < 0.95 for label in named)
    assert report["verdict"][-1].endswith(", ".join(f"{label} {shares[label]:.1%}" for label in named) + ".")


def test_a_loss_and_a_saving_are_called_so(cli):
    text = totals(("A", 9000, 900), ("B", 9000, 3000))
    line_up = ("--policy", "epsilon-greedy epsilon=1", "--policy", "explore-then-commit pulls=50", "--steps", 1000)
    report = report_on(cli, text, *line_up)
    assert report["gains"][0]["high"] < 0 and re.search(
        r"gets 10\d fewer conversions \(-1\d\d to -\d\d\)", report["verdict"][1]
    )
    report = report_on(cli, text, "--goal", "minimize", "--steps", 1000)
    assert report["gains"][0]["low"] > 0 and re.search(r"gets 11\d fewer conversions", report["verdict"][1])


def test_the_test_gets_a_fair_size_that_follows_the_steps():
    experiment = ab_test(scenario_of(totals(("A", 50_000, 2400), ("B", 50_000, 4000))), 20_000)
    longer = experiment.edit(steps=60_000)
    assert longer.policy == ab_test(experiment.scenario, 60_000).policy != experiment.policy
    ours = run(longer.edit(runs=300))
    grid = run(longer.edit(runs=300, policy="explore-then-commit pulls=50,100,200,400,800,1600,3200"))
    assert min(each["regret"] for each in ours.summary()[2:]) < 1.1 * min(each["regret"] for each in grid.summary())
    own = experiment.edit(policy="explore-then-commit pulls=10,20,30")
    assert own.edit(steps=60_000).policy == own.policy


def test_the_horizon_is_the_tables_own_or_the_cut_comes_first(cli):
    assert ab_test(scenario_of(totals(("A", 700_000, 9000), ("B", 700_001, 9000)))).steps == 1_400_001
    assert ab_test(scenario_of(totals(("A", 70, 9), ("B", 70, 9)))).steps == 140
    huge = totals(("A", 5_000_000, 9000), ("B", 5_000_000, 9000))
    notice = "The simulation is cut to 2,000,000 of the table's 10,000,000 visitors"
    assert report_on(cli, huge, "--runs", 1, "--policy", "uniform")["verdict"][0].startswith(notice)
    assert cli("run", "--data", "t.csv", "--runs", 1, "--policy", "uniform").out.splitlines()[1].startswith(notice)


def test_each_run_has_its_own_truth_unless_the_observed_one_is_asked_for(cli):
    drawn = ab_test(scenario_of(totals(("A", 100, 10), ("B", 100, 30))))
    truths = [Replay(drawn, 0, number).at(0).truth.tolist() for number in (0, 1, 1)]
    assert truths[0] != truths[1] == truths[2] == Replay(drawn.edit(runs=2), 1, 1).at(0).truth.tolist()
    options = ("--policy", "thompson", *QUICK)
    report = report_on(cli, Path("t.csv").read_text(), "--truth", "observed", *options)
    assert report["policies"] == cli("run", "--means", "0.1,0.3", *options, "--json").json["policies"]
    assert 'truth = "observed"' in report["verdict"][1]


def test_amounts_keep_their_shape_around_the_drawn_mean():
    amounts = spending(np.random.default_rng(1), 5000).round(2)
    experiment = Experiment(scenario=scenario_of(revenue(amounts)), policy="uniform", steps=400_000, runs=1)
    replay = Replay(experiment)
    paid = np.array([pull.reward for pull in replay.pulls()]) - replay.at(0).truth[0] + amounts.mean()
    assert (paid.mean(), paid.std(), stats.skew(paid)) == pytest.approx(
        (amounts.mean(), amounts.std(), stats.skew(amounts)), rel=0.1
    )
    for limit in (0.01, 10, 30, 100):
        assert np.mean(paid > limit) == pytest.approx(np.mean(amounts > limit), rel=0.25)


def test_exports_hold_no_amounts_and_no_path_yet_run_again(cli, tmp_path):
    amounts = np.random.default_rng(2).lognormal(4, 1, (2, 3000)).round(2)
    first = report_on(cli, revenue(*amounts), *QUICK, "--out", "r.json", "--out", "r.md")
    report_on(cli, revenue(*amounts), *QUICK, "--out", "all.json", "--keep-amounts")
    Path("t.csv").unlink()
    for text in (json.dumps(first), Path("r.json").read_text(), Path("r.md").read_text()):
        assert tmp_path.name not in text
    saved = json.loads(Path("r.json").read_text())["data"]["arms"][0]
    assert "values" not in saved and len(saved["sketch"]["scores"]) < 120
    assert json.loads(Path("all.json").read_text())["data"]["arms"][0]["values"] == sorted(amounts[0])
    results = load_results("r.json")
    assert np.array_equal(run(results.experiment).totals, results.totals) and verdict(results) == first["verdict"]


def test_a_report_and_a_figure_carry_the_verdict():
    results = run(ab_test(scenario_of(totals(("A|[x](y) <b>", 9000, 90), ("*B*", 9000, 300))), 500).edit(runs=100))
    export(results, "r.md")
    export(results, "r.svg")
    page = Path("r.md").read_text(encoding="utf-8")
    assert r"| A\|\[x\](y) \<b> | 9,000 | 0.01000 | control | <1% | <1% | 90 |" in page
    assert r"**Ship \*B\*: its chance of being the best arm is over 99%.**" in page
    assert all(sentence in page for sentence in verdict(results)[1:]) and "## Caveats" in page
    figure = Path("r.svg").read_text()
    assert "Ship *B*: its chance of being the best arm is over 99%." in figure and "Over 500 visitors" in figure
