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
MOST_TURNS = 3
SECONDS_AT_ONCE = 0.1  # quicker work is repeated within its turn
SECONDS_TO_REPEAT = 1.2  # a contender gets no more turns after its times add up to this
SECONDS_TO_SETTLE = 0.1  # the last contender's idle threads spin for a while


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


def timed(work: Callable[[], Any]) -> float:
    time.sleep(SECONDS_TO_SETTLE)
    times: list[float] = []
    while sum(times) < SECONDS_AT_ONCE:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_case(case: Case, without: str | None = None) -> Timing:
    """The contenders take turns, so that a busy moment does not fall on only one of them."""
    contest = case.prepare()
    if contest.warm_up:
        contest.check(contest.ours())
    results: list[Any] = [None]
    peers = {
        name: work for name, work in contest.peers.items() if not (without and without in name)
    }

    def ours() -> None:
        results[0] = contest.ours()

    times: dict[str, list[float]] = {name: [] for name in ("", *peers)}
    for _ in range(MOST_TURNS):
        for name, work in {"": ours, **peers}.items():
            if name in times and sum(times[name]) < SECONDS_TO_REPEAT:
                try:
                    times[name].append(timed(work))
                except ImportError as error:
                    print(f"{case.name}: leaving out {name}, as {error.name} is not installed")
                    del times[name]
    if not contest.warm_up:
        contest.check(results[0])
    best = {name: min(seconds) for name, seconds in times.items()}
    return Timing(case, best.pop(""), best)
