"""Training a learnt distance: the softmax vote within a batch, its slopes, and Adam's step."""

import math
from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.block import LANES, add_up, greater, lesser, multiply_add, where
from nearkin.engine.kernels.compiler import entry, helper, inlined
from nearkin.engine.kernels.memory import load, load_part, store, zeros
from nearkin.engine.kernels.nca_map import (
    AXES,
    UNITS,
    Inputs,
    Layers,
    Map,
    multiply,
    place_rows,
    trace_back,
)
from nearkin.engine.kernels.series import rough_exp2

Array = np.ndarray

_RATE, _GATE_RATE = 0.005, 0.03  # Adam's
_PRIOR = 1.0  # the weights' penalty, against the loss summed over the rows
_CLOSEST, _FARTHEST = 0.01, 3600  # squared distances; beyond them a gradient or a vote blows up
_LOG2_E = math.log2(math.e)


class Examples(NamedTuple):
    inputs: Inputs
    owners: Array  # the input column of each input
    targets: Array  # a class's number, or a standardised amount
    are_classes: bool


class Votes(NamedTuple):
    """The vote among some rows. What has an entry for each row has room for whole panels."""

    targets: Array
    answers: Array  # the share of the row's own class, or the amount
    totals: Array  # of the voters' weights
    panels: Array  # (panels, axes, lanes) of places
    pulls: Array  # (panels, voters, lanes): at first, each voter's weight over its distance
    sums: Array  # (axes + 1, lanes)
    by_unit: Array


class Adam(NamedTuple):
    now: Map
    slopes: Map
    means: Map
    squares: Map  # an input's weights share the first, so that no axis is special
    average: Map  # of the recent values, which is steadier than the last


@inlined
def _says(are_classes: bool, own: Any, voter: Any) -> Any:
    """What a vote adds to a row's answer."""
    return greater(1 - abs(own - voter), 0) if are_classes else own * 0 + voter


@entry
def vote(
    examples: Examples, rows: Array, asked: int, first_voter: int, places: Array, votes: Votes
) -> None:
    """Answer the first `asked` of `rows` by those from `first_voter` on, but none by itself."""
    for line in range(len(rows)):
        votes.targets[line] = examples.targets[rows[line]]
        for axis in range(AXES):
            votes.panels[line // LANES, axis, line % LANES] = places[line, axis]
    for base in range(0, asked, LANES):
        panel, pulls = votes.panels[base // LANES], votes.pulls[base // LANES]
        own, total, said = load(votes.targets, base, 1), zeros(panel, 1), zeros(panel, 1)
        for voter in range(first_voter, len(rows)):
            squared = zeros(panel, 1) + _CLOSEST
            for axis in range(AXES):
                gap = load(panel, axis * LANES, 1) - places[voter, axis]
                squared = multiply_add(gap, gap, squared)
            distance = math.sqrt(lesser(squared, _FARTHEST))
            weight = rough_exp2(distance * -_LOG2_E)
            if base <= voter < base + LANES:
                weight = where(1 << voter - base, 0, weight)
            store(pulls, (voter - first_voter) * LANES, weight / distance)
            says = _says(examples.are_classes, own, votes.targets[voter])
            total, said = total + weight, multiply_add(weight, says, said)
        store(votes.answers, base, said / total)
        store(votes.totals, base, total)


@helper
def _slopes_at_places(are_classes: bool, places: Array, votes: Votes) -> None:
    """Of the mean loss, into the first columns of `by_unit`. Each pair pulls on both its rows."""
    count, answers, by_vote, sums = len(places), votes.answers, votes.totals, votes.sums
    for line in range(count):
        answer = answers[line]
        by_answer = -1 / (answer + 0.003) if are_classes else 2 * (answer - votes.targets[line])
        by_vote[line] = by_answer / (votes.totals[line] * count)
    for base in range(0, count, LANES):
        pulls, own, total = votes.pulls[base // LANES], load(votes.targets, base, 1), zeros(sums, 1)
        for other in range(count):
            theirs = votes.targets[other]
            on_own = load(answers, base, 1) - _says(are_classes, own, theirs)
            on_other = answers[other] - _says(are_classes, theirs, own)
            both = multiply_add(on_own, load(by_vote, base, 1), on_other * by_vote[other])
            pull = both * load(pulls, other * LANES, 1)
            store(pulls, other * LANES, pull)
            total = total + pull
        multiply(places.T, pulls, sums)
        store(sums, AXES * LANES, total)
        for lane in range(min(LANES, count - base)):
            for axis in range(AXES):
                slope = sums[AXES, lane] * places[base + lane, axis] - sums[axis, lane]
                votes.by_unit[base + lane, axis] = slope


@inlined
def _moved(old: Any, slope: Any, size: float, rate: float, recency: float) -> Any:
    """Adam's step on a value, its mean slope, its mean square and its average."""
    now, mean, square, average = old
    mean, square = mean + (slope - mean) * 0.1, square + (size - square) * 0.02
    now = now - mean * (rate / (math.sqrt(square) + 1e-8))
    return now, mean, square, average + (now - average) * recency


@helper
def _update_each(parts: Any, decay: float, rate: float, recency: float) -> None:
    now, slopes, means, squares, average = parts
    for at in range(len(now)):
        old, slope = (now[at], means[at], squares[at], average[at]), slopes[at] + decay * now[at]
        new = _moved(old, slope, slope * slope, rate, recency)
        now[at], means[at], squares[at], average[at] = new


@helper
def _update(adam: Adam, decay: float, step: int) -> None:
    now, slopes, means, squares, average = adam
    unbiased = math.sqrt(1 - 0.98**step) / (1 - 0.9**step)
    rate, recency = _RATE * unbiased, max(0.05, 4 / (step + 3))
    weights_rate = rate * math.sqrt(100 / len(now.weights))
    for position in range(len(now.weights)):
        at = position * UNITS
        value, mean = load_part(now.weights, at, UNITS), load_part(means.weights, at, UNITS)
        slope = load_part(slopes.weights, at, UNITS) + value * decay
        old = value, mean, squares.weights[position, 0], load_part(average.weights, at, UNITS)
        new = _moved(old, slope, add_up(slope * slope) / UNITS, weights_rate, recency)
        squares.weights[position, 0] = new[2]
        store(now.weights, at, new[0])
        store(means.weights, at, new[1])
        store(average.weights, at, new[3])
    gates = now.gates, slopes.gates, means.gates, squares.gates, average.gates
    _update_each(gates, decay, _GATE_RATE * unbiased, recency)
    biases = now.biases, slopes.biases, means.biases, squares.biases, average.biases
    _update_each(biases, decay, rate, recency)
    mixing = now.mixing, slopes.mixing, means.mixing, squares.mixing, average.mixing
    _update_each(mixing, decay, rate, recency)


@entry
def descend(
    examples: Examples, batches: Array, done: int, adam: Adam, layers: Layers, votes: Votes
) -> None:
    """A step for each batch, in which each row is predicted by the others."""
    inputs, owners = examples.inputs, examples.owners
    for number in range(len(batches)):
        rows = batches[number]
        place_rows(inputs, rows, adam.now, owners, layers)
        vote(examples, rows, len(rows), np.int64(0), layers.places, votes)
        _slopes_at_places(examples.are_classes, layers.places, votes)
        trace_back(inputs, rows, adam.now, owners, layers, votes.by_unit, adam.slopes)
        _update(adam, _PRIOR / len(examples.targets), done + number + 1)
