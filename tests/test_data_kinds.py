"""The kinds of table that people export. Each is read right, or asked about and then read right."""

import gzip
import io
import shlex
import sys
from pathlib import Path

import duckdb
import openpyxl
import pytest

from bandit_core.data.reader import read_observations

QUICK = ("--policy", "thompson", "--runs", 2, "--steps", 5, "--json")
AB = {"A": (4000, 0.03), "B": (4100, 0.04)}


def table(text):
    """Rows are parted by " / "."""
    return text.replace(" / ", "\n") + "\n"


@pytest.fixture
def run_on(cli):
    def call(text, options=""):
        Path("t.csv").write_text(table(text), encoding="utf-8")
        return cli("run", "--data", "t.csv", *shlex.split(options), *QUICK)

    return call


def arms_of(finished):
    return {arm["name"]: (arm["count"], pytest.approx(arm["mean"])) for arm in finished.json["data"]["arms"]}


CLEAR = {
    "outcomes counted": "arm,bought,users / A,yes,120 / A,no,3880 / B,yes,164 / B,no,3936",
    "outcomes as 0 and 1": "variant,converted,n / A,0,3880 / A,1,120 / B,0,3936 / B,1,164",
    "successes and failures": "arm,converted,not_converted / A,120,3880 / B,164,3936",
    "failures in several rows": "arm,successes,failures / A,100,3000 / A,20,880 / B,164,3936",
    "measures as rows": ",A,B / Visitors,4000,4100 / Conversions,120,164",
    "measures as rows, with extras": "Metric,A,B,Total,Lift / Users,4000,4100,8100, / Orders,120,164,284,37% "
    "/ CR,3%,4%,,",
    "outcomes as rows": "Outcome,A,B / Clicked,120,164 / Did not click,3880,3936",
    "a total as the trials": ",A,B / Converted,120,164 / Total,4000,4100",
    "measures as rows by day": "day,metric,A,B / 1,views,3000,3100 / 1,clicks,100,99 "
    "/ 2,views,1000,1000 / 2,clicks,20,65",
    "a pair of columns for each arm": "date,A views,A clicks,B views,B clicks / 2026-01-01,3000,100,3100,99 "
    "/ 2026-01-02,1000,20,1000,65",
    "subtotals by name": "variant,os,users,orders / A,x,1000,20 / A,y,3000,100 / A Total,,4000,120 / B,x,1000,64 "
    "/ B,y,3100,100 / Total for B,,4100,164 / Grand Total,,8100,284",
    "subtotals left blank": "variant,os,users,orders / A,,4000,120 / A,x,1000,20 / A,y,3000,100 / B,,4100,164 "
    "/ B,x,1000,64 / B,y,3100,100 / ,,8100,284",
    "subtotals called all": "variant,os,users,orders / A,All systems,3990,120 / A,x,1000,20 / A,y,3000,100 "
    "/ B,All systems,4090,164 / B,x,1000,64 / B,y,3100,100",
    "subtotals in another language": "variant,os,users,orders / A,x,1000,20 / A,y,3000,100 / A,tous,4000,120 "
    "/ B,x,1000,64 / B,y,3100,100 / B,tous,4100,164",
    "subtotals without their arm": "variant,os,users,orders / A,x,1000,20 / A,y,3000,100 / Subtotal,,4000,120 "
    "/ B,x,1000,64 / B,y,3100,100 / Subtotal,,4100,164 / Total,,8100,284",
    "subtotals by date": "date,variant,users,orders / 2026-01-01,A,3000,100 / 2026-01-01,B,3100,100 "
    "/ 2026-01-01,All,6100,200 / 2026-01-02,A,1000,20 / 2026-01-02,B,1000,64 / 2026-01-02,All,2000,84",
    "a total in another language": "variant,users,orders / A,4000,120 / B,4100,164 / Ensemble,8100,284",
    "a pivot table": "variant,os,users,orders / A,x,1000,20 / ,y,3000,100 / A Total,,4000,120 / B,x,1000,64 "
    "/ ,y,3100,100 / B Total,,4100,164",
    "rates": 'Variant,Sessions,Conversion rate / A,"4,000",3.00% / B,"4,100",4.00%',
    "rates as fractions": "variant,impressions,ctr / A,4000,0.03 / B,4100,0.04",
    "rates in percent": "variant;visitors;conversion (%) / A;4.000;3,0 / B;4.100;4,0",
    "a rate and money beside the successes": "ad,views,clicks,CTR,cost / A,4000,120,3%,$51.20 / B,4100,164,4%,$60.00",
    "an id beside the name": "ad_id,ad_name,views,clicks / 71,A,4000,120 / 72,B,4100,164",
    "letter case": "variant,users,orders / A,2000,100 / a. ,1000,20 / Ａ,1000,0 / B,4100,164",
    "a paused arm": "variant,users,orders / A,4000,120 / C,0,0 / D,, / B,4100,164",
    "comments": "# Spring, final / variant,users,orders / A,4000,120 / # B is new / B,4100,164 / # by day, sampled",
    "a crosstab": "variant,0,1,All / A,3880,120,4000 / B,3936,164,4100 / All,7816,284,8100",
    "a crosstab on its side": "Converted,A,B / No,3880,3936 / Yes,120,164",
    "a compact pivot table": "Row Labels,Sum of users,Sum of orders / A,4000,120 / x,1000,20 / y,3000,100 / B,4100,164 "
    "/ x,1000,64 / y,3100,100 / Grand Total,8100,284",
    "segments that overlap": "variant,segment,users,orders / A,All users,4000,120 / A,Mobile,3000,80 / A,New,2500,70 "
    "/ B,All users,4100,164 / B,Mobile,3000,90 / B,New,2500,99",
    "visitors without an arm": "variant,users,orders / A,4000,120 / (not set),30,20 / B,4100,164",
    "a footer": "variant,users,orders / A,4000,120 / B,4100,164 /  / Source: our shop",
    "a blank that hardly matters": "variant,users,orders / A,4000,120 / A,30, / B,4100,164",
}


