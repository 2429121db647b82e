"""Arithmetic on sixteen float32 numbers at once, for use inside kernels.

The solver's rows are mostly a few dozen numbers long, which is too short for the compiler to
vectorize well by itself. These operations say it outright, and LLVM maps them to whatever vector
instructions the processor has. Arrays are flat and float32. NUMBA_BOUNDSCHECK applies to them.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_ZEROS = ir.Constant(_FLOATS, [0.0] * LANES)
_ARRAY = types.float32[::1]

Operation = tuple[Any, Callable[..., Any]]  # a signature, and the function that emits its code


class LanesType(types.Type):
    """Numba's name for a vector of `LANES` numbers."""


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: LanesType) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_lanes = LanesType("lanes")


@intrinsic
def zeros(typing: Any) -> Operation:
    """0 in every lane."""
    return _lanes(), lambda *_: _ZEROS


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Operation:
    """`array[at : at + LANES]`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, values, _FLOATS), align=4)

    return _lanes(_ARRAY, types.intp), emit


@intrinsic
def spread(typing: Any, array: Any, at: Any) -> Operation:
    """`array[at]` in every lane."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _repeat(builder, builder.load(_address(context, builder, values, ir.FloatType())))

    return _lanes(_ARRAY, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, at: Any, vector: Any) -> Operation:
    """`array[at : at + LANES] = vector`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, values, _FLOATS), align=4)

    return types.void(_ARRAY, types.intp, _lanes), emit


@intrinsic
def add_to(typing: Any, array: Any, at: Any, vector: Any) -> Operation:
    """`array[at : at + LANES] += vector`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, values, _FLOATS)
        builder.store(builder.fadd(builder.load(address, align=4), values[2]), address, align=4)

    return types.void(_ARRAY, types.intp, _lanes), emit


@intrinsic
def add(typing: Any, a: Any, b: Any) -> Operation:
    """`a + b`."""
    return _lanes(_lanes, _lanes), lambda context, builder, _, values: builder.fadd(*values)


@intrinsic
def add_product(typing: Any, total: Any, a: Any, b: Any) -> Operation:
    """`total + a * b`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        product = builder.fmul(values[1], values[2], flags=["contract"])
        return builder.fadd(values[0], product, flags=["contract"])

    return _lanes(_lanes, _lanes, _lanes), emit


@intrinsic
def scaled(typing: Any, vector: Any, factor: Any, least: Any) -> Operation:
    """`vector * factor`, with 0 in place of results below `least`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        product = builder.fmul(values[0], _repeat(builder, values[1]))
        large = builder.fcmp_ordered(">=", product, _repeat(builder, values[2]))
        return builder.select(large, product, _ZEROS)

    return _lanes(_lanes, types.float32, types.float32), emit


@intrinsic
def only(typing: Any, vector: Any, start: Any, stop: Any) -> Operation:
    """`vector`, with 0 in every lane whose number is not in `range(start, stop)`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        number = ir.Constant(_INTEGERS, list(range(LANES)))
        after = builder.icmp_signed(">=", number, _repeat(builder, values[1]))
        before = builder.icmp_signed("<", number, _repeat(builder, values[2]))
        return builder.select(builder.and_(after, before), values[0], _ZEROS)

    return _lanes(_lanes, types.int32, types.int32), emit


@intrinsic
def sum_of(typing: Any, vector: Any) -> Operation:
    """The sum of all lanes."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        total = values[0]
        for distance in (8, 4, 2, 1):
            partners = ir.Constant(_INTEGERS, [lane ^ distance for lane in range(LANES)])
            total = builder.fadd(total, builder.shuffle_vector(total, total, partners))
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float32(_lanes), emit


def _address(context: Any, builder: Any, values: Any, item: ir.Type) -> Any:
    """A pointer to the `item` that starts at `array[at]`, the first two `values`."""
    array, at = context.make_array(_ARRAY)(context, builder, values[0]), values[1]
    if context.enable_boundscheck:
        last = builder.add(at, at.type(getattr(item, "count", 1) - 1))
        for index in (at, last):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), item.as_pointer())


def _repeat(builder: Any, number: Any) -> Any:
    empty = ir.Constant(ir.VectorType(number.type, LANES), ir.Undefined)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_INTEGERS, [0] * LANES))
