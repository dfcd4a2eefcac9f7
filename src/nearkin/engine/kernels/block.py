"""`Block`: a number for each pair of a few references and a panel of queries, held in registers.

A panel is a (columns, lanes) array with a query in each lane. A block has a vector of lanes for
each of ROWS references, so every value loaded is used many times. The operations are plain LLVM
vector instructions, which compile for any CPU.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

# A block takes 24 of the 32 registers of AVX-512 or NEON, and 12 of the 16 of AVX2.
_FORCED_FEATURES = getattr(config, "CPU_FEATURES", None)
_FEATURES = get_host_cpu_features() if _FORCED_FEATURES is None else _FORCED_FEATURES
PANEL_BYTES = 256 if "+avx512f" in _FEATURES else 64
ROWS = 6
PADDING = 2.0**-62  # keeps a product of two Canberra denominators above 0 in float32

intrinsic: Callable[..., Any] = extending.intrinsic  # its own annotation keeps `typing` for callers


class Block(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"Block({dtype})")
        self.dtype = dtype


def _vector(dtype: Any) -> Any:
    element = ir.FloatType() if dtype == types.float32 else ir.DoubleType()
    return ir.VectorType(element, PANEL_BYTES * 8 // dtype.bitwidth)


@register_model(Block)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block: Block) -> None:
        super().__init__(manager, block, ir.ArrayType(_vector(block.dtype), ROWS))


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    vector = vectors[0].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    signature = ir.FunctionType(vector, [vector] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, vectors)


def _row_by_row(builder: Any, emit: Callable[..., Any], blocks: Any) -> Any:
    rows = zip(*(cgutils.unpack_tuple(builder, block, ROWS) for block in blocks), strict=True)
    return cgutils.pack_array(builder, [emit(builder, *row) for row in rows])


def _elementwise(operation: Callable[..., Any], arity: int, emit: Callable[..., Any]) -> None:
    """Teach Numba `operation` on blocks; `emit` gives its instructions for one row."""

    def of_one(block: Any) -> Any:
        return block if isinstance(block, Block) else None

    def of_two(left: Any, right: Any) -> Any:
        return of_one(left) if left == right else None

    def of_three(left: Any, right: Any, third: Any) -> Any:
        return of_two(left, right) if left == third else None

    type_callable(operation)(lambda context: (of_one, of_two, of_three)[arity - 1])

    @lower_builtin(operation, *[Block] * arity)
    def lower(context: Any, builder: Any, signature: Any, blocks: Any) -> Any:
        return _row_by_row(builder, emit, blocks)


def multiply_add(left: Any, right: Any, total: Any) -> Any:
    """`left * right + total`. On blocks it may round only once, so it is for estimates alone."""
    return left * right + total


def share(part: Any, whole: Any) -> Any:
    """`part / whole`, where 0 / 0 is 0."""
    return part / whole if whole else whole


def _emit_share(builder: Any, part: Any, whole: Any) -> Any:
    zero = ir.Constant(whole.type, None)
    return builder.select(builder.fcmp_ordered(">", whole, zero), builder.fdiv(part, whole), zero)


_elementwise(operator.add, 2, ir.IRBuilder.fadd)
_elementwise(operator.sub, 2, ir.IRBuilder.fsub)
_elementwise(operator.mul, 2, ir.IRBuilder.fmul)
_elementwise(abs, 1, lambda builder, vector: _call(builder, "fabs", vector))
_elementwise(math.sqrt, 1, lambda builder, vector: _call(builder, "sqrt", vector))
_elementwise(multiply_add, 3, lambda builder, *vectors: _call(builder, "fmuladd", *vectors))
_elementwise(share, 2, _emit_share)


@intrinsic
def add_two_shares(typing: Any, total: Any, x: Any, y: Any, next_x: Any, next_y: Any) -> Any:
    """`total` plus about two Canberra terms, by one slow division: a/b + c/d = (ad + cb)/bd.

    As separate operations on blocks, its steps would not fit in the registers.
    """

    def fraction(builder: Any, x: Any, y: Any) -> tuple[Any, Any]:
        padded = builder.fadd(_call(builder, "fabs", y), ir.Constant(y.type, PADDING))
        gap = _call(builder, "fabs", builder.fsub(x, y))
        return gap, builder.fadd(_call(builder, "fabs", x), padded)

    def emit_row(builder: Any, total: Any, *columns: Any) -> Any:
        (a, b), (c, d) = fraction(builder, *columns[:2]), fraction(builder, *columns[2:])
        above = _call(builder, "fmuladd", a, d, builder.fmul(c, b))
        return builder.fadd(total, builder.fdiv(above, builder.fmul(b, d)))

    def emit(context: Any, builder: Any, signature: Any, blocks: Any) -> Any:
        return _row_by_row(builder, emit_row, blocks)

    return total(*[total] * 5), emit


def _lanes_at(context: Any, builder: Any, array_type: Any, array: Any, line: Any) -> Any:
    """A pointer to one vector of a contiguous array."""
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _vector(array_type.dtype).as_pointer()), [line])


@intrinsic
def zeros(typing: Any, panel: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return Block(panel.dtype)(panel), emit


@intrinsic
def across(typing: Any, panel: Any, column: Any) -> Any:
    """One column of the queries, repeated for each reference."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = builder.load(_lanes_at(context, builder, panel, *values), align=4)
        return cgutils.pack_array(builder, [lanes] * ROWS)

    return Block(panel.dtype)(panel, types.intp), emit