@pytest.mark.parametrize("kind", CLEAR)
def test_a_table_with_one_reading_is_read(run_on, kind):
    assert arms_of(run_on(CLEAR[kind])) == AB


@pytest.mark.parametrize(
    ("text", "arms"),
    [
        ("arm,n,mean,sd / A,100,1.84,22 / A,300,2.84,22 / B,50,-3,1", {"A": (400, 2.59), "B": (50, -3)}),
        ("ad,views,conversions / A,400,12.5 / B,300,6.0", {"A": (400, 0.03125), "B": (300, 0.02)}),
        ("ad_id,action / A,1 / B,0 / A,0 / B,0", {"A": (2, 0.5), "B": (2, 0)}),
        ("ad,views,clicks / #1,10,1 / #ff0000,10,2", {"#1": (10, 0.1), "#ff0000": (10, 0.2)}),
        ("ad,views,clicks / Total Recall,10,1 / All in,30,2", {"Total Recall": (10, 0.1), "All in": (30, 2 / 30)}),
        ("arm,n,wins / B,10,1 / C,10,1 / control,20,2", {"B": (10, 0.1), "C": (10, 0.1), "control": (20, 0.1)}),
        ("user,group,sessions,bought / 1,A,3,1 / 2,A,9,0 / 3,B,4,1", {"A": (2, 0.5), "B": (1, 1)}),
        ("variant,n,total_revenue,sd_revenue / A,500,5000,40 / B,400,4400,41", {"A": (500, 10), "B": (400, 11)}),
        ("variant,rating,count / A,1,10 / A,3,10 / A,5,20 / B,1,4 / B,3,6 / B,5,10", {"A": (40, 3.5), "B": (20, 3.6)}),
        ("A,B / 1,5 / 3, / 2,", {"A": (3, 2), "B": (1, 5)}),
    ],
)
def test_a_look_alike_is_taken_for_what_it_is(run_on, text, arms):
    assert arms_of(run_on(text)) == arms


