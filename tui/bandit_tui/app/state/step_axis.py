"""Which steps the charts show: all of them, or a window that follows the playhead."""

WIDTHS = [factor * 10**power for power in range(1, 13) for factor in (1, 2, 5)]
NOTCHES = 10  # a window starts on a tenth of its width, so that its ticks are round


class StepAxis:
    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._followed: int | None = None
        self.window: tuple[int, int] | None = None

    def resize(self, steps: int) -> None:
        self._steps = steps
        if self.window:
            self._place(self.window[0], self._width)

    @property
    def _width(self) -> int:
        return self.window[1] - self.window[0] if self.window else self._steps

    def _place(self, start: float, width: int) -> None:
        notch = max(width // NOTCHES, 1)
        first = min(max(round(start / notch) * notch, 0), self._steps - width)
        self.window = (first, first + width) if width < self._steps else None

    def zoom(self, direction: int, around: float | None) -> None:
        """In if `direction` is above 0. The step `around` stays where it is, or else the first in view does."""
        if direction > 0:
            width = max((width for width in WIDTHS if width < self._width), default=self._width)
        else:
            width = min((width for width in WIDTHS if width > self._width), default=self._steps)
        start = self.window[0] if self.window else 0
        if around is not None and start < around <= start + self._width:
            if not (start == 0 and around <= width):  # a view from the start stays one while it can
                start = int(around - (around - start) * width / self._width)
            start = max(start, int(around - 0.9 * width))
        self._place(start, width)

    def pan(self, direction: int) -> None:
        if self.window:
            self._place(self.window[0] + direction * self._width / 5, self._width)

    def show(self, window: tuple[int, int] | None, step: int) -> None:
        self.window = window
        self._followed = step

    def follow(self, step: int) -> None:
        """Turn the page when the playhead moves out of view. While it rests, the user can look elsewhere."""
        if step == self._followed:
            return
        self._followed = step
        if self.window and not self.window[0] < step <= self.window[1]:
            share_behind = 0.2 if step > self.window[1] else 0.8
            self._place(step - share_behind * self._width, self._width)
