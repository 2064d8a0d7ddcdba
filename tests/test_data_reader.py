"""Reading a user's table: the three shapes, the choice of columns, untidy files and refusals."""

import pytest

from bandit_core.common.errors import InputError
from bandit_core.data.observations import ObservedArm
from bandit_core.data.questions import Question
from bandit_core.data.reader import read_observations

TOTALS = "headline,impressions,clicks\nCafé,4000,100\nThé,500,25\n"
ARMS = (ObservedArm("Café", 4000, 0.025), ObservedArm("Thé", 500, 0.05))


@pytest.fixture
def read(tmp_path):
    def read_table(content, **options):
        path = tmp_path / "results [*].csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_observations(path, **options)

    return read_table


def summary(observations):
    return [(arm.name, arm.count, arm.mean) for arm in observations.arms]


def amounts(observations):
    return [arm.amounts.tolist() for arm in observations.arms]


def test_totals_add_up_each_arms_rows(read):
    found = read("date,ad,views,clicks\n1.08.2024,B,100,5\n1.08.2024,A,50,1\n2.08.2024,B,,\n3.08.2024,B,300,15\n")
    assert summary(found) == [("B", 400, 0.05), ("A", 50, 0.02)]
    assert (found.shape, found.columns) == ("totals", {"arm": "ad", "reward": "clicks", "count": "views"})
    assert (found.rows_used, found.skipped) == (3, {"no count": 1})


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("True", "FALSE"), ("Yes", " no"), ("1.0", "0.0")])
def test_a_binary_log_keeps_no_values(read, yes, no):
    found = read(f"user_id,group,bought\n7,new,{yes}\n8,old,{no}\n9,new,{no}\n")
    assert found.arms == (ObservedArm("new", 2, 0.5), ObservedArm("old", 1, 0.0))
    assert (found.shape, found.binary) == ("log", True)


def test_a_real_valued_log_keeps_each_arms_values_and_sorts_numbered_arms(read):
    found = read("arm,reward\n10,1.5\n2,1\n10,-0.5\n,3\n2,n/a\n\n2,0\nTotal,5\n", blank="skip")
    assert (summary(found), amounts(found)) == ([("2", 2, 0.5), ("10", 2, 0.5)], [[0, 1], [-0.5, 1.5]])
    assert (found.rows_used, found.skipped) == (4, {"blank": 1, "total": 1, "no arm": 1, "no reward": 1})


@pytest.mark.parametrize("leading", ["", "id", "Day", "Unnamed: 0", "Runde"])
def test_columns_may_differ_in_length_and_follow_an_index(read, leading):
    found = read(f"{leading},control,treatment\n1,2.5,1\n2,3.5,\n3,6\n")
    assert (summary(found), amounts(found)) == ([("control", 3, 4), ("treatment", 1, 1)], [[2.5, 3.5, 6], [1]])
    assert (found.shape, found.columns) == ("columns", {})


def test_summary_rows_under_columns_are_skipped(read):
    found = read("day,A,B\n1,1,0\n2,1,1\nTotal,2,1\nAverage,1,0.5\n")
    assert (summary(found), found.skipped) == ([("A", 2, 1.0), ("B", 2, 0.5)], {"total": 2})


def test_columns_may_be_named_by_numbers(read):
    assert summary(read("20,5\n1,0\n1,1\n")) == [("5", 2, 0.5), ("20", 2, 1.0)]


def test_a_long_log_is_read_beyond_its_sample(read):
    found = read("arm,reward\n" + "A,1\nB,0\n" * 50_000 + "C,0.5\n")
    assert summary(found) == [("A", 50_000, 1.0), ("B", 50_000, 0.0), ("C", 1, 0.5)]
    assert amounts(found)[0] == [1] * 50_000