EVENTS = "visitor,group,action / 1,old,view / 2,old,view / 2,old,click / 3,new,view / 3,new,click / 3,new,click"
RUNNING = (
    "day,variant,users,orders / 13/01/2026,A,4000,120 / 13/01/2026,B,4100,164 / 02/01/2026,A,100,20 "
    "/ 02/01/2026,B,100,5 / 09/01/2026,A,2000,90 / 09/01/2026,B,2000,70"
)
USERS = "user_id,variant,revenue / u1,A,0 / u1,A,5 / u1,A,7 / u2,A,0 / u3,B,3 / u4,B,9 / u4,A,100"
ASKED = {
    "blanks as zeros": (
        "ad,day,views,clicks / A,1,3950, / A,2,50,120e-1 / B,1,4100,164",
        "--blank zero",
        {"A": (4000, 0.003), "B": (4100, 0.04)},
    ),
    "blanks as missing": (
        "variant,revenue / A,30 / A, / B,20 / B,NA / B,22",
        "--blank skip",
        {"A": (1, 30), "B": (2, 21)},
    ),
    "gaps in a column": ("A,B / 1,0 / ,1 / 1,1", "--blank zero", {"A": (3, 2 / 3), "B": (3, 2 / 3)}),
    "named outcomes": (
        "Banner,Click,Rate / A,Click,120 / A,No-click,3880 / B,Click,164 / B,No-click,3936",
        "--reward Click --success Click",
        None,
    ),
    "counted events": (
        "variant,event,count / A,click,120 / A,impression,4000 / B,click,164 / B,impression,4100",
        "--reward event --success click --trial impression",
        AB,
    ),
    "a log of events": (EVENTS, "--reward action --success click --user visitor", {"old": (2, 0.5), "new": (1, 1)}),
    "outcomes in words": (
        "variant,status / A,paid / A,left / B,left / B,left",
        "--reward status --success paid",
        {"A": (2, 0.5), "B": (2, 0)},
    ),
    "running totals": (RUNNING, "--cumulative", AB),
    "totals that happen to grow": (RUNNING, "--no-cumulative", {"A": (6100, 230 / 6100), "B": (6200, 239 / 6200)}),
    "running counts of events": (
        "day,arm,event,n / 1,A,view,9 / 1,A,click,1 / 2,A,view,20 / 2,A,click,4",
        "--reward event --success click --trial view",
        None,
    ),
    "running totals that dip": (RUNNING + " / 10/01/2026,A,1990,89", "--cumulative", AB),
    "an arm named only on arrival": (
        "user,variant,event / 1,A,exposure / 2,B,exposure / 3,B,exposure / 2,,purchase / 9,,purchase",
        "--reward event --success purchase --user user",
        {"A": (1, 0), "B": (2, 0.5)},
    ),
    "two metrics": (
        "variant,Goal,users,conversions / A,Signup,4000,900 / B,Signup,4100,800 / A,Order,4000,120 / B,Order,4100,164",
        "--where Goal=Order",
        AB,
    ),
    "two experiments": ("experiment,arm,n,wins / x,A,4000,120 / x,B,4100,164 / y,A,90,8", "--where experiment=x", AB),
    "before and after": (
        "period,arm,n,wins / pre,A,90,8 / post,A,4000,120 / post,B,4100,164",
        "--where period=post",
        AB,
    ),
    "a sum and a mean": ("variant,count,sum,mean / A,4000,120,0.03 / B,4100,164,0.04", "--reward sum", AB),
    "repeated users": (USERS, "--user user_id", {"A": (2, 6), "B": (1, 3)}),
    "repeated rows": (USERS, "--user none", {"A": (5, 22.4), "B": (2, 6)}),
    "a numbered arm": (
        "Size,Promotion,Sales / S,1,40 / S,2,30 / L,1,70 / L,2,60 / S,1,43 / L,2,57",
        "--reward Sales",
        None,
    ),
    "an arm that is an id": (
        "phase,flow_id,converted / x,A,0 / y,A,1 / y,B,1 / y,B,1",
        "--arm flow_id",
        {"A": (2, 0.5), "B": (2, 1)},
    ),
    "a group of ages": (
        "group,layout,clicked / young,A,1 / old,A,0 / young,B,1 / old,B,1",
        "--arm layout",
        {"A": (2, 0.5), "B": (2, 1)},
    ),
    "a campaign of colours": (
        "campaign,colour,views,clicks / x,A,4000,120 / x,B,2000,64 / y,B,2100,100",
        "--arm colour",
        AB,
    ),
    "an unknown figure": ("variant,visitors,Umsatz / A,4000,120 / B,4100,164", "--reward Umsatz", AB),
    "a total that is off": (
        "variant,users,orders / A,4000,120 / B,4100,164 / Total,8000,284",
        "--where 'variant!=Total'",
        AB,
    ),
}


