"""What a benchmark case is, and how one is timed.

Every `*_cases.py` in this folder has a list, `CASES`. Such a module imports its peers and makes its
data inside `prepare`, so that the cases left out of a run cost nothing.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

PEER_MODULES = (
    "sklearn.cluster",
    "sklearn.neighbors",
    "sklearnex.cluster",
    "sklearnex.neighbors",
    "faiss",
)
MOST_RUNS = 5
SECONDS_TO_REPEAT = 1.5  # a contender is run again until it has used this much time
SECONDS_TO_SETTLE = 0.2  # the last contender's idle threads spin for a while


@dataclass(frozen=True)
class Contest:
    """One piece of work, set-up included, as each contender does it."""

    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]  # one that raises ImportError is left out
    check: Callable[[Any], None]  # given what `ours` returned; raises AssertionError if it is wrong
    warm_up: bool = True  # run `ours` once untimed, so that its compiled code is loaded


@dataclass(frozen=True)
class Case:
    name: str  # what a filter on the command line matches
    work: str  # its words in the table
    prepare: Callable[[], Contest]  # raises FileNotFoundError if its data is not installed
    target: float | None = None  # how many times faster than the fastest peer we aim to be


@dataclass(frozen=True)
class Timing:
    case: Case
    ours: float
    peers: dict[str, float]

    @property
    def fastest_peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)

    @property
    def ratio(self) -> float:
        return self.peers[self.fastest_peer] / self.ours

    @property
    def is_miss(self) -> bool:
        return self.case.target is not None and self.ratio < self.case.target


def gather_cases() -> list[Case]:
    paths = sorted(Path(__file__).parent.glob("*_cases.py"))
    return [case for path in paths for case in import_module(f"benchmarks.{path.stem}").CASES]


def load_peers() -> None:
    """So that no peer's first run, which may be its only one, pays for an import."""
    for module in PEER_MODULES:
        with suppress(ImportError):
            import_module(module)


def best_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """The shortest of a few runs, and the last one's result."""
    time.sleep(SECONDS_TO_SETTLE)
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) < SECONDS_TO_REPEAT:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def time_case(case: Case) -> Timing:
    contest = case.prepare()
    if contest.warm_up:
        contest.ours()
    ours, result = best_time(contest.ours)
    contest.check(result)
    peers = {}
    for name, work in contest.peers.items():
        try:
            peers[name], _ = best_time(work)
        except ImportError as error:
            print(f"{case.name}: leaving out {name}, as {error.name} is not installed")
    return Timing(case, ours, peers)
