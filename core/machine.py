"""Find the cores and memory that this process really has, which in a container are less than the host's."""

from contextlib import suppress
from pathlib import Path

import psutil

# Linux describes a container's limits in files. Other systems lack them, and so set no limit here.
MEMBERSHIPS = Path("/proc/self/cgroup")
CONTROL_GROUPS = Path("/sys/fs/cgroup")


def _limit_files() -> list[Path]:
    """Return a limit's file for this process's control group and each group above it, since the lowest limit binds."""
    files = []
    for line in MEMBERSHIPS.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            if not controllers:
                files.append(CONTROL_GROUPS / folder / "memory.max")
            elif "memory" in controllers.split(","):
                files.append(CONTROL_GROUPS / "memory" / folder / "memory.limit_in_bytes")
    return files


def memory() -> int:
    """Return the bytes of memory that this process may use."""
    found = [psutil.virtual_memory().total]
    for file in _limit_files() if MEMBERSHIPS.exists() else ():
        with suppress(OSError, ValueError):  # a group without a limit has no file, or the word "max"
            found.append(int(file.read_text()))
    return min(found)


def cores() -> int:
    """Return the number of cores, within a container's quota and the process's affinity."""
    from joblib import cpu_count  # slow to import, and every module reads the limits

    return int(cpu_count())
