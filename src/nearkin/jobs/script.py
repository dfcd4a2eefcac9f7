"""What every script shares: its arguments, its log, its record, and a short message if it fails."""

import gc
import logging
import os
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn, TypeVar

from nearkin.common import progress
from nearkin.common.errors import Caution, InputError
from nearkin.common.files import read_json
from nearkin.common.inputs import Inputs
from nearkin.common.plain import from_plain
from nearkin.jobs.records import Record, Request, mark

Settings = TypeVar("Settings")
FAILURE = "FAILED: "  # starts the last line of a failed job's log
_OBJECTS_BEFORE_COLLECTING = 500_000  # the usual 700 makes a job's imports a quarter slower

log = logging.getLogger("nearkin")


@dataclass(frozen=True)
class Job:
    request: Request
    inputs: Inputs
    outputs: list[Path]

    def settings(self, kind: type[Settings]) -> Settings:
        return from_plain(kind, self.request.settings)

    @property
    def folder(self) -> Path:
        return self.request.folder

    @property
    def shard(self) -> tuple[int, int]:
        """Its number from 1, and how many there are."""
        return int(self.request.wildcards["shard"]), self.request.shards


def run(main: Callable[[Job], None]) -> NoReturn:
    """Run as `script LOG REQUEST INPUT... --output OUTPUT...`."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # at once, even inside a compiled loop
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    log_file, request_file, *files = sys.argv[1:]
    request, cut = from_plain(Request, read_json(Path(request_file))), files.index("--output")
    job = Job(request, Inputs(files[:cut]), list(map(Path, files[cut + 1 :])))
    place = f"{request.study} ({request.job})".strip()
    try:
        _start_log(Path(log_file), place)
        names = [output.relative_to(job.folder).as_posix() for output in job.outputs]
        record = Record(**vars(request), wrote=dict.fromkeys(names))
        record.save()
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always", Caution)
            main(job)
        for warning in warned:
            log.warning("%s", warning.message)
        cautions = [str(w.message) for w in warned if w.category is Caution]
        wrote = {name: mark(job.folder / name) for name in names}
        replace(record, wrote=wrote, cautions=cautions).save()
    except Exception as error:
        _fail(error, place, log_file)
    logging.shutdown()
    sys.stdout.flush()
    os._exit(0)  # all is written; unloading Numba or matplotlib takes longer than many jobs


def _start_log(file: Path, place: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(filename=file, filemode="w", encoding="utf-8", format="%(message)s")
    log.setLevel(logging.INFO)
    terminal = logging.StreamHandler()
    terminal.setFormatter(logging.Formatter("%(place)s %(message)s", defaults={"place": place}))
    progress.logger.addHandler(terminal)


def _fail(error: Exception, place: str, log_file: str) -> NoReturn:
    cause = str(error)
    if not isinstance(error, InputError):
        cause = f"{type(error).__name__}: {cause} (the traceback is in {log_file})"
    message = f"study {place}: {' '.join(cause.splitlines())}"
    # One write, so that the messages of two jobs cannot run together.
    os.write(sys.stderr.fileno(), f"nearkin: {message}\n".encode(errors="replace"))
    logging.raiseExceptions = False  # the disk may be full
    with suppress(OSError):
        logging.error("", exc_info=error)
        logging.error("%s%s", FAILURE, message)
    sys.exit(1)


def failure_in(log_file: Path) -> str | None:
    """The cause that a failed job left in its log."""
    with suppress(OSError, IndexError):
        last = log_file.read_bytes().splitlines()[-1].decode(errors="replace")
        return last.removeprefix(FAILURE) if last.startswith(FAILURE) else None
    return None
