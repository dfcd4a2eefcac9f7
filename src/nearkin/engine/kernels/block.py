"""`Block`, the one vector type: a few rows of numbers, held in registers, and their arithmetic.

Numba vectorises a loop through memory. The kernels are several times faster when their running sums
never leave the registers. A panel is a (columns, lanes) array with a row of data in each lane, and
a block has a vector of lanes for each of a few other rows, so every value loaded is used many
times. The operations are plain LLVM vector instructions, which compile for any CPU. As in NumPy, a
number or a block of one row is repeated to fit the other operands.
"""

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from nearkin.engine.kernels.compiler import CPU_FEATURES

# Six rows take 24 of the 32 registers of AVX-512 or NEON, and 12 of the 16 of AVX2.
PANEL_BYTES = 256 if "avx512f" in CPU_FEATURES else 64
LANES = PANEL_BYTES // 4  # of float32 or int32
EXACT_LANES = PANEL_BYTES // 8  # of float64

intrinsic: Callable[..., Any] = extending.intrinsic  # its own annotation keeps `typing` for callers


class Block(types.Type):
    def __init__(self, dtype: Any, rows: int = 1, lanes: int | None = None) -> None:
        self.dtype, self.rows = dtype, rows
        self.lanes = lanes or PANEL_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Block({dtype}, {rows}, {self.lanes})")

    @property
    def vector(self) -> Any:
        """The LLVM type of one row."""
        floats = {types.float32: ir.FloatType(), types.float64: ir.DoubleType()}
        return ir.VectorType(floats.get(self.dtype, ir.IntType(self.dtype.bitwidth)), self.lanes)


@register_model(Block)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block: Block) -> None:
        super().__init__(manager, block, ir.ArrayType(block.vector, block.rows))


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call one of LLVM's own functions."""
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, values)


def on_floats(builder: Any, name: str, *vectors: Any) -> Any:
    vector = vectors[0].type
    return call(builder, f"{name}.v{vector.count}{vector.element.intrinsic_name}", vector, *vectors)


def repeated(builder: Any, value: Any, lanes: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, lanes), ir.Undefined)
    first = builder.insert_element(blank, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(cgutils.int32_t, lanes)(None))


def common_type(*operands: Any) -> Block | None:
    """The block that all the operands fit, if there is one."""
    blocks = [operand for operand in operands if isinstance(operand, Block)]
    if len({(block.dtype, block.lanes) for block in blocks}) != 1:
        return None
    tallest = max(blocks, key=lambda block: block.rows)
    return tallest if all(block.rows in (1, tallest.rows) for block in blocks) else None