@pytest.mark.parametrize("kind", ASKED)
def test_a_table_with_two_readings_is_asked_about(run_on, kind):
    text, answer, arms = ASKED[kind]
    run_on(text).assert_refused(answer)
    if arms:
        assert arms_of(run_on(text, answer)) == arms


@pytest.mark.parametrize(
    ("kind", "first", "second", "arms"),
    [
        ("named outcomes", "--success Click", "--count Rate", AB),
        ("running counts of events", "--success click --trial view", "--cumulative", {"A": (20, 0.2)}),
        ("a numbered arm", "--reward Sales", "--arm Promotion", {"1": (3, 51), "2": (3, 49)}),
    ],
)
def test_questions_come_one_at_a_time(run_on, kind, first, second, arms):
    run_on(ASKED[kind][0], first).assert_refused(second)
    assert arms_of(run_on(ASKED[kind][0], f"{first} {second}")) == arms


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ('variant,visitors,revenue / A,10000,"8,450" / B,10000,"8,900"', "", "for each visitor"),
        ("variant,visitors,takings / A,10000,$845 / B,10000,$890", "", "for each visitor"),
        ("variant,visitors,score / A,100,8.5 / B,100,8.9", "--reward score", "for each visitor"),
        ("variant,visitors,Conversion value / A,10000,845 / B,10000,890", "", "for each visitor"),
        (",Control,Variant / Visitors,4000,4100 / Revenue,120,164", "", "for each visitor"),
        ("variant,n,mean / A,100,0.84 / B,100,0.89", "", "mean, sd and count"),
        ("variant,users,orders_per_user / A,5000,1.4 / B,5000,1.5", "", "mean, sd and count"),
        ("variant,n,revenue,sd / A,50,14,3 / B,50,15,4", "", "a mean or a sum"),
        (
            "arm,users,orders,avg_order,sd / A,500,20,50,9 / B,500,15,53,8",
            "--reward avg_order",
            "orders or --count users",
        ),
        ("variant,converted,proportion / A,0,0.9 / A,1,0.1 / B,0,0.8 / B,1,0.2", "--reward converted", "no count"),
        ("variant,users,conversions / A,12.5K,500 / B,12.4K,600", "", "Line 2: '12.5K'"),
        ("variant,ctr / A,3% / A,4% / B,5%", "", "rates, with no count"),
        (",A,B / Visitors,40,41 / Conversions,120,4", "", "Column 'A': more successes"),
        ("day,A,B / " + " / ".join(f"{day},{7 * day},{9 * day}" for day in range(1, 7)), "", "only ever grow"),
        ("day,arm,n,wins / 1,A,9,2 / 2,A,5,3", "--cumulative", "not a running total"),
        (EVENTS, "--success clik --reward action", "Did you mean 'click'"),
        (EVENTS, "--success click --trial view --user none", "2 successes in 1 trial"),
        (EVENTS, "--trial view", "--success"),
        (CLEAR["rates"], "--where Variant", "COLUMN=VALUE"),
        (CLEAR["rates"], "--where Variant=Z", "is never 'z'"),
        (CLEAR["rates"], "--control Z", "no arm 'Z'"),
        (CLEAR["rates"], "--blank maybe", "'zero' or 'skip'"),
        (CLEAR["rates"], "--sheet Z", "not a workbook"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(run_on, text, options, words):
    run_on(text, options).assert_refused(words)


def test_users_in_two_arms_are_left_out_and_counted(run_on):
    data = run_on(USERS, "--user user_id").json["data"]
    assert data["skipped"] == {"user in two arms": 2}
    assert data["notes"] == ["Counted 3 users once each.", "Left out 1 user who met more than one arm."]


def test_filters_combine(run_on):
    text = "arm,os,n,wins / A,x,4000,120 / A,y,7,1 / B,X,4100,164 / C,x,9,2 / $multiple,x,3,1"
    assert arms_of(run_on(text, "--where os=x --where 'arm!=$multiple' --where 'ARM != c'")) == AB
    assert arms_of(run_on(text, "--where arm=A --where arm=B --where os!=y")) == AB


def test_joiners_stay_in_names(cli):
    names = ["Dev 👩\u200d💻", "می\u200cخرم"]
    Path("t.csv").write_text(table(f"arm,n,wins / {names[0]},40,8 / {names[1]},40,9 / \u202eevil,40,9"), "utf-8")
    out = cli("run", "--data", "t.csv", "--runs", 2).out
    assert all(name in out for name in names) and "?evil" in out


CLEAN = [["variant", "visitors", "conversions"], ["A", 4000, 120], ["B", 4100, 164]]
CLEAN_TEXT = "".join(",".join(map(str, row)) + "\n" for row in CLEAN)


def write_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.jsonl", "t.jsonl.gz", "t.csv.gz", "-"])
def test_other_formats_give_the_same_arms(cli, monkeypatch, name):
    Path("clean.csv").write_text(CLEAN_TEXT)
    if name == "-":
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN_TEXT.encode()))))
    elif name == "t.xlsx":
        write_workbook(name, Results=[["Spring test"], [], *CLEAN])
    else:
        duckdb.execute(f"COPY (FROM 'clean.csv') TO '{name}'")
    assert arms_of(cli("run", "--data", name, *QUICK)) == AB
    if name != "-":
        Path(name).write_bytes(Path(name).read_bytes()[:-30])
        cli("run", "--data", name).assert_refused(name, "damaged")


