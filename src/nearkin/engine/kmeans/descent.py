"""Lloyd's iterations on dense rows, which are rounded once for all of them."""

import threading
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import aligned, largest_magnitude, read_only, scattered, spans, steps
from nearkin.engine.kernels.block import LANES
from nearkin.engine.kernels.bytewise import BYTES_ARE_QUICK
from nearkin.engine.kernels.kmeans_dense import move, settle
from nearkin.engine.kernels.kmeans_screen import FloatPanels, Work, descend, reassign
from nearkin.engine.kernels.memory import EIGHT
from nearkin.engine.kernels.metric import SQUARE, Metric
from nearkin.engine.kernels.scores import ROWS, BytePanels, Rounded
from nearkin.engine.kernels.tiles import Stored
from nearkin.engine.kmeans.protocol import Descended
from nearkin.engine.margins import dense_margins
from nearkin.engine.rounding import BYTE_WIDTHS, CENTRE_ROWS, Rounding
from nearkin.engine.tiles import NO_LENGTHS

ROW_MULTIPLE = 64  # whole panels on every CPU, so that each divides the rows at the same places
_BYTES_FROM_VALUES = 2**20
_PART_VALUES = 2**22  # that are worth a thread of their own, with up to 16 clusters
_PAIRS_PER_ROW, _CLUSTERS_PER_PAIR = (0.6, 48) if LANES > 16 else (0.4, 24)
_MOST_FALL = 1000
_MOST_PARTS, _PART_ROWS_PER_CLUSTER = 16, 8


def empty_pulls(k: int, width: int) -> np.ndarray:
    """Each row begins a cache line, since a sum that straddles two is several times slower."""
    return aligned((k + 1, width + EIGHT - width % EIGHT), np.float64)


class _Screen(NamedTuple):
    """The rows in float32 or in bytes. The other is None."""

    rounding: Rounding
    floats: FloatPanels | None
    coded: BytePanels | None

    @classmethod
    def of(cls, rows: np.ndarray, rounding: Rounding, threads: int) -> "_Screen":
        panels, facts = rounding.queries(Stored(rows, NO_LENGTHS), np.arange(len(rows)), threads)
        if rounding.in_bytes:
            return cls(rounding, None, panels)
        margins = dense_margins(rounding, facts)
        additions = np.zeros(len(panels) * LANES, np.float32)
        additions[: len(rows)] = margins.additions
        return cls(rounding, FloatPanels(panels, margins.gain, additions), None)


class Descent:
    def __init__(self, rows: np.ndarray, largest: float | None, threads: int) -> None:
        self.rows, (count, width) = rows, rows.shape
        is_large = rows.size >= _BYTES_FROM_VALUES
        rounding = Rounding.fitted(
            Metric(SQUARE, 2.0),
            rows[scattered(count, CENTRE_ROWS)],
            largest_magnitude(rows) if largest is None else largest,
            in_bytes=BYTES_ARE_QUICK and is_large and width in BYTE_WIDTHS,
        )
        self.screen, self._lock = _Screen.of(rows, rounding, threads), threading.Lock()

    def _give_up_bytes(self, threads: int) -> None:
        """Either screen gives the same labels, so runs may change over at any iteration."""
        with self._lock:
            if (rounding := self.screen.rounding).in_bytes:
                self.screen = _Screen.of(self.rows, replace(rounding, in_bytes=False), threads)

    def run(
        self, start: np.ndarray, iterations: int, tolerance: float, threads: int, and_cost: bool
    ) -> Descended:
        """As `Points.descend`."""
        centroids, history = aligned(start.shape, np.float64, np.empty), np.zeros(iterations + 1)
        centroids[:], (count, width) = start, self.rows.shape
        labels, parts = np.full(count + -count % ROW_MULTIPLE, -1, np.int32), self._parts(centroids)
        works = [self._work(labels, len(centroids)) for _ in parts]
        readable, order = Stored(read_only(centroids), NO_LENGTHS), np.arange(len(centroids))
        pulls, done, is_going = works[0].pulls, 0, True
        # Bytes that leave more pairs to measure in an iteration are slower than float32.
        most_measured = count * (_PAIRS_PER_ROW + len(centroids) / _CLUSTERS_PER_PAIR)

        def assign() -> bool:
            if sum(int(work.measured[0]) for work in works) > most_measured:
                self._give_up_bytes(threads)
            screen = self.screen
            rounded = screen.rounding.references(readable, order)
            one_part = partial(_reassign, screen, centroids, rounded)
            moved = map_in_threads(one_part, list(zip(parts, works, strict=True)), threads)
            for work in works[1:]:
                np.add(pulls, work.pulls, out=pulls)
                work.pulls[:] = 0
            return any(moved)

        if (screen := self.screen).floats is not None and len(parts) == 1:
            rounding = order, screen.rounding.centre, screen.rounding.factor
            rounded = screen.rounding.room_for_references(len(centroids))
            state = screen.floats, centroids, readable, rounding, rounded, works[0], history
            for _, until in steps(0, iterations, count * centroids.size):
                done, is_going = descend(*state, done, until, tolerance, and_cost)
                if not is_going:
                    break
        else:
            while is_going and done < iterations and (has_moved := assign()):
                done, is_going = done + 1, move(centroids, pulls, history, done, tolerance)
            if and_cost and has_moved:
                assign()
        is_known = and_cost and settle(pulls, width, history, done)
        # The inertia is kept by subtraction, so it loses a digit for each that it falls by.
        is_known = is_known and history[0] < _MOST_FALL * history[done]
        return Descended(centroids, history[:done].tolist(), history[done] if is_known else None)

    def _parts(self, centroids: np.ndarray) -> list[slice]:
        """Each adds up its own rows, so they depend on the data alone, and never on the threads."""
        (count, _), k = self.rows.shape, len(centroids)
        worth = 1 + self.rows.size * max(k, 16) // (16 * _PART_VALUES)
        most = max(1, min(worth, _MOST_PARTS, count // (_PART_ROWS_PER_CLUSTER * k)))
        return spans(count, -(-count // 2 ** (most.bit_length() - 1)), ROW_MULTIPLE)

    def _work(self, labels: np.ndarray, k: int) -> Work:
        scores = aligned((k + 2 * ROWS, LANES), np.float32, np.empty)
        return Work(
            self.rows,
            labels,
            pulls=empty_pulls(k, self.rows.shape[1]),
            scores=scores[ROWS:],
            spare=scores[:ROWS],
            clusters=np.empty(k + 1, np.int64),
            lanes=np.empty(k + 1, np.int64),
            pairs=np.empty(k * LANES, np.uint32),
            found=np.empty(LANES, np.int32),
            sums=np.empty((2, LANES)),
            measured=np.zeros(1, np.uint64),
        )


def _reassign(
    screen: _Screen, centroids: np.ndarray, rounded: Rounded, task: tuple[slice, Work]
) -> int:
    part, work = task
    work.measured[0] = 0
    return sum(
        reassign(screen.floats, screen.coded, centroids, rounded, work, begin, end)
        for begin, end in steps(part.start, part.stop, centroids.size, ROW_MULTIPLE)
    )
