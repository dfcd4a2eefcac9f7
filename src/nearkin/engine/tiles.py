"""What the exact kernels are given: rows that they can read, and scratch space."""

from typing import Any

import numpy as np

from nearkin.engine.arrays import aligned
from nearkin.engine.kernels.block import EXACT_LANES
from nearkin.engine.kernels.tiles import PAIR, Tile

NO_LENGTHS = np.empty((0, 2))
READ_IN_PLACE = (np.float64, np.float32, np.uint8)


def is_readable(rows: Any) -> bool:
    is_array = isinstance(rows, np.ndarray) and rows.dtype in READ_IN_PLACE
    return is_array and rows.flags.c_contiguous and rows.flags.aligned


def empty_tile(width: int) -> Tile:
    lines = aligned((width + PAIR, EXACT_LANES), np.float64)
    return Tile(lines[:width], np.empty(EXACT_LANES, np.int64), lines[width:])
