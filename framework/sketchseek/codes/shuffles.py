"""Look up 64 bytes at once in a table of 256, with AVX2's shuffles of 16.

A table is 16 rows of 16. Each row but the first and the ninth is stored XOR the one before it. A
shuffle gives 0 for a negative index, so the shuffles by ``byte − 16 row`` XOR to the byte's entry.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
HAS_SHUFFLES = "+avx2" in _FEATURES.split(",")

_ROW, _HALF, _WHOLE = (ir.VectorType(ir.IntType(8), count) for count in (16, 32, 64))


def _add_entries(_: Any, totals: Any, tables: Any, row: Any, codes: Any) -> Any:
    """Add each byte's entry in a row of uint8 ``tables`` to its total, which stops at 255."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not HAS_SHUFFLES:
            return values[0]

        def call(name: str, first: Any, second: Any) -> Any:
            form = ir.FunctionType(first.type, [first.type] * 2)
            return builder.call(
                cgutils.get_or_insert_function(builder.module, form, name), [first, second]
            )

        def pick(first: Any, second: Any, places: list[int]) -> Any:
            return builder.shuffle_vector(
                first, second, ir.VectorType(ir.IntType(32), len(places))(places)
            )

        def in_order(value: Any) -> Any:
            """LLVM would otherwise do all the shuffles first, and run out of registers."""
            return builder.asm(ir.FunctionType(_HALF, [_HALF]), "", "=x,0", [value], True)

        data = context.make_array(signature.args[1])(context, builder, values[1]).data
        table = builder.gep(data, [builder.mul(values[2], values[2].type(256))])
        table = builder.bitcast(table, _ROW.as_pointer())
        every = builder.bitcast(values[3], _WHOLE)
        asked = [pick(every, every, [*range(start, start + 32)]) for start in (0, 32)]
        places = [builder.and_(own, _HALF([127] * 32)) for own in asked]
        lower, upper = [_HALF(None)] * 2, [_HALF(None)] * 2
        for step in range(8):
            for found, number in ((lower, step), (upper, step + 8)):
                row = builder.load(builder.gep(table, [ir.IntType(32)(number)]), align=1)
                for half, own in enumerate(places):
                    entry = call("llvm.x86.avx2.pshuf.b", pick(row, row, [*range(16)] * 2), own)
                    found[half] = in_order(builder.xor(found[half], entry))
            places = [in_order(builder.sub(own, _HALF([16] * 32))) for own in places]
        halves = [
            builder.select(builder.icmp_signed("<", own, _HALF(None)), high, low)
            for own, high, low in zip(asked, upper, lower, strict=True)
        ]
        entries = pick(halves[0], halves[1], [*range(64)])
        sums = call("llvm.uadd.sat.v64i8", builder.bitcast(values[0], _WHOLE), entries)
        return builder.bitcast(sums, values[0].type)

    return totals(totals, tables, types.int64, codes), emit


def _under_255(_: Any, totals: Any) -> Any:
    """A bit for each byte."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.icmp_signed("!=", builder.bitcast(values[0], _WHOLE), _WHOLE([-1] * 64))
        return builder.bitcast(flags, ir.IntType(64))

    return types.uint64(totals), emit


add_entries, under_255 = map(intrinsic, (_add_entries, _under_255))
