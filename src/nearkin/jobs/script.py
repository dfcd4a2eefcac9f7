"""What every script shares: its arguments, its log, and a short message when it fails."""

import inspect
import logging
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from nearkin.common import progress
from nearkin.common.errors import InputError
from nearkin.common.files import read_json

Settings = dict[str, Any]
FAILURE = "FAILED: "  # starts the last line of a failed job's log


def run(main: Callable[..., None]) -> NoReturn:
    """Call `main` with the `--name value...` arguments that it names, typed as it says."""
    given = _by_name(sys.argv[1:])
    log = Path(given["log"][0])
    place = " ".join([*given.get("study", []), f"({log.stem})"])
    try:
        _start_log(log, place)
        parameters = inspect.signature(main).parameters
        main(**{n: _typed(given[n], p.annotation) for n, p in parameters.items() if n in given})
    except Exception as error:
        _fail(error, place, log)
    logging.shutdown()
    sys.stdout.flush()
    os._exit(0)  # all is written; unloading Numba or matplotlib takes longer than many jobs


def _by_name(arguments: Sequence[str]) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    values: list[str] = []
    for argument in arguments:
        if argument.startswith("--"):
            values = given.setdefault(argument[2:], [])
        else:
            values.append(argument)
    return given


def _typed(values: list[str], annotation: Any) -> Any:
    if annotation == Settings:
        return read_json(Path(values[0]))["settings"]
    if get_origin(annotation) is list:
        return [get_args(annotation)[0](value) for value in values]
    return annotation(values[0])


def _start_log(log: Path, place: str) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(filename=log, filemode="w", encoding="utf-8", format="%(message)s")
    logging.getLogger("nearkin").setLevel(logging.INFO)
    logging.captureWarnings(True)
    terminal = logging.StreamHandler()
    terminal.setFormatter(logging.Formatter("%(place)s %(message)s", defaults={"place": place}))
    progress.logger.addHandler(terminal)


def _fail(error: Exception, place: str, log: Path) -> NoReturn:
    cause = str(error)
    if not isinstance(error, InputError):
        cause = f"{type(error).__name__}: {cause} (the traceback is in {log})"
    message = f"study {place}: {' '.join(cause.splitlines())}"
    print(f"nearkin: {message}", file=sys.stderr)
    logging.raiseExceptions = False  # the disk may be full
    with suppress(OSError):
        logging.error("", exc_info=error)
        logging.error("%s%s", FAILURE, message)
    sys.exit(1)


def failures(results: Path, since: float) -> list[str]:
    """The causes that jobs left in their logs after the given time."""
    logs = (log for log in results.glob("**/logs/*.log") if log.stat().st_mtime >= since)
    last_lines = (line for log in sorted(logs) for line in log.read_bytes().splitlines()[-1:])
    texts = (line.decode(errors="replace") for line in last_lines)
    return [text.removeprefix(FAILURE) for text in texts if text.startswith(FAILURE)]