@intrinsic
def down(typing: Any, references: Any, row: Any, column: Any) -> Any:
    """One column of the references from `row` on, in every lane. The last row fills any gap."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(references)(context, builder, values[0])
        last = builder.sub(builder.extract_value(array.shape, 0), cgutils.intp_t(1))
        blank = ir.Constant(_vector(references.dtype), ir.Undefined)
        from_first = ir.Constant(ir.VectorType(cgutils.int32_t, blank.type.count), None)
        vectors = []
        for offset in range(ROWS):
            wanted = builder.add(values[1], cgutils.intp_t(offset))
            place = [
                builder.select(builder.icmp_signed("<", wanted, last), wanted, last),
                values[2],
            ]
            value = builder.load(
                cgutils.get_item_pointer(context, builder, references, array, place)
            )
            first = builder.insert_element(blank, value, cgutils.int32_t(0))
            vectors.append(builder.shuffle_vector(first, blank, from_first))
        return cgutils.pack_array(builder, vectors)

    return Block(references.dtype)(references, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, out: Any, block: Any) -> Any:
    """Write a block to a (ROWS, lanes) array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for row, vector in enumerate(cgutils.unpack_tuple(builder, values[1], ROWS)):
            pointer = _lanes_at(context, builder, out, values[0], cgutils.intp_t(row))
            builder.store(vector, pointer, align=4)
        return context.get_dummy_value()

    return types.none(out, Block(out.dtype)), emit


@intrinsic
def lanes_below(typing: Any, block: Any, limits: Any) -> Any:
    """An integer with a bit set for each lane where some row is below that lane's limit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        least, *others = cgutils.unpack_tuple(builder, values[0], ROWS)
        for other in others:
            least = builder.select(builder.fcmp_ordered("<", other, least), other, least)
        pointer = _lanes_at(context, builder, limits, values[1], cgutils.intp_t(0))
        is_below = builder.fcmp_ordered("<", least, builder.load(pointer, align=4))
        return builder.zext(builder.bitcast(is_below, ir.IntType(least.type.count)), ir.IntType(64))

    return types.int64(Block(limits.dtype), limits), emit


@intrinsic
def first_lane(typing: Any, lanes: Any) -> Any:
    """The position of the lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), emit
