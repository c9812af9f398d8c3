"""A 512-bit vector for numba kernels, so that a tree of bit operations stays in registers.

LLVM lowers it to whatever the processor has: AVX-512, AVX2, SSE or NEON.
"""

import operator
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

#: One cache line.
WORDS = 8

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WORDS)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, own: models.PrimitiveModel(manager, own, _VECTOR))


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(operation, _LANES, _LANES)(
        lambda context, builder, signature, values: getattr(builder, instruction)(*values)
    )


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: Any = _VECTOR) -> Any:
    data = values[0]
    if isinstance(signature.args[0], types.Array):
        data = context.make_array(signature.args[0])(context, builder, data).data
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())


def _load(_: Any, words: Any, index: Any) -> Any:
    """The vector so many words after the start of an array or of registers, unchecked."""
    return _LANES(words, index), lambda *call: call[1].load(_address(*call), align=8)


def _pointer(_: Any, words: Any, index: Any) -> Any:
    """To the word so many after the start of an array, whatever its strides."""
    return types.CPointer(types.uint64)(words, index), partial(_address, kind=_WORD)


def _store(_: Any, words: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(words, index, value), emit


def _prefetch(_: Any, words: Any, index: Any) -> Any:
    """Start to bring ``words[index]`` into the level 2 cache. Any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, number = _address(context, builder, signature, values), ir.IntType(32)
        form = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=form)
        builder.call(function, [address, number(0), number(2), number(1)])

    return types.void(words, index), emit


def _registers(_: Any, digits: Any) -> Any:
    """Room for a vector for each item of a tuple. At fixed indices, it never touches memory."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.ArrayType(_VECTOR, len(digits)))
        return builder.bitcast(room, _WORD.as_pointer())

    return types.CPointer(types.uint64)(digits), emit


def _repeat(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _VECTOR(ir.Undefined)
        for lane in range(WORDS):
            vector = builder.insert_element(vector, values[0], _WORD(lane))
        return vector

    return _LANES(types.int64), emit


def _any_set(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = ir.IntType(64 * WORDS)
        return builder.icmp_unsigned("!=", builder.bitcast(values[0], whole), whole(0))

    return types.boolean(value), emit


def _trailing_zeros(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.uint64(types.uint64), emit


def _bit_count(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


load, pointer, store, registers, prefetch = map(
    intrinsic, (_load, _pointer, _store, _registers, _prefetch)
)
repeat, any_set, trailing_zeros, bit_count = map(
    intrinsic, (_repeat, _any_set, _trailing_zeros, _bit_count)
)
