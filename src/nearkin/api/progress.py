"""One line on the terminal, or under a notebook's cell, that says what a study is doing."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nearkin.common import progress

Say = Callable[[str], None]


class _Line(logging.Handler):
    width = 0

    def say(self, text: str) -> None:
        line = f"nearkin: {text}" if text else ""
        print(f"\r{line:<{self.width}}", end="" if text else "\r", file=sys.stderr, flush=True)
        self.width = len(line)

    def emit(self, record: logging.LogRecord) -> None:
        self.say(record.getMessage())


@contextmanager
def showing_progress(shown: bool) -> Iterator[Say]:
    if not shown:
        yield lambda text: None
        return
    line, level = _Line(), progress.logger.level
    progress.logger.addHandler(line)
    progress.logger.setLevel(logging.INFO)
    try:
        yield line.say
    finally:
        progress.logger.removeHandler(line)
        progress.logger.setLevel(level)
        line.say("")
