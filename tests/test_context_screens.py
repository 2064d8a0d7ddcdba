"""Contexts in the app."""

from driving import make_app, screen_text, synchronous, using


@synchronous
async def test_segments_are_switched_on_edited_and_switched_off():
    async with using(make_app("rare-clicks", policy="thompson", runs=8, steps=200)) as user:
        await user.edit("more", "segments")
        await user.edit("more-keys", "per segment")
        await user.edit("change", "50 B: 0.5, 0.5, 0.1")
        await user.edit("segment", "A, [Web], App")
        await user.edit("shares", "1, 2")
        assert user.sees("shares has 2 values")
        await user.edit("shares", "1, 2, 1")
        await user.edit("means_of_2", "0.3, 0.2, 0.1")
        scenario = user.lab.experiment.scenario
        assert scenario.segments.shares.tolist() == [0.25, 0.5, 0.25] and scenario.change[0].segment == "[Web]"
        assert scenario.segments.means[1:].tolist() == [[0.1, 0.06, 0.02], [0.3, 0.2, 0.1]]
        assert user.sees("Segments", "[Web]", "Thompson per segment")
        await user.edit("segment", "")
        assert user.lab.experiment.labels == ["Thompson"] and user.lab.experiment.scenario.means == (0.02, 0.06, 0.1)
        await user.edit("more", "features")
        assert user.sees("would choose", "truly best")
        await user.press("m")
        assert "truly best" not in screen_text(user.app) and "right" not in screen_text(user.app)
        await user.edit("features", "3")
        assert user.sees("Visitor", "x3=")


@synchronous
async def test_trace_play_and_sweep_follow_the_visitor():
    async with using(make_app("associative", runs=8, steps=200)) as user:
        await user.press("5", "w")
        assert user.sees("for Case B")
        await user.press("3")
        assert user.sees("Regret") and user.app.screen.sweep.study.complete
        await user.press("4", "#")
        await user.enter("12")
        game = user.app.screen.job.found
        for _ in range(12):
            segment = game.visitors[-1].number
            assert user.sees(f"Next visitor: Case {'AB'[segment]}")
            await user.press("as"[game.seats.index(1 - segment)])
        best = ["as"[game.seats.index(arm)] for arm in (1, 0)]
        assert user.sees("You pulled a best arm every time", f"was {best[0]} for Case A and {best[1]} for Case B")
