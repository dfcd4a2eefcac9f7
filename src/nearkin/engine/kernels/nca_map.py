"""The map of a learnt distance: rows to places, and slopes from places back to the map.

All of it is float32. Each row's sums are made in one order, so no other row or thread changes them.
"""

from typing import NamedTuple

import numpy as np

from nearkin.engine.kernels.block import LANES, add_up, multiply_add
from nearkin.engine.kernels.compiler import entry, helper
from nearkin.engine.kernels.memory import down, line_of, load, load_part, store, zeros
from nearkin.engine.kernels.scores import ROWS

Array = np.ndarray

AXES, HIDDEN = 16, 48
UNITS = AXES + HIDDEN


class Inputs(NamedTuple):
    """Rows as a map reads them: a dense score for each number, and entries for all else.

    An entry on a ramp also stands for a 1 on each earlier ramp of the same column.
    """

    scores: Array
    starts: Array  # of each row's entries
    positions: Array  # of each entry, among all the inputs
    values: Array
    continues: Array  # for each input, 1 if it is a ramp that follows another of its column
    centre: Array


class Map(NamedTuple):
    weights: Array  # inputs × (the axes, then the hidden units)
    gates: Array  # one for each input column
    biases: Array
    mixing: Array  # for each hidden unit in turn, its weight on each axis


class Layers(NamedTuple):
    """What a pass over some rows works out."""

    gated: Array  # inputs × units
    earlier: Array  # the sum of `gated` over the earlier ramps of the same column
    scores: Array
    units: Array  # rows × units
    places: Array  # rows × axes


@helper
def multiply(left: Array, right: Array, out: Array) -> None:
    """`left @ right`, where `right` is whole panels wide and may have rows to spare."""
    width = right.shape[1]
    for row in range(0, len(left), ROWS):
        for first in range(0, width, LANES):
            total = zeros(right, ROWS)
            for inner in range(left.shape[1]):
                lanes = load(right, inner * width + first, 1)
                total = multiply_add(lanes, down(left, row, inner, ROWS), total)
            for line in range(min(ROWS, len(left) - row)):
                store(out, (row + line) * width + first, line_of(total, line))


@entry
def place_rows(inputs: Inputs, rows: Array, now: Map, owners: Array, layers: Layers) -> None:
    """`owners` has each input's gate."""
    gated, earlier, units = layers.gated, layers.earlier, layers.units
    offset = running = load_part(now.weights, 0, UNITS) * 0
    for position in range(len(gated)):
        own = load_part(now.weights, position * UNITS, UNITS) * now.gates[owners[position]]
        running = running * inputs.continues[position]
        store(gated, position * UNITS, own)
        store(earlier, position * UNITS, running)
        offset, running = offset - own * inputs.centre[position], running + own
    for line in range(len(rows)):
        scores = inputs.scores[rows[line]]
        for column in range(len(scores)):
            layers.scores[line, column] = scores[column]
    multiply(layers.scores, gated, units)
    for line in range(len(rows)):
        total = load_part(units, line * UNITS, UNITS) + offset
        for one in range(inputs.starts[rows[line]], inputs.starts[rows[line] + 1]):
            at, value = inputs.positions[one] * UNITS, inputs.values[one]
            total = total + multiply_add(
                load_part(gated, at, UNITS), value, load_part(earlier, at, UNITS)
            )
        store(units, line * UNITS, total)
        place = load_part(units, line * UNITS, AXES)
        for unit in range(HIDDEN):
            hidden = max(units[line, AXES + unit] + now.biases[unit], np.float32(0))
            units[line, AXES + unit] = hidden
            place = place + load_part(now.mixing, unit * AXES, AXES) * hidden
        store(layers.places, line * AXES, place)


@helper
def trace_back(
    inputs: Inputs, rows: Array, now: Map, owners: Array, layers: Layers, by_unit: Array, by: Map
) -> None:
    """Fill `by` with the loss's slopes, from those at the places, with which `by_unit` begins."""
    total = running = nothing = load_part(now.weights, 0, UNITS) * 0
    by_earlier = layers.earlier  # the pass has no more need of it
    for position in range(len(by_earlier)):
        store(by_earlier, position * UNITS, nothing)
        store(by.weights, position * UNITS, nothing)
        by.gates[owners[position]] = 0
    for unit in range(HIDDEN):
        by.biases[unit] = 0
        store(by.mixing, unit * AXES, load_part(now.mixing, 0, AXES) * 0)

    for line in range(len(rows)):
        by_place = load_part(by_unit, line * UNITS, AXES)
        for unit in range(HIDDEN):
            at, hidden = unit * AXES, layers.units[line, AXES + unit]
            slope = add_up(by_place * load_part(now.mixing, at, AXES)) * np.float32(hidden > 0)
            by_unit[line, AXES + unit], by.biases[unit] = slope, by.biases[unit] + slope
            store(by.mixing, at, multiply_add(by_place, hidden, load_part(by.mixing, at, AXES)))
    multiply(layers.scores.T, by_unit, by.weights)
    for line in range(len(rows)):
        slopes = load_part(by_unit, line * UNITS, UNITS)
        total = total + slopes
        for one in range(inputs.starts[rows[line]], inputs.starts[rows[line] + 1]):
            at, value = inputs.positions[one] * UNITS, inputs.values[one]
            store(by.weights, at, multiply_add(slopes, value, load_part(by.weights, at, UNITS)))
            store(by_earlier, at, load_part(by_earlier, at, UNITS) + slopes)
    for position in range(len(by_earlier) - 1, -1, -1):
        at, gate = position * UNITS, owners[position]
        by_gated = load_part(by.weights, at, UNITS) + running - total * inputs.centre[position]
        running = (running + load_part(by_earlier, at, UNITS)) * inputs.continues[position]
        by.gates[gate] += add_up(by_gated * load_part(now.weights, at, UNITS))
        store(by.weights, at, by_gated * now.gates[gate])
