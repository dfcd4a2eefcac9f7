"""The logarithm and the exponential of float32 blocks, each by a short Taylor series."""

import math
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from nearkin.engine.kernels.block import elementwise, on_floats

_FRACTION_BITS, _BITS_OF_ROOT_HALF = 23, 0x3F3504F3


def rough_log2(value: Any) -> Any:
    """A value below 2 ** −126 may count as that much."""
    raise NotImplementedError("rough_log2 exists only inside kernels")


def rough_exp2(power: Any) -> Any:
    """`2 ** power`, to five digits. A result below 2 ** −120 counts as that much."""
    raise NotImplementedError("rough_exp2 exists only inside kernels")


def _filled(kind: Any, value: float) -> Any:
    return kind([value] * kind.count)


def _series(builder: Any, x: Any, coefficients: list[float]) -> Any:
    total = _filled(x.type, coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = on_floats(builder, "fmuladd", total, x, _filled(x.type, coefficient))
    return total


def _emit_log2(builder: Any, value: Any) -> Any:
    floats, integers = value.type, ir.VectorType(cgutils.int32_t, value.type.count)
    bits, places = builder.bitcast(value, integers), _filled(integers, _FRACTION_BITS)
    exponent = builder.ashr(builder.sub(bits, _filled(integers, _BITS_OF_ROOT_HALF)), places)
    rest = builder.bitcast(builder.sub(bits, builder.shl(exponent, places)), floats)  # √½ to √2
    one = _filled(floats, 1.0)
    z = builder.fdiv(builder.fsub(rest, one), builder.fadd(rest, one))
    odd = _series(builder, builder.fmul(z, z), [2 / (n * math.log(2)) for n in (1, 3, 5)])
    return on_floats(builder, "fmuladd", z, odd, builder.sitofp(exponent, floats))


def _emit_exp2(builder: Any, power: Any) -> Any:
    floats, integers = power.type, ir.VectorType(cgutils.int32_t, power.type.count)
    least, shift = _filled(floats, -120.0), _filled(floats, 1.5 * 2**_FRACTION_BITS)
    power = builder.select(builder.fcmp_ordered(">", power, least), power, least)
    shifted = builder.fadd(power, shift)  # its low bits are the nearest whole number
    part = builder.fsub(power, builder.fsub(shifted, shift))
    result = _series(builder, part, [math.log(2) ** n / math.factorial(n) for n in range(6)])
    doublings = builder.shl(builder.bitcast(shifted, integers), _filled(integers, _FRACTION_BITS))
    return builder.bitcast(builder.add(builder.bitcast(result, integers), doublings), floats)


elementwise(rough_log2, 1, _emit_log2)
elementwise(rough_exp2, 1, _emit_exp2)
