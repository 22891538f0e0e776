"""Sixteen numbers that a kernel treats as one, so that it judges sixteen windows at a time.

Numba vectorises only simple loops over arrays. These values stay in registers across branches and
calls, and LLVM fits them to the processor: one AVX-512 register, two of AVX2 or four of NEON.
Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped, unused-ignore]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16
ALL = (1 << WIDTH) - 1
"""A set of lanes is an integer, with a bit for each."""

_INDEX = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))  # type: ignore[no-untyped-call]


def _operation(typing: Callable[..., Any]) -> Any:
    """`typing` takes the arguments' types, and gives a signature and the code that LLVM needs."""
    return intrinsic(typing)


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    """One number in every lane. Lanes stay as they are."""
    if isinstance(kind, _Lanes):
        return value
    blank = context.get_value_type(lanes)(ir.Undefined)
    first = builder.insert_element(
        blank, context.cast(builder, value, kind, lanes.dtype), _INDEX(0)
    )
    return builder.shuffle_vector(first, blank, ir.VectorType(_INDEX, WIDTH)(None))


def _address(context: Any, builder: Any, array: Any, arguments: Any) -> Any:
    start = context.make_array(array)(context, builder, arguments[0]).data
    vector = context.get_value_type(_Lanes(array.dtype))
    return builder.bitcast(builder.gep(start, [arguments[1]]), vector.as_pointer())


@_operation
def load(_: Any, array: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments), align=1)

    return _Lanes(array.dtype)(array, types.intp), build


@_operation
def store(_: Any, array: Any, at: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, arguments), align=1)

    return types.void(array, types.intp, _Lanes(array.dtype)), build


@_operation
def cast(_: Any, values: Any, kind: Any) -> Any:
    """To `np.float32` or `np.float64`, from the other or from `np.int32`."""
    lanes = _Lanes(kind.instance_type)

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        convert = {"int32": builder.sitofp, "float32": builder.fpext, "float64": builder.fptrunc}
        return convert[values.dtype.name](arguments[0], context.get_value_type(lanes))

    return lanes(values, kind), build


@_operation
def inverse_root(_: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        vector, name = arguments[0].type, f"llvm.sqrt.v{WIDTH}f{values.dtype.bitwidth}"
        root = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector]), name
        )
        return builder.fdiv(vector([1.0] * WIDTH), builder.call(root, arguments))

    return values(values), build


@_operation
def where(_: Any, chosen: Any, inside: Any, outside: Any) -> Any:
    """`inside` in the chosen lanes, and `outside` in the rest."""
    lanes = inside if isinstance(inside, _Lanes) else _Lanes(inside)

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        bits = builder.trunc(arguments[0], ir.IntType(WIDTH))
        return builder.select(
            builder.bitcast(bits, ir.VectorType(ir.IntType(1), WIDTH)),
            _spread(context, builder, arguments[1], inside, lanes),
            _spread(context, builder, arguments[2], outside, lanes),
        )

    return lanes(types.intp, inside, outside), build


@_operation
def count(_: Any, chosen: Any) -> Any:
    return types.intp(types.intp), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def _define(function: Any, emit: Callable[..., Any], result: Any = None) -> None:
    """An operator with lanes on its left, and lanes of the same kind or a number on its right."""

    def typer(left: Any, right: Any) -> Any:
        fits = isinstance(left, _Lanes) and (right == left or isinstance(right, types.Number))
        return (result or left) if fits else None

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        right = _spread(context, builder, arguments[1], signature.args[1], signature.args[0])
        return emit(builder, arguments[0], right)

    type_callable(function)(lambda _: typer)
    lower_builtin(function, _Lanes, types.Any)(build)


def _arithmetic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        is_whole = isinstance(left.type.element, ir.IntType)
        return getattr(builder, name if is_whole else f"f{name}")(left, right)

    return emit


def _below(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(WIDTH))
    return builder.zext(bits, cgutils.intp_t)


_define(operator.add, _arithmetic("add"))
_define(operator.sub, _arithmetic("sub"))
_define(operator.mul, _arithmetic("mul"))
_define(operator.lt, _below, types.intp)
