"""Keeping a run's terminal to its progress, its failures and its answers.

Snakemake's log file, in .snakemake/log/, still gets every line.
"""

import logging
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from nearkin.jobs.script import failure_in

FULL_LOG = "NEARKIN_FULL_LOG"  # set this variable to see all that Snakemake prints

_QUIET_SECONDS = 20
_ROUTINE_EVENTS = {"workflow_started", "resources_info", "run_info", "job_started"}
_ROUTINE_EVENTS |= {"job_finished", "group_info"}
_ROUTINE = (
    *("Building DAG", "Using shell", "Conda environments: ignored", "Select jobs", "Execute "),
    *("DAG of jobs will be", "Updating checkpoint", "Elapsed time", "Nothing to be done"),
    *("RuleException:\nCalledProcessError", "Exiting because a job", "Shutting down"),
    "WorkflowError:\nAt least one job did not",
)


class NowAndThen:
    """Progress for a log file, which cannot redraw a line and should not fill with them."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def say(self, line: str) -> None:
        if time.monotonic() - self._last > _QUIET_SECONDS:
            print(line, file=sys.stderr)
            self._last = time.monotonic()


class Terminal(logging.Filter):
    """Sees each of Snakemake's messages on its way to the terminal."""

    def __init__(self, wants_detail: bool, ending: Callable[[], list[str]]) -> None:
        super().__init__()
        self._is_full, self._ending = wants_detail or bool(os.environ.get(FULL_LOG)), ending
        self._now_and_then = NowAndThen()
        self._steps, self._rule, self._has_failed = "starting", "", False

    def end(self) -> None:
        for line in self._ending():
            self._say(line)

    def filter(self, record: logging.LogRecord) -> bool:
        facts, message = vars(record), str(record.msg)
        event = getattr(facts.get("event"), "value", None)
        if message.startswith("Nothing to be done"):  # Snakemake then calls no handler
            self._say(message if self._is_full else "Nothing to be done.")
            self.end()
            return False
        if self._is_full:
            return True
        if event == "progress":
            self._steps = f"{facts['done']} of {facts['total']} steps done"
            self._show_progress()
        elif event == "job_info":
            self._rule = facts["rule_name"].replace("_", " ")
            self._show_progress()
        elif event == "job_error":
            self._has_failed = True
            is_explained = any(failure_in(Path(log)) for log in facts["log"])
            self._clear()
            return not is_explained  # a job that was killed leaves no cause of its own
        elif message.startswith("Complete log"):
            return self._has_failed
        elif event not in _ROUTINE_EVENTS and not message.startswith(_ROUTINE):
            self._clear()
            return True
        return False

    def _show_progress(self) -> None:
        if sys.stderr.isatty():
            print(f"\033[K{self._steps}: {self._rule}", end="\r", file=sys.stderr, flush=True)
        else:
            self._now_and_then.say(self._steps)

    def _clear(self) -> None:
        if sys.stderr.isatty():
            print("\033[K", end="", file=sys.stderr, flush=True)

    def _say(self, line: str) -> None:
        self._clear()
        print(line, file=sys.stderr)
