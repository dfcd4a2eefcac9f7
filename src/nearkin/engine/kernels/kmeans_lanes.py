"""`Lanes`: a float64 for each row of a tile, held in vector registers.

Numba vectorises a loop through memory. The k-means step is several times faster when the running
distances never leave the registers, so this module gives kernels a vector to compute with.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from nearkin.engine.kernels.block import intrinsic

LANES = 32
SQUARE = 8  # the side of the squares that `turn_square` transposes
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class Lanes(types.Type):
    pass


_lanes = Lanes("KMeansLanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _DOUBLES)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @type_callable(operation)
    def result_type(context: Any) -> Any:
        return lambda left, right: _lanes if left == right == _lanes else None

    @lower_builtin(operation, Lanes, Lanes)
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values, flags=["contract"])


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Any]:
    """A pointer to an array's element at a flat position, and the type of the vector there."""
    kind = signature.args[0]
    vector = {types.float64: _DOUBLES, types.int32: _INTEGERS}[kind.dtype]
    data = context.make_array(kind)(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer()), vector


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """The elements of a contiguous float64 or int32 array, from the flat position `start`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _address(context, builder, signature, values)
        loaded = builder.load(pointer, align=4)
        return loaded if vector is _DOUBLES else builder.sitofp(loaded, _DOUBLES)

    return _lanes(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _address(context, builder, signature, values)
        stored = values[2] if vector is _DOUBLES else builder.fptosi(values[2], _INTEGERS)
        builder.store(stored, pointer, align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, _lanes), emit


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        blank = ir.Constant(_DOUBLES, ir.Undefined)
        first = builder.insert_element(blank, values[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, blank, ir.Constant(_INTEGERS, None))

    return _lanes(types.float64), emit


@intrinsic
def where_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(left < right, then, otherwise)`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *values[:2]), *values[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), emit


@intrinsic
def differing(typing: Any, left: Any, right: Any) -> Any:
    """An integer whose set bits are the lanes that differ."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("!=", *values), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_lanes, _lanes), emit


@intrinsic
def turn_square(typing: Any, features: Any, rows: Any, tile: Any, lane: Any, column: Any) -> Any:
    """`tile[column + j, lane + i] = features[rows[lane + i], column + j]`, for a whole square.

    Shuffling whole vectors is several times faster than moving one value at a time.
    """
    convert = {types.float64: None, types.float32: "fpext", types.uint8: "uitofp"}[features.dtype]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def pointer(argument: int, *place: Any) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, values[argument])
            return cgutils.get_item_pointer(context, builder, kind, array, list(place))

        def plus(argument: int, offset: int) -> Any:
            return builder.add(values[argument], cgutils.intp_t(offset))

        doubles, vectors = ir.VectorType(ir.DoubleType(), SQUARE), []
        typed = ir.VectorType(context.get_data_type(features.dtype), SQUARE)
        for offset in range(SQUARE):
            start = pointer(0, builder.load(pointer(1, plus(3, offset))), values[4])
            vector = builder.load(builder.bitcast(start, typed.as_pointer()), align=1)
            vectors.append(getattr(builder, convert)(vector, doubles) if convert else vector)
        for offset, vector in enumerate(_transposed(builder, vectors)):
            start = pointer(2, plus(4, offset), values[3])
            builder.store(vector, builder.bitcast(start, doubles.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(features, rows, tile, types.intp, types.intp), emit


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Riffling each vector of the first half with one of the second, log₂ n times, transposes."""
    riffle = [place + side for place in range(SQUARE) for side in (0, SQUARE)]
    masks = [
        ir.Constant(ir.VectorType(cgutils.int32_t, SQUARE), half)
        for half in (riffle[:SQUARE], riffle[SQUARE:])
    ]
    for _ in range(SQUARE.bit_length() - 1):
        pairs = zip(vectors[: SQUARE // 2], vectors[SQUARE // 2 :], strict=True)
        vectors = [builder.shuffle_vector(*pair, mask) for pair in pairs for mask in masks]
    return vectors
