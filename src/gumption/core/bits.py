"""Counting a word's ones, in Python or as one instruction of a kernel."""

from typing import Any

from numba import types
from numba.extending import intrinsic, overload

from gumption.core.kernels import INLINED


def count_bits(word: int) -> int:
    return word.bit_count()


def _population(_: Any, word: Any) -> Any:
    """Of 64 bits, signed or not."""
    return types.int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])


_instruction: Any = intrinsic(_population)
overload(count_bits, jit_options=INLINED)(lambda word: lambda word: _instruction(word))
