"""A Numba type for 32 float32 values that are computed side by side in vector registers.

A sweep that carries state from sample to sample is beyond the compiler's own vectoriser.
With this type it is written once, as scalar arithmetic, and LLVM maps it to any processor.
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

LANES = 32
_FLOATS, _BITS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(1), LANES)
_INDEX = ir.IntType(32)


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
def any_lane(_: Any, mask: Any) -> Any:
    def build(builder: Any, bits: Any) -> Any:
        whole = ir.IntType(LANES)
        return builder.icmp_unsigned("!=", builder.bitcast(bits, whole), whole(0))

    return _emitter(types.boolean, build)(mask)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum over the lanes, always in the same order."""

    def build(builder: Any, values: Any) -> Any:
        for step in (LANES >> level for level in range(1, LANES.bit_length())):
            partners = ir.VectorType(_INDEX, LANES)([lane ^ step for lane in range(LANES)])
            values = builder.fadd(values, builder.shuffle_vector(values, values, partners))
        return builder.extract_element(values, _INDEX(0))

    return _emitter(types.float32, build)(lanes)


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = cgutils.create_struct_proxy(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [values[1]])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """Row `row` of a contiguous float32 array of (rows, LANES)."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, signature, values), align=4)

    return _floats(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _row(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes), emit
