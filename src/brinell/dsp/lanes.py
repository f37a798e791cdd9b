"""A Numba type for eight float32 values that are computed side by side in a vector register.

Gathering extrema, and looking up each sample's piece of a spline, are beyond the compiler's own
vectoriser. With this type they are written once, and LLVM maps them to any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

# Callers leave out an intrinsic's first argument, which its annotations cannot express.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

LANES = 8
_FLOATS, _BITS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(1), LANES)
_BYTES, _INDEX = ir.VectorType(ir.IntType(8), LANES), ir.IntType(32)


class _Vector(types.Type):
    pass


_floats, _mask = _Vector("Lanes"), _Vector("LaneMask")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        vector = _FLOATS if kind == _floats else _BITS
        super().__init__(manager, kind, vector)  # type: ignore[no-untyped-call]


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A number in every lane; lanes as they are."""
    if isinstance(kind, _Vector):
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))


def _emitter(result: Any, build: Callable[..., Any]) -> Callable[..., Any]:
    def typed(*kinds: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(values, signature.args, strict=True)
            return build(builder, *(_spread(context, builder, *pair) for pair in pairs))

        return result(*kinds), emit

    return typed


def _define(operation: Any, result: Any, build: Callable[..., Any]) -> None:
    emitted = intrinsic(lambda _, a, b: _emitter(result, build)(a, b))

    @overload(operation, strict=False)
    def on_lanes(a: Any, b: Any) -> Any:
        if isinstance(a, _Vector) or isinstance(b, _Vector):
            return lambda a, b: emitted(a, b)
        return None


_FUSE = ("contract",)
_define(operator.add, _floats, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_define(operator.sub, _floats, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_define(operator.mul, _floats, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_define(operator.truediv, _floats, lambda builder, a, b: builder.fdiv(a, b))
_define(operator.gt, _mask, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_define(operator.ge, _mask, lambda builder, a, b: builder.fcmp_ordered(">=", a, b))
_define(operator.and_, _mask, lambda builder, a, b: builder.and_(a, b))


@intrinsic
def full(_: Any, value: Any) -> Any:
    """`value` in every lane."""
    return _emitter(_floats, lambda builder, lanes: lanes)(value)


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    return _emitter(_floats, lambda builder, *values: builder.select(*values))(mask, yes, no)


@intrinsic
def pattern(_: Any, mask: Any) -> Any:
    """A mask as a number from 0 to 255, with the first lane as its lowest bit."""
    return _emitter(types.uint8, lambda builder, bits: builder.bitcast(bits, ir.IntType(LANES)))(
        mask
    )


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum over the lanes, always in the same order."""

    def build(builder: Any, values: Any) -> Any:
        for step in (LANES >> level for level in range(1, LANES.bit_length())):
            partners = ir.VectorType(_INDEX, LANES)([lane ^ step for lane in range(LANES)])
            values = builder.fadd(values, builder.shuffle_vector(values, values, partners))
        return builder.extract_element(values, _INDEX(0))

    return _emitter(types.float32, build)(lanes)


def _address(context: Any, builder: Any, kind: Any, element: Any, vector: Any) -> Any:
    array, index = element
    data = cgutils.create_struct_proxy(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, first: Any) -> Any:
    """Eight values of a contiguous float32 array. Nothing checks that they lie within it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values, _FLOATS), align=4)

    return _floats(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, first: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, values[:2], _FLOATS), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes), emit


@intrinsic
def shuffled(_: Any, lanes: Any, table: Any, row: Any) -> Any:
    """The lanes that a row of `table` names. That is a contiguous uint8 array, eight wide."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.mul(values[2], values[2].type(LANES))
        address = _address(context, builder, table, (values[1], first), _BYTES)
        # In this form LLVM keeps the row whole, and makes one instruction of the loop below.
        sources = builder.zext(builder.load(address, align=1), ir.VectorType(_INDEX, LANES))
        result = _FLOATS(None)
        for lane in map(_INDEX, range(LANES)):
            value = builder.extract_element(values[0], builder.extract_element(sources, lane))
            result = builder.insert_element(result, value, lane)
        return result

    return _floats(lanes, table, types.intp), emit