UNTIDY = {
    "tabs": TOTALS.replace(",", "\t"),
    "semicolons and thousands points": TOTALS.replace(",", ";").replace("4000", "4.000"),
    "thousands commas": TOTALS.replace("4000", '"4,000"'),
    "thousands spaces": TOTALS.replace("4000", "4\xa0000"),
    "byte-order mark": TOTALS.encode("utf-8-sig"),
    "Windows-1252": TOTALS.encode("cp1252"),
    "UTF-16": TOTALS.encode("utf-16"),
    "mixed line ends": TOTALS.replace("\n", "\r\n", 2),
    "case, spaces and order": "CLICKS , Headline, Impressions\n100, Café ,4000\n25, Thé,500",
    "blank rows": "\n" + TOTALS.replace("\n", "\n\n,,\n"),
    "title": "Spring test, final\nExported,2024-03-01\n\n" + TOTALS,
    "title with other separators": "Clicks, views, and more, by headline\n" + TOTALS.replace(",", ";"),
    "repeated header": TOTALS.replace("Thé", "\ufeffHeadline,Impressions,Clicks\nThé"),
    "header stuck to a row": TOTALS.replace("\nThé", "headline,impressions,clicks\nThé"),
    "total by another name": TOTALS + "All headlines,4500,125\n",
    "total": TOTALS + "Total,4500,125\n",
}


@pytest.mark.parametrize("form", UNTIDY)
def test_an_untidy_file_gives_the_same_arms(read, form):
    assert read(UNTIDY[form]).arms == ARMS


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("arm;reward\nA;1,250\nA;0,5\nA;1.000,5\n", (1.25, 0.5, 1000.5)),
        ('arm,reward\nA,"1,250"\nA,$0.5\nA,−2e3\n', (1250, 0.5, -2000)),
        ("arm,reward\nA,1.250\nA,2.500\n", (1.25, 2.5)),
        ("A;B;C\n1,5;2,5;3,5\n1,1;2,2;3,3\n", (1.5, 1.1)),
        ("A;B\n1,250;0,5\n2,500;1\n", (1.25, 2.5)),
    ],
)
def test_one_clear_number_settles_the_decimal_mark(read, content, values):
    assert amounts(read(content))[0] == sorted(values)


def test_a_real_choice_is_offered_and_an_option_settles_it(read):
    content = "userid,version,rounds,retention_1,retention_7\n1,a,3,True,False\n2,b,9,True,True\n3,a,4,False,False\n"
    with pytest.raises(Question, match="--reward retention_1 or --reward retention_7") as caught:
        read(content)
    assert [answer.options["reward"] for answer in caught.value.answers] == ["retention_1", "retention_7", "rounds"]
    assert summary(read(content, reward=" RETENTION_7 ")) == [("a", 2, 0.0), ("b", 1, 1.0)]
    with pytest.raises(InputError, match="Did you mean 'version'"):
        read(content, arm="verison")


def test_the_user_decides_between_totals_and_a_log(read):
    content = "arm,views,converted\nA,3,1\nA,1,0\nB,5,1\n"
    with pytest.raises(Question, match="--count views or --count none"):
        read(content)
    assert summary(read(content, count="views")) == [("A", 4, 0.25), ("B", 5, 0.2)]
    assert summary(read(content, count="none")) == [("A", 2, 0.5), ("B", 1, 1.0)]


@pytest.mark.parametrize(
    ("content", "question"),
    [
        ("price,bought\n5,1\n9,0\n5,0\n", "--arm"),
        ("country,layout,clicked\nFR,x,1\nDE,y,0\n", "--arm layout or --arm country"),
        ("Seite,Aufrufe,Klicks\nx,100,3\ny,90,4\n", "--reward Aufrufe or --reward Klicks"),
    ],
)
def test_unfamiliar_columns_are_asked_about(read, content, question):
    with pytest.raises(Question, match=question):
        read(content)


