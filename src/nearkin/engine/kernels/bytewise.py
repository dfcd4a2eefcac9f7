"""Dot products of bytes, by whichever instruction the CPU has. All give the same integers.

Each int32 lane holds four columns. A query's bytes are signed. A reference's have OFFSET added,
because the x86 instructions want one side unsigned.

Without VNNI, x86 gives each lane two sums of 16 bits. Widening those costs as much as the products,
so they are added up over a run of columns first. They may wrap around on the way, because a run's
codes are kept so short that its true sum fits.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils

from nearkin.engine.kernels.block import Block, call, elementwise, intrinsic, lanes_from
from nearkin.engine.kernels.compiler import CPU_FEATURES


def _as_bytes(builder: Any, vector: Any) -> Any:
    return builder.bitcast(vector, ir.VectorType(cgutils.int8_t, 4 * vector.type.count))


def _by_vnni(builder: Any, total: Any, queries: Any, references: Any) -> Any:
    name = f"x86.avx512.vpdpbusd.{32 * total.type.count}"
    return call(builder, name, total.type, total, references, queries)


def _as_halves(builder: Any, vector: Any) -> Any:
    return builder.bitcast(vector, ir.VectorType(ir.IntType(16), 2 * vector.type.count))


def _by_pairs(builder: Any, total: Any, queries: Any, references: Any) -> Any:
    name = "x86.avx512.pmaddubs.w.512" if total.type.count == 16 else "x86.avx2.pmadd.ub.sw"
    halves, sides = _as_halves(builder, total), (references, queries)
    pairs = call(builder, name, halves.type, *(_as_bytes(builder, side) for side in sides))
    return builder.bitcast(builder.add(halves, pairs), total.type)


def _add_halves(builder: Any, total: Any, run: Any) -> Any:
    name = "x86.avx512.pmaddw.d.512" if total.type.count == 16 else "x86.avx2.pmadd.wd"
    halves = _as_halves(builder, run)
    ones = halves.type([1] * halves.type.count)
    return builder.add(total, call(builder, name, total.type, halves, ones))


def _by_neon(builder: Any, total: Any, queries: Any, references: Any) -> Any:
    sides = _as_bytes(builder, references), _as_bytes(builder, queries)
    return call(builder, "aarch64.neon.sdot.v4i32.v16i8", total.type, total, *sides)


def _by_shifts(builder: Any, total: Any, queries: Any, references: Any) -> Any:
    def byte(vector: Any, place: int) -> Any:
        up, back = (total.type([bits] * total.type.count) for bits in (8 * place, 24))
        return builder.ashr(builder.shl(vector, up), back)

    for place in range(4):
        total = builder.add(total, builder.mul(byte(queries, place), byte(references, place)))
    return total


class Coding(NamedTuple):
    """How one side's rows become bytes."""

    offset: int
    largest: int
    longest: float  # of the codes that meet in one half of a lane during a run; 0 for no limit


class Instruction(NamedTuple):
    needs: set[str]  # CPU features
    emit: Callable[..., Any]
    lanes: int
    offset: int


INSTRUCTIONS = (
    Instruction({"avx512f", "avx512vnni"}, _by_vnni, 16, 128),
    Instruction({"avx512f", "avx512bw"}, _by_pairs, 16, 128),
    Instruction({"avx2", "avxvnni"}, _by_vnni, 8, 128),
    Instruction({"avx2"}, _by_pairs, 8, 128),
    Instruction({"dotprod"}, _by_neon, 4, 0),
    Instruction(set(), _by_shifts, 4, 0),
)
_CHOSEN = next(instruction for instruction in INSTRUCTIONS if instruction.needs <= CPU_FEATURES)
BYTES_ARE_QUICK = bool(_CHOSEN.needs)  # without an instruction for them, float32 is quicker
OFFSET, IN_HALVES = _CHOSEN.offset, _CHOSEN.emit is _by_pairs
HALVES_RUN = 8  # columns of four bytes
RUN = HALVES_RUN if IN_HALVES else 2**15
# A pair of products saturates beyond 2 × 64 × 255, and the two lengths bound a run's sum.
QUERY_CODING = Coding(0, 64, 128.0) if IN_HALVES else Coding(0, 127, 0.0)
REFERENCE_CODING = Coding(OFFSET, 127, 255.0 if IN_HALVES else 0.0)


def add_dots(run: Any, queries: Any, references: Any) -> Any:
    """On int32 blocks: `run` plus, in each lane, the dot product of four bytes with four."""
    raise NotImplementedError("add_dots exists only inside kernels")


def add_run(total: Any, run: Any) -> Any:
    """On int32 blocks: `total` plus what `add_dots` has gathered."""
    raise NotImplementedError("add_run exists only inside kernels")


def _by_registers(emit: Callable[..., Any], builder: Any, *vectors: Any) -> Any:
    """An instruction takes one register at a time."""
    size = _CHOSEN.lanes
    parts = [
        emit(builder, *(lanes_from(builder, vector, first, size) for vector in vectors))
        for first in range(0, vectors[0].type.count, size)
    ]
    while len(parts) > 1:
        size *= 2
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [lanes_from(builder, low, 0, size, high) for low, high in pairs]
    return parts[0]


elementwise(add_dots, 3, partial(_by_registers, _CHOSEN.emit))
elementwise(add_run, 2, partial(_by_registers, _add_halves if IN_HALVES else ir.IRBuilder.add))


@intrinsic(prefer_literal=True)
def stacked(typing: Any, line: Any, rows: Any) -> Any:
    """A block of one row, `rows` times."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = builder.extract_value(values[0], 0)
        return cgutils.pack_array(builder, [vector] * rows.literal_value)

    return Block(line.dtype, rows.literal_value)(line, rows), emit


@intrinsic
def as_floats(typing: Any, integers: Any) -> Any:
    floats = Block(types.float32, integers.rows)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = cgutils.unpack_tuple(builder, values[0], integers.rows)
        return cgutils.pack_array(builder, [builder.sitofp(row, floats.vector) for row in rows])

    return floats(integers), emit
