"""When to collect garbage. The command switches it off while it starts."""

import gc


def collect_garbage_from_now() -> None:
    """Collections pause every thread, so they skip all that start-up made, and come less often than usual."""
    if not gc.isenabled():
        gc.freeze()
        gc.set_threshold(50_000, 5, 5)
        gc.enable()
