"""The one level of parallelism: Python threads over kernels that release the GIL.

A kernel cannot be interrupted, so long work is a series of short items. Ctrl-C, or an error in any
item, stops every thread before its next one.
"""

import os
import threading
from collections.abc import Callable, Sequence
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# The errors so far of each `map_in_threads` that the running code is inside.
_ENCLOSING: ContextVar[tuple[list[BaseException], ...]] = ContextVar("enclosing", default=())


class _Abandoned(BaseException):
    """Ends work whose result nobody waits for any more."""


def thread_count(threads: int | None = None) -> int:
    """`threads` if given, else OMP_NUM_THREADS (which Snakemake sets), else every core."""
    if threads is not None:
        return max(1, threads)
    if (allowed := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(1, int(allowed))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def stop_if_abandoned() -> None:
    """Call this in a long loop that may run in a thread, where Ctrl-C does not arrive."""
    if any(_ENCLOSING.get()):
        raise _Abandoned


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int | None = None
) -> list[Result]:
    """`work` of each item, in the items' order. The caller is one of the threads."""
    results: list[Any] = [None] * len(items)
    errors: list[BaseException] = []
    waiting = iter(range(len(items)))

    def take_items() -> None:
        for position in waiting:
            stop_if_abandoned()
            results[position] = work(items[position])

    def take_items_beside_others() -> None:
        _ENCLOSING.set((*_ENCLOSING.get(), errors))
        try:
            take_items()
        except BaseException as error:
            errors.append(error)

    workers = min(thread_count(threads), len(items))
    if workers <= 1:
        take_items()
        return results
    others = []
    try:
        for _ in range(workers - 1):
            thread = threading.Thread(target=copy_context().run, args=[take_items_beside_others])
            thread.start()
            others.append(thread)
        copy_context().run(take_items_beside_others)
        for thread in others:
            thread.join()
    except BaseException as error:
        errors.append(error)
        for thread in others:
            thread.join()
    if errors:
        raise next((error for error in errors if isinstance(error, KeyboardInterrupt)), errors[0])
    return results
