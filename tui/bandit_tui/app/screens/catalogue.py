"""The screens, in the order of their tabs. Tabs, number keys, help and the palette all follow from this list."""

from bandit_tui.app.screens.base import LabScreen
from bandit_tui.app.screens.live import LiveScreen
from bandit_tui.app.screens.play import PlayScreen
from bandit_tui.app.screens.results import ResultsScreen
from bandit_tui.app.screens.sweep import SweepScreen
from bandit_tui.app.screens.trace import TraceScreen

SCREENS: tuple[type[LabScreen], ...] = (LiveScreen, ResultsScreen, SweepScreen, PlayScreen, TraceScreen)
