"""Rows rounded to float32, and from there to bytes, with the facts that bound what was lost."""

import math

import numpy as np

from nearkin.engine.kernels.block import LANES, add_up, where
from nearkin.engine.kernels.bytewise import HALVES_RUN, IN_HALVES, OFFSET, RUN, Coding, add_dots
from nearkin.engine.kernels.compiler import entry, inlined, kernel
from nearkin.engine.kernels.memory import load, load_part, prefetch, store, zeros
from nearkin.engine.kernels.tiles import Stored

UNIT = 2.0**-24  # the relative error of one rounding to float32
TINY = 2.0**-60  # a length below this may be lost when it is squared in float32
_LEAD = 512  # values
_RUN_VALUES = 4 * HALVES_RUN
_LOWER = int("0011" * HALVES_RUN, 2)  # the values that meet in the lower half of a lane

# The columns of `facts`. Bytes have all three; float32 rows need only the first.
SQUARED, STEP, ERROR = range(3)

_in_any_order = kernel(_nrt=False, no_cfunc_wrapper=True, fastmath={"reassoc", "nsz"})
_in_order = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, fastmath=False)


@_in_order
def _centred(value: float, rescue: float, length: float, centre: float, factor: float) -> float:
    """This stands apart, because its caller's freedom to reorder must not reach it."""
    return (value * rescue / length - centre) * factor


@_in_any_order
def round_rows(
    stored: Stored,
    order: np.ndarray,
    centre: np.ndarray,
    factor: float,
    out: np.ndarray,
    facts: np.ndarray,
) -> None:
    """Centre and scale the rows named in `order` into the float32 `out`."""
    rows, width = stored.rows, stored.rows.shape[1]
    for place in range(len(order)):
        row, total = np.uint64(order[place]), 0.0
        later = order[min(place + 1 + _LEAD // width, len(order) - 1)]
        prefetch(rows, later * width, min(width, _LEAD))  # the order may be scattered
        if len(stored.lengths):
            rescue, length = stored.lengths[row, 0], stored.lengths[row, 1]
            divisor = length if length else 1.0
            for column in range(width):
                value = _centred(
                    np.float64(rows[row, column]), rescue, divisor, centre[column], factor
                )
                out[place, column] = value
                total += value * value
            out[place, width], out[place, width + 1] = 0, 0 if length else factor
            total += 0 if length else factor * factor
        else:
            for column in range(width):
                value = _centred(np.float64(rows[row, column]), 1.0, 1.0, centre[column], factor)
                out[place, column] = value
                total += value * value
        facts[place, SQUARED] = total


@_in_order
def _coded(value: np.float32, step: np.float32, inverse: np.float32) -> tuple[np.int32, np.float32]:
    """The nearest whole number of steps, and what is left over."""
    code = np.rint(value * inverse)
    return np.int32(code), value - code * step


@inlined
def _longest_half(row: np.ndarray) -> float:
    """The greatest length of the values that meet in one half of a lane during a run."""
    longest, whole = np.float32(0), len(row) - len(row) % _RUN_VALUES
    for first in range(0, whole, _RUN_VALUES):
        values = load_part(row, first, _RUN_VALUES)
        lower = add_up(where(_LOWER, values * values, 0))
        longest = max(longest, lower, add_up(where(~_LOWER, values * values, 0)))
    lower = upper = np.float32(0)
    for column in range(whole, len(row)):
        square = row[column] * row[column]
        lower, upper = (lower, upper + square) if column & 2 else (lower + square, upper)
    return math.sqrt(max(longest, lower, upper))


@_in_any_order
def code_rows(rows: np.ndarray, coding: Coding, codes: np.ndarray, facts: np.ndarray) -> None:
    """Round each float32 row to whole multiples of its own step, and store those with the offset.

    SQUARED becomes a little less than the coded row's squared length. ERROR is at least the coded
    row's distance from the row as it was before any rounding.
    """
    width = rows.shape[1]
    for place in range(len(rows)):
        row, out = rows[place], codes[place]
        bits = np.int32(0)  # magnitudes are ordered as their bits are, and integers vectorise
        for column in range(width):
            bits = max(bits, np.int32(np.float32(row[column]).view(np.int32) & 0x7FFFFFFF))
        largest = np.float64(np.int32(bits).view(np.float32))
        step = np.float32(max(float(largest) / coding.largest, TINY))
        if IN_HALVES:  # rounding adds up to ½ for each of a half's values
            room = coding.longest - 0.51 * math.sqrt(2 * RUN)
            step = max(step, np.float32(_longest_half(row) / room))
        inverse, lost = np.float32(1 / step), np.float32(0)
        squares = np.int32(0)
        for column in range(width):
            whole, left = _coded(row[column], step, inverse)
            lost += left * left
            squares = np.int32(squares + whole * whole)
            out[column] = np.int32(whole + np.int32(coding.offset))
        squared = np.float64(step) * step * squares
        error = math.sqrt(lost) * (1 + (width + 64) * UNIT) + 4 * UNIT * math.sqrt(squared)
        facts[place, SQUARED], facts[place, STEP] = squared * (1 - 16 * UNIT), step
        facts[place, ERROR] = error + width * TINY


@entry
def add_up_offsets(panels: np.ndarray, sums: np.ndarray) -> None:
    """What the references' offset adds to each run of each panel's products."""
    for number in range(len(panels)):
        panel, own = panels[number], sums[number]
        offsets = where(-1, np.int32(OFFSET * 0x01010101), zeros(panel, 1))
        for first in range(0, len(panel), RUN):
            run = zeros(panel, 1)
            for column in range(first, min(first + RUN, len(panel))):
                run = add_dots(run, load(panel, column * LANES, 1), offsets)
            store(own, first // RUN * LANES, run)
