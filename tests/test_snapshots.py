from pathlib import Path

import pytest
from driving import User, at_both_sizes, make_app, settle

SCENES = {
    "live": ("testbed", 412, []),
    "live-bounds": ("switching", 2300, ["b", "c"]),
    "live-ridges": ("portfolio", 300, ["v", "t"]),
    "live-beliefs": ("beliefs", 60, []),
    "live-chances": ("gradient-baseline", 90, ["m"]),
    "live-zoomed": ("ucb-testbed", 40, [*"kkkk", "g", *"11", "enter"]),
    "live-stopping": ("best-arm", 600, ["]", "]", "k", "k", "k"]),
    "results-stopping": ("best-arm", 0, ["2"]),
    "live-segments": ("personalise", 30_000, []),
    "live-map": ("choice-map", 120, []),
    "results-context": ("associative", 0, ["2"]),
    "trace": ("switching", 4500, ["5", "["]),
    "trace-drift": ("drift-tracking", 10_000, ["t"]),
    "lesson": ("testbed", 0, ["L", *"thompson", "enter", "enter"]),
    "set-up": ("ci-runners", 40, ["s", "]"]),
    "results": ("ucb-family", 0, ["2"]),
    "sweep": ("parameter-study", 0, []),
    "play": ("casino", 0, ["4", *"asdgai"]),
    "play-over": ("casino", 0, ["4", "#", "8", "enter", *"asdfgggg"]),
    "presets": ("testbed", 0, ["p", "down"]),
    "palette": ("testbed", 0, ["ctrl+p", *"step", "down"]),
    "help": ("testbed", 0, ["?"]),
}


@at_both_sizes
@pytest.mark.parametrize("scene", SCENES)
def test_the_app_looks_as_it_did(snap_compare, scene, size):
    preset, step, keys = SCENES[scene]

    async def play(pilot):
        pilot.app.lab.playhead.go_to(step)
        await settle(pilot)
        await User(pilot).press(*keys)

    assert snap_compare(make_app(preset, runs=96), terminal_size=size, run_before=play)


@at_both_sizes
@pytest.mark.parametrize(("scene", "keys"), [("question", []), ("says", ["enter"]), ("verdict", ["enter", "2"])])
def test_a_table_looks_as_it_did(snap_compare, scene, keys, size):
    Path("ads.csv").write_text("ad,day,views,clicks\nPlain,1,2000,41\nPlain,2,900,\nBold,1,2000,79\nBold,2,900,30\n")

    async def play(pilot):
        await settle(pilot)
        pilot.app.file_actions.open({"data": ["ads.csv"], "runs": "100"})
        await settle(pilot)
        await User(pilot).press(*keys)
        # Pilot lays out only the top screen. Panes behind a dialog take a pass to be sized, and more to be filled.
        for screen in pilot.app.screen_stack[:-1] * 3:
            screen._refresh_layout()
            await settle(pilot)

    assert snap_compare(make_app(runs=96), terminal_size=size, run_before=play)
