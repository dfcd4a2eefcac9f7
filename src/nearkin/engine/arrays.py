"""What the search and k-means both do with arrays: check them, divide them and align them."""

import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.common.threads import map_in_threads, stop_if_abandoned

Rows = Any  # a two-dimensional array of real numbers, or a CSR array with sorted indices

PIECE_VALUES = 2**16  # what one thread reads at a time stays in its cache
_VALUES_PER_TASK = 2**22
_TERMS_PER_STEP = 2**27
_CACHE_LINE = 64


def is_sparse(given: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # if it is not loaded, nothing can be sparse
    return sparse is not None and bool(sparse.issparse(given))


def as_rows(given: Any, name: str, may_be_empty: bool = False) -> Rows:
    """A user's matrix, uncopied where possible. `checked_magnitude` then checks its values."""
    rows: Rows = given if is_sparse(given) else _as_array(given, name)
    if rows.ndim != 2:
        raise InputError(
            f"The {name} must have two dimensions, rows and columns, not shape {rows.shape}. "
            "Write one row as [[1, 2, 3]], and one column as [[1], [2], [3]]."
        )
    if rows.dtype.kind not in "biuf":
        raise InputError(f"The {name} must be real numbers, not {rows.dtype.name}.")
    if rows.shape[1] == 0:
        raise InputError(f"The {name} have no columns.")
    if rows.shape[0] == 0 and not may_be_empty:
        raise InputError(f"The {name} have no rows.")
    if is_sparse(rows):
        rows = sys.modules["scipy.sparse"].csr_array(rows)
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
    return rows


def _as_array(given: Any, name: str) -> np.ndarray:
    try:
        rows = np.asarray(given)
        return rows.astype(np.float64) if rows.dtype == object else rows
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {name} must be equally long rows of numbers.") from error


def checked_magnitude(
    rows: Rows, name: str, below: float = math.inf, threads: int | None = 1
) -> float:
    """The largest magnitude in the rows. NaN, or a value that is not `below`, is an error."""
    largest = largest_magnitude(rows.data if is_sparse(rows) else rows, threads)
    if largest < below:
        return largest
    row, column, value = _first_beyond(rows, below)
    place = f"in row {row}, column {column} (counting from 0)"
    if math.isfinite(value):
        raise InputError(
            f"The {name} contain {value:g} {place}, but must be below {below:g} in size. "
            "Scale the data."
        )
    raise InputError(
        f"The {name} contain {'NaN' if math.isnan(value) else 'infinity'} {place}, but must be "
        "finite. Fill or drop those values first."
    )


def _first_beyond(rows: Rows, below: float) -> tuple[int, int, float]:
    if is_sparse(rows):
        entry = int(np.argmin(np.abs(rows.data, dtype=np.float64) < below))
        row = int(np.searchsorted(rows.indptr, entry, side="right")) - 1
        return row, int(rows.indices[entry]), float(rows.data[entry])
    pieces = spans(rows.shape[0], PIECE_VALUES // rows.shape[1])
    span = next(span for span in pieces if not largest_magnitude(rows[span]) < below)
    row, column = np.argwhere(~(np.abs(rows[span].astype(np.float64)) < below))[0]
    return span.start + int(row), int(column), float(rows[span][row, column])


def largest_magnitude(values: Any, threads: int | None = 1) -> float:
    """NaN if any value is. It makes no copy, and reads each piece twice while that is in cache."""
    lines = values.T if isinstance(values, np.ndarray) and values.flags.f_contiguous else values
    count, width = lines.shape[0], math.prod(lines.shape[1:])
    if not count * width:
        return 0.0
    step = max(1, 2 * PIECE_VALUES // width)

    def ends_within(span: slice) -> list[float]:
        starts = range(span.start, span.stop, step)
        pieces = (lines[start : min(start + step, span.stop)] for start in starts)
        return [end for piece in pieces for end in (float(piece.max()), -float(piece.min()))]

    tasks = spans(count, _VALUES_PER_TASK // width)
    return float(np.concatenate(map_in_threads(ends_within, tasks, threads)).max())


def spans(count: int, most: int, multiple: int = 1) -> list[slice]:
    """`count` rows in nearly equal runs of about `most` or fewer, each a whole `multiple`."""
    pieces = max(1, -(-count // max(1, most)))
    step = max(1, -(-count // (pieces * multiple))) * multiple
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def steps(
    begin: int, end: int, terms_per_row: float, multiple: int = 1
) -> Iterator[tuple[int, int]]:
    """Runs of rows that each take a kernel a moment, so that Ctrl-C can land between them."""
    size = max(1, int(_TERMS_PER_STEP / max(terms_per_row, 1)) // multiple) * multiple
    for start in range(begin, end, size):
        stop_if_abandoned()
        yield start, min(start + size, end)


def scattered(count: int, wanted: int) -> np.ndarray:
    """Distinct numbers below `count`. Steps of the golden ratio spread every prefix evenly."""
    step = round(count * 0.6180339887)
    while math.gcd(step, count) != 1:
        step += 1
    return np.arange(min(wanted, count)) * step % count


def read_only(rows: np.ndarray) -> np.ndarray:
    """Some inputs are read-only, and Numba would compile each kernel twice if others were not."""
    view = rows.view()
    view.flags.writeable = False
    return view


def aligned(shape: tuple[int, ...], dtype: Any, make: Any = np.zeros) -> np.ndarray:
    """An array that begins a cache line, so that no vector straddles two. `make` fills it."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = make(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)
