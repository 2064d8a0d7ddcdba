"""How many cores this process may keep busy."""

import os
from contextlib import suppress
from math import ceil
from pathlib import Path

CONTROL_GROUPS = Path("/sys/fs/cgroup")
OWN_GROUPS = Path("/proc/self/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *_quotas()])


def _quotas() -> list[int]:
    """A container sees all the host's cores, but is throttled beyond its quota. Python does not report that."""
    folders = [CONTROL_GROUPS]
    with suppress(OSError):
        own = Path(OWN_GROUPS.read_text().rpartition("0::/")[2].strip())
        folders += [CONTROL_GROUPS / group for group in (own, *own.parents)]
    files = [[folder / "cpu.max"] for folder in folders]
    files.append([CONTROL_GROUPS / "cpu" / name for name in ("cpu.cfs_quota_us", "cpu.cfs_period_us")])  # version 1
    quotas = []
    for paths in files:
        with suppress(OSError, ValueError):  # no such file, or a quota of "max"
            quota, period = map(int, " ".join(path.read_text() for path in paths).split())
            if quota > 0:
                quotas.append(ceil(quota / period))
    return quotas
