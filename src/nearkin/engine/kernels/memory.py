"""Blocks from arrays, and back. An array is contiguous, and a `start` counts its elements."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from nearkin.engine.kernels.block import Block, call, intrinsic, repeated

EIGHT = 8  # the lanes of a block that lies along one row of data, on every CPU
_EIGHT_DOUBLES = Block(types.float64, 1, EIGHT)


def _element(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [start])


def _lines(builder: Any, element: Any, block: Block) -> list[Any]:
    first = builder.bitcast(element, block.vector.as_pointer())
    return [builder.gep(first, [cgutils.intp_t(row)]) for row in range(block.rows)]


def _eight_doubles(builder: Any, element: Any, dtype: Any) -> Any:
    [line] = _lines(builder, element, Block(dtype, 1, EIGHT))
    vector = builder.load(line, align=1)
    if dtype == types.float64:
        return vector
    convert = {types.float32: builder.fpext, types.uint8: builder.uitofp}[dtype]
    return convert(vector, _EIGHT_DOUBLES.vector)


@intrinsic(prefer_literal=True)
def zeros(typing: Any, array: Any, rows: Any) -> Any:
    """A block of the array's dtype. Here and below, `rows` is a constant."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return Block(array.dtype, rows.literal_value)(array, rows), emit


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, start: Any, rows: Any) -> Any:
    block = Block(array.dtype, rows.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lines = _lines(builder, _element(context, builder, array, *values[:2]), block)
        return cgutils.pack_array(builder, [builder.load(line, align=4) for line in lines])

    return block(array, types.intp, rows), emit


@intrinsic(prefer_literal=True)
def load_part(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """One row with a constant number of lanes."""
    block = Block(array.dtype, 1, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        [line] = _lines(builder, _element(context, builder, array, *values[:2]), block)
        return cgutils.pack_array(builder, [builder.load(line, align=1)])

    return block(array, types.intp, lanes), emit


@intrinsic
def load_eight(typing: Any, array: Any, start: Any) -> Any:
    """Eight elements of a float64, float32 or uint8 array, as float64."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        element = _element(context, builder, array, *values)
        return cgutils.pack_array(builder, [_eight_doubles(builder, element, array.dtype)])

    return _EIGHT_DOUBLES(array, types.intp), emit


@intrinsic
def eight_zeros(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.get_constant_null(_EIGHT_DOUBLES)

    return _EIGHT_DOUBLES(), emit


@intrinsic
def store(typing: Any, array: Any, start: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lines = _lines(builder, _element(context, builder, array, *values[:2]), block)
        for row, line in enumerate(lines):
            builder.store(builder.extract_value(values[2], row), line, align=1)
        return context.get_dummy_value()

    return (types.none(array, types.intp, block), emit) if array.dtype == block.dtype else None


@intrinsic(prefer_literal=True)
def down(typing: Any, matrix: Any, row: Any, column: Any, rows: Any) -> Any:
    """One column of the matrix from `row` on, in every lane. The last row fills any gap."""
    block = Block(matrix.dtype, rows.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(matrix)(context, builder, values[0])
        last = builder.sub(builder.extract_value(array.shape, 0), cgutils.intp_t(1))
        vectors = []
        for offset in range(block.rows):
            wanted = builder.add(values[1], cgutils.intp_t(offset))
            line = builder.select(builder.icmp_signed("<", wanted, last), wanted, last)
            element = cgutils.get_item_pointer(context, builder, matrix, array, [line, values[2]])
            vectors.append(repeated(builder, builder.load(element), block.lanes))
        return cgutils.pack_array(builder, vectors)

    return block(matrix, types.intp, types.intp, rows), emit


@intrinsic
def line_of(typing: Any, block: Any, row: Any) -> Any:
    """One row of a block."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        line, *others = cgutils.unpack_tuple(builder, values[0], block.rows)
        for number, other in enumerate(others, 1):
            is_wanted = builder.icmp_signed("==", values[1], cgutils.intp_t(number))
            line = builder.select(is_wanted, other, line)
        return cgutils.pack_array(builder, [line])

    return Block(block.dtype)(block, types.intp), emit


def _fetch(builder: Any, pointer: Any) -> None:
    address = builder.bitcast(pointer, cgutils.voidptr_t)
    call(builder, "prefetch.p0", ir.VoidType(), address, *map(cgutils.int32_t, (0, 3, 1)))


@intrinsic
def prefetch(typing: Any, array: Any, start: Any, count: Any) -> Any:
    """Start to bring `count` elements into the cache. They may lie beyond the array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, step = _element(context, builder, array, *values[:2]), 512 // array.dtype.bitwidth
        zero, stride = cgutils.intp_t(0), cgutils.intp_t(step)
        with cgutils.for_range_slice(builder, zero, values[2], stride) as (offset, _):
            _fetch(builder, builder.gep(first, [offset]))
        return context.get_dummy_value()

    return types.none(array, types.intp, types.intp), emit


@intrinsic
def align_stack(typing: Any) -> Any:
    """For a kernel whose blocks outgrow the registers, and so wait on the stack.

    There they could straddle cache lines, which makes the kernel a fifth slower, by chance.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        slot = cgutils.alloca_once(builder, cgutils.int8_t)
        slot.align = 64
        _fetch(builder, slot)  # a slot that is never used would be dropped
        return context.get_dummy_value()

    return types.none(), emit


@intrinsic
def turn_square(
    typing: Any, matrix: Any, rows: Any, tile: Any, lane: Any, column: Any, first: Any
) -> Any:
    """`tile[column + j, lane + i] = matrix[rows[lane + i], first + column + j]`, for 8 i and 8 j.

    Shuffling whole vectors is several times faster than moving one value at a time.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def pointer(argument: int, *place: Any) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, values[argument])
            return cgutils.get_item_pointer(context, builder, kind, array, list(place))

        def plus(argument: int, offset: int) -> Any:
            return builder.add(values[argument], cgutils.intp_t(offset))

        chosen = [builder.load(pointer(1, plus(3, offset))) for offset in range(EIGHT)]
        starts = [pointer(0, row, builder.add(values[4], values[5])) for row in chosen]
        vectors = [_eight_doubles(builder, start, matrix.dtype) for start in starts]
        for offset, vector in enumerate(_transposed(builder, vectors)):
            [line] = _lines(builder, pointer(2, plus(4, offset), values[3]), _EIGHT_DOUBLES)
            builder.store(vector, line, align=8)
        return context.get_dummy_value()

    return types.none(matrix, rows, tile, types.intp, types.intp, types.intp), emit


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Exchange the off-diagonal quarters of each square of side 2, then 4, then 8."""
    order = ir.VectorType(cgutils.int32_t, EIGHT)
    for step in (1, 2, 4):
        upper = [EIGHT + lane - step if lane & step else lane for lane in range(EIGHT)]
        lower = [place + step for place in upper]
        vectors = [
            builder.shuffle_vector(
                vectors[row & ~step], vectors[row | step], order(lower if row & step else upper)
            )
            for row in range(EIGHT)
        ]
    return vectors
