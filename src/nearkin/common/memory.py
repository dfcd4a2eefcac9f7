"""Refusing work that cannot fit in memory, before it starts."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nearkin.common.errors import InputError

_ALWAYS_FITS = 2**28
_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")


def _group_limits() -> Iterator[int]:
    """The limits of this process's control groups, which is how Linux confines a container."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        # The second version of control groups names no controllers.
        root, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):  # a limit also binds every group below it
            with suppress(OSError, ValueError):  # absent, or "max"
                yield int((_ALL_GROUPS / root / folder / name).read_text())


def _memory_limit() -> tuple[int, str]:
    """The most bytes that this process can have, and whose limit that is."""
    import psutil  # here, so that small jobs skip the import

    granted = os.environ.get("SLURM_MEM_PER_NODE", "")  # in megabytes; 0 is the whole node
    confined = [*_group_limits(), resource.getrlimit(resource.RLIMIT_AS)[0]]
    confined += [int(granted) * 2**20] if granted.isdecimal() else []
    limits = [(limit, "this job or container may use") for limit in confined if limit > 0]
    return min([(psutil.virtual_memory().total, "this machine has"), *limits])


def require_memory(
    needed_bytes: float, what: str, remedy: str = "Use fewer rows or columns, or more memory."
) -> None:
    if needed_bytes <= _ALWAYS_FITS:
        return
    limit, whose = _memory_limit()
    if needed_bytes > limit:
        raise InputError(
            f"{what} needs about {needed_bytes / 2**30:,.1f} GB of memory, and {whose} "
            f"{limit / 2**30:,.1f} GB. {remedy}"
        )