REFUSED = [
    ('Title\n\narm,n,wins\n"two\nlines",5,1\n\nB,5,6\n', "Line 7: more successes"),
    ("arm,n,wins\nA,0,0\n", "No row has an arm, a trial and a reward"),
    ('arm,n,wins\n"a\nb",5,1\n"c"d,5,1\n', "Line 4: a stray quote"),
    ('arm,reward\n"a\nb",1\n' + "A,1\n" * 200 + "B,1,2,3,4\n", "Line 204: more cells"),
    (TOTALS + "x" * 2_100_000 + ",5,1\n", "Line 4: the row is over the limit of 2 MB"),
    ("arm,reward\nA,1\nA,2\nA,1_5\n", "Line 4: '1_5' .* not a finite number"),
    (TOTALS + "Eau,-5,0\n", "Line 4: 'impressions' is -5"),
    (TOTALS + "Eau,5.5,1\n", "Line 4: 'impressions' is 5.5"),
    (TOTALS + "Total,9000,125\n", "Line 4: this total is not the sum"),
    ("A,B\n1,2\n5,3\n2,2\n8,7\n", "Line 5: this row is the total"),
    ("arm,reward\nA,1\nTotal,1\nB,0\n", "Line 3: a total among the pulls"),
    (TOTALS + "Eau,4,000,7\n", "Line 4: more cells than the header"),
    (TOTALS + "Eau,40", "Line 4: .* cut off"),
    (TOTALS + '"Eau,40,1\nJus,50,2\n', "Line 4: a quote never closes"),
    (TOTALS + 'Eau,"40', "Line 4: a quote never closes"),
    ("Ad, new;Ad, old\n1,5;2,5\n1,1;2,2\n", "split in two ways"),
    ('arm,reward\nA,"1,250"\nA,3\n', "Line 2: '1,250' can be read in two ways"),
    ("arm,n,wins\nA,100.000,5.000\n", "can be read in two ways"),
    ("arm;reward\nA;0,5\nA;0.5\n", "Line 3: '0.5' .* written like the others"),
    ("arm,reward\nA,1\nA,NaN\n", "Line 3: 'NaN' .* not a finite number"),
    ("arm,reward\nA,1\nA,-inf\n", "Line 3: '-inf' .* not a finite number"),
    ("arm,reward\nA,1\nA,2e15\n", "Line 3: '2e15' .* beyond the limit"),
    ("ad,ctr\nA,0.02\nB,0.03\n", "one row and no count"),
    ("A,a\n1,0\n", "two columns are named"),
    ("A,1\nB,0\n", "Add a first row that names each column"),
    ("reward\n1\n0\n", "two or more columns"),
    ("arm,reward\n", "no rows of data"),
    (" \n", "is empty"),
    (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\x81\x9d", "Save it as CSV"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_bad_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert caught.value.field == "data"


@pytest.mark.parametrize("content", [TOTALS + "Eau,,\n", TOTALS + "Eau,0,0\n", "Café,Eau,Thé\n1,,0\n0,,1\n"])
def test_an_arm_without_data_is_left_out_by_name(read, content):
    found = read(content)
    assert ([arm.name for arm in found.arms], found.notes) == (["Café", "Thé"], ("Left out for lack of data: 'Eau'.",))


def test_missing_and_oversized_files_are_refused(tmp_path):
    path = tmp_path / "big.csv"
    with pytest.raises(InputError, match="no file at"):
        read_observations(path)
    with path.open("wb") as file:
        file.truncate(500_000_001)
    with pytest.raises(InputError, match="500 MB"):
        read_observations(path)
    path.unlink()


def test_too_many_arms_or_columns_are_refused(read):
    with pytest.raises(InputError, match="100,000 arms"):
        read("arm,reward\n" + "".join(f"a{number},1\n" for number in range(100_001)))
    with pytest.raises(InputError, match="1,000 columns"):
        read(",".join(f"a{number}" for number in range(1001)) + "\n" + ",".join("1" * 1001))