def test_a_workbook_with_several_sheets_is_asked_about(cli):
    write_workbook("t.xlsx", Notes=[["hello"]], Data=[["arm", "reward"], [1, 1.125], [1, 2.125], [2, 3.125]])
    cli("run", "--data", "t.xlsx").assert_refused("--sheet Notes or --sheet Data")
    assert arms_of(cli("run", "--data", "t.xlsx", "--sheet", "data", *QUICK)) == {"1": (2, 1.625), "2": (1, 3.125)}


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.jsonl"])
def test_a_temporary_folder_is_not_taken_for_a_partition(monkeypatch, name):
    Path("clean.csv").write_text(CLEAN_TEXT)
    duckdb.execute(f"COPY (FROM 'clean.csv') TO '{name}'")
    Path("job=7").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(Path("job=7").resolve()))
    assert [arm.count for arm in read_observations(Path(name)).arms] == [4000, 4100]


def test_an_experiment_file_is_asked_in_its_own_words(cli):
    Path("t.csv").write_text(table(ASKED["blanks as missing"][0]))
    experiment = 'policy = [{name = "ucb1"}]\n[scenario.data]\nfile = "t.csv"\n'
    Path("e.toml").write_text(experiment)
    cli("run", "e.toml").assert_refused('blank = "zero"', "[scenario.data]")
    Path("e.toml").write_text(experiment + 'blank = "zero"')
    assert arms_of(cli("run", "e.toml", *QUICK)) == {"A": (2, 15), "B": (3, 14)}
    assert arms_of(cli("run", "e.toml", "--blank", "skip", *QUICK)) == {"A": (1, 30), "B": (2, 21)}


@pytest.mark.parametrize(
    ("text", "means"), [(USERS + " / u5,B,", [22.4, 6]), ("plan,step,kind,spend / x,1,1,4 / y,2,1,6 / x,3,2,8", [6, 6])]
)
def test_a_format_1_experiment_reads_its_table_as_it_did(cli, text, means):
    Path("t.csv").write_text(table(text))
    Path("e.toml").write_text('format = 1\npolicy = [{name = "ucb1"}]\n[scenario.data]\nfile = "t.csv"\n')
    assert [mean for _, mean in arms_of(cli("run", "e.toml", *QUICK)).values()] == means
