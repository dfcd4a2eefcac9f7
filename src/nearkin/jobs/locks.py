"""Telling a live run's lock from a dead one's, which Snakemake does not record.

Every run holds a shared lock on one file, and the system releases it however the run ends.
"""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

_MARKER = Path(".snakemake", "nearkin.running")
_LOCKS = Path(".snakemake", "locks")


def announce_run() -> None:
    """Hold the shared lock until this process ends."""
    with suppress(OSError):  # some network file systems have no locks
        _MARKER.parent.mkdir(exist_ok=True)
        fcntl.flock(os.open(_MARKER, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_SH)


def clear_dead_locks(folder: Path) -> bool:
    """Remove the locks that killed nearkin runs left. Another workflow's are left alone."""
    try:
        with (folder / _MARKER).open("r+") as marker:
            fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
            inputs = (folder / _LOCKS).glob("*.input.lock")
            dead = [lock for lock in inputs if b".snakemake/nearkin/" in lock.read_bytes()]
            for lock in dead:
                lock.with_name(lock.name.replace("input", "output")).unlink(missing_ok=True)
                lock.unlink()
            return bool(dead)
    except OSError:  # no run was ever here, or one is alive
        return False


def is_running(folder: Path) -> bool:
    """Whether a live run holds Snakemake's lock on this folder."""
    clear_dead_locks(folder)
    return any((folder / _LOCKS).glob("*.lock"))