def rows_of(context: Any, builder: Any, kinds: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    """For each row, the operands' vectors."""
    block: Any = common_type(*kinds)

    def vectors(kind: Any, value: Any) -> list[Any]:
        if isinstance(kind, Block):
            return cgutils.unpack_tuple(builder, value, kind.rows) * (block.rows // kind.rows)
        number = context.cast(builder, value, kind, block.dtype)
        return [repeated(builder, number, block.lanes)] * block.rows

    return list(zip(*map(vectors, kinds, values), strict=True))


def elementwise(operation: Callable[..., Any], arity: int, emit: Callable[..., Any]) -> None:
    """Teach Numba `operation` on blocks; `emit` gives its instructions for one row."""
    typers = (
        lambda a: common_type(a),
        lambda a, b: common_type(a, b),
        lambda a, b, c: common_type(a, b, c),
    )
    type_callable(operation)(lambda context: typers[arity - 1])

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = rows_of(context, builder, signature.args, values)
        return cgutils.pack_array(builder, [emit(builder, *row) for row in rows])

    for kinds in itertools.product((Block, types.Number), repeat=arity):
        if Block in kinds:
            lower_builtin(operation, *kinds)(lower)


def multiply_add(left: Any, right: Any, total: Any) -> Any:
    """`left * right + total`. On blocks it may round only once, so it is for estimates alone."""
    return left * right + total


def share(part: Any, whole: Any) -> Any:
    """`part / whole`, where 0 / 0 is 0."""
    return part / whole if whole else whole


def lesser(left: Any, right: Any) -> Any:
    return left if left < right else right


def greater(left: Any, right: Any) -> Any:
    return left if left > right else right


extending.register_jitable(_nrt=False, error_model="numpy", forceinline=True)(share)


def _emit_share(builder: Any, part: Any, whole: Any) -> Any:
    zero = ir.Constant(whole.type, None)
    return builder.select(builder.fcmp_ordered(">", whole, zero), builder.fdiv(part, whole), zero)


def _emit_lesser(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


def _emit_greater(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _emit_power(builder: Any, bases: Any, powers: Any) -> Any:
    """A loop over the lanes, with the very function that a single number is given to."""
    vector, element = cgutils.alloca_once_value(builder, bases), bases.type.element
    power = builder.extract_element(powers, cgutils.int32_t(0))
    with cgutils.for_range(builder, cgutils.intp_t(bases.type.count)) as loop:
        lane = builder.gep(builder.bitcast(vector, element.as_pointer()), [loop.index])
        result = call(builder, f"pow.{element.intrinsic_name}", element, builder.load(lane), power)
        builder.store(result, lane)
    return builder.load(vector)


elementwise(operator.add, 2, ir.IRBuilder.fadd)
elementwise(operator.sub, 2, ir.IRBuilder.fsub)
elementwise(operator.mul, 2, ir.IRBuilder.fmul)
elementwise(operator.truediv, 2, ir.IRBuilder.fdiv)
elementwise(operator.neg, 1, ir.IRBuilder.fneg)
elementwise(operator.pow, 2, _emit_power)
elementwise(abs, 1, lambda builder, vector: on_floats(builder, "fabs", vector))
elementwise(math.sqrt, 1, lambda builder, vector: on_floats(builder, "sqrt", vector))
elementwise(multiply_add, 3, lambda builder, *vectors: on_floats(builder, "fmuladd", *vectors))
elementwise(share, 2, _emit_share)
elementwise(lesser, 2, _emit_lesser)
elementwise(greater, 2, _emit_greater)


@intrinsic
def least(typing: Any, block: Any) -> Any:
    """Each lane's lowest row."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lowest, *others = cgutils.unpack_tuple(builder, values[0], block.rows)
        for other in others:
            lowest = _emit_lesser(builder, other, lowest)
        return cgutils.pack_array(builder, [lowest])

    return Block(block.dtype, 1, block.lanes)(block), emit


@intrinsic
def add_up(typing: Any, block: Any) -> Any:
    """The sum of one row's lanes, by halves, in an order that is the same on every CPU."""
    add = ir.IRBuilder.fadd if isinstance(block.dtype, types.Float) else ir.IRBuilder.add

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = builder.extract_value(values[0], 0)
        while (half := vector.type.count // 2) >= 1:
            vector = add(builder, *(lanes_from(builder, vector, at, half) for at in (0, half)))
        return builder.extract_element(vector, cgutils.int32_t(0))

    return block.dtype(block), emit


def lanes_from(builder: Any, vector: Any, first: int, count: int, more: Any = None) -> Any:
    """`count` lanes from `first` on, of the vector followed by `more`."""
    places = ir.VectorType(cgutils.int32_t, count)(list(range(first, first + count)))
    return builder.shuffle_vector(vector, vector if more is None else more, places)


def _comparison(compare: Callable[..., Any]) -> Any:
    @intrinsic
    def lanes_where(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            [(one, other)] = rows_of(context, builder, signature.args, values)
            bits = builder.bitcast(compare(builder, one, other), ir.IntType(one.type.count))
            return builder.zext(bits, ir.IntType(64))

        return types.int64(left, right), emit

    return lanes_where


# Each compares single rows, and gives an integer with a bit set for each lane where it holds.
below = _comparison(lambda builder, *pair: builder.fcmp_ordered("<", *pair))
below_or_nan = _comparison(lambda builder, *pair: builder.fcmp_unordered("<", *pair))
differing = _comparison(lambda builder, *pair: builder.icmp_signed("!=", *pair))


@intrinsic
def where(typing: Any, lanes: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes whose bits are set, and `otherwise` in the rest."""
    block: Any = common_type(then, otherwise)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.trunc(values[0], ir.IntType(block.lanes))
        chosen = builder.bitcast(bits, ir.VectorType(cgutils.bool_t, block.lanes))
        rows = rows_of(context, builder, signature.args[1:], values[1:])
        return cgutils.pack_array(builder, [builder.select(chosen, *row) for row in rows])

    return block(types.int64, then, otherwise), emit


@intrinsic
def first_lane(typing: Any, lanes: Any) -> Any:
    """The position of the lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@intrinsic
def lane_count(typing: Any, lanes: Any) -> Any:
    """How many bits are set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), emit
