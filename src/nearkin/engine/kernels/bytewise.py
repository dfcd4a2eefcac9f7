"""Dot products of bytes, by whichever instruction the CPU has. All give the same integers.

Each int32 lane holds four columns. A query's bytes are signed. A reference's have OFFSET added,
because the x86 instructions want one side unsigned.
"""

from collections.abc import Callable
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


def _by_pairs(builder: Any, total: Any, queries: Any, references: Any) -> Any:
    words = ir.VectorType(ir.IntType(16), 2 * total.type.count)
    name = "x86.avx512.{}.512" if total.type.count == 16 else "x86.avx2.{}"
    widen = "pmaddw.d" if total.type.count == 16 else "pmadd.wd"
    multiply = "pmaddubs.w" if total.type.count == 16 else "pmadd.ub.sw"
    sides = _as_bytes(builder, references), _as_bytes(builder, queries)
    pairs, ones = call(builder, name.format(multiply), words, *sides), words([1] * words.count)
    return builder.add(total, call(builder, name.format(widen), total.type, pairs, ones))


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


class Instruction(NamedTuple):
    needs: set[str]  # CPU features
    emit: Callable[..., Any]
    lanes: int
    offset: int
    largest_query: int  # two products must fit in 16 bits where they are added in pairs


INSTRUCTIONS = (
    Instruction({"avx512f", "avx512vnni"}, _by_vnni, 16, 128, 127),
    Instruction({"avx512f", "avx512bw"}, _by_pairs, 16, 128, 64),
    Instruction({"avx2", "avxvnni"}, _by_vnni, 8, 128, 127),
    Instruction({"avx2"}, _by_pairs, 8, 128, 64),
    Instruction({"dotprod"}, _by_neon, 4, 0, 127),
    Instruction(set(), _by_shifts, 4, 0, 127),
)
_CHOSEN = next(instruction for instruction in INSTRUCTIONS if instruction.needs <= CPU_FEATURES)
OFFSET, LARGEST_QUERY, LARGEST_REFERENCE = _CHOSEN.offset, _CHOSEN.largest_query, 127
BYTES_ARE_QUICK = bool(_CHOSEN.needs)  # without an instruction for them, float32 is quicker


def add_dots(total: Any, queries: Any, references: Any) -> Any:
    """On int32 blocks: `total` plus, in each lane, the dot product of four bytes with four."""
    raise NotImplementedError("add_dots exists only inside kernels")


def _emit_dots(builder: Any, *vectors: Any) -> Any:
    """The instruction takes one register at a time."""
    size = _CHOSEN.lanes
    parts = [
        _CHOSEN.emit(builder, *(lanes_from(builder, vector, first, size) for vector in vectors))
        for first in range(0, vectors[0].type.count, size)
    ]
    while len(parts) > 1:
        size *= 2
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [lanes_from(builder, low, 0, size, high) for low, high in pairs]
    return parts[0]


elementwise(add_dots, 3, _emit_dots)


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
