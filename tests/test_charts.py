"""plotext aborts the process on bad numbers, so the property test runs in a process of its own."""

import subprocess
import sys

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_core.analysis.charts import Chart, Line
from bandit_tui.drawing.legend import legend
from bandit_tui.drawing.plot import Plot
from bandit_tui.drawing.rows import width_of

NUMBERS = st.floats() | st.sampled_from([0.0, 1.0, 1e12, 1e12 + 1, -1e-9])


@st.composite
def lines(draw):
    size = draw(st.integers(0, 12))
    column = st.lists(NUMBERS, min_size=size, max_size=size).map(lambda values: np.array(values, float))
    x, slot = np.sort(draw(column | st.just(np.arange(1.0, size + 1)))), draw(st.none() | st.integers(0, 20))
    band = draw(st.none() | st.tuples(column, column))
    return Line("line", x, draw(column), slot, band, draw(st.sampled_from([None, 0][: size + 1])))


RANGES = st.lists(st.floats(-1e15, 1e15) | st.integers(0, 12), min_size=2, max_size=2).map(sorted).map(tuple)
CHARTS = st.builds(Chart, st.just("y"), st.just("x"), RANGES, st.lists(lines(), max_size=4), *[st.booleans()] * 4)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(CHARTS, st.integers(1, 130), st.integers(1, 45), st.floats(0, 12))
def draw_any_chart(chart, width, height, step):
    rows = Plot(chart, width, height).rows(step, step)
    assert len(rows) == max(height, 2) and len(legend(chart, step)) == len(chart.lines)
    assert width < 40 or max(map(width_of, rows)) <= width


def test_any_numbers_can_be_drawn():
    done = subprocess.run([sys.executable, "-W", "ignore", __file__], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def text_of(rows):
    return ["".join(span.text for span in row) for row in rows]


def test_a_line_lies_where_its_ticks_say():
    def rows(share, height):
        line = Line("flat", np.arange(1, 101), np.full(100, share), 0)
        return text_of(Plot(Chart("y", "x", (0, 100), [line], share=True), 60, height).rows())

    for height in range(6, 30):
        ticks = {place: int(row.partition("%")[0]) for place, row in enumerate(rows(0, height)) if "%" in row}
        assert len(set(np.diff(list(ticks)))) == 1
        assert all("●" in rows(tick / 100, height)[place] for place, tick in ticks.items())


def test_of_hundreds_of_curves_the_extremes_and_the_chosen_one_are_drawn():
    x = np.arange(1, 101)
    lines = [Line(str(place), x, x * (place + 1.0), place, place=place) for place in range(300)]
    plot = Plot(Chart("y", "x", (0, 100), lines, front=1), 65, 12)
    assert plot.note == "41 of 300 curves" and {0, 1, 299} < {line.place for line in plot.chart.lines}


def test_the_playhead_hides_the_future_but_not_the_guide():
    x = np.arange(1, 101)
    plot = Plot(Chart("y", "x", (0, 100), [Line("guide", x, x * 0.0 + 9), Line("data", x, x * 0.0, 0)]), 65, 12)
    guide, data = (row[5:].strip() for row in text_of(plot.rows(until=50)[:-2]) if row[5:].strip())
    assert (len(guide), len(data.removesuffix(" data")), data[-4:]) == (55, 28, "data")


if __name__ == "__main__":
    draw_any_chart()
