"""Sets of rows as bits, and what a rule gains by covering them."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros as _cttz
from numba.extending import intrinsic

from c45rules.jit import IS_COMPILED, kernel, lean_kernel, step

# Signed, because numba turns a mix of signed and unsigned integers into floats.
WORD: Any = np.int64


@intrinsic
def _ctpop(_context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def _match_word(_context: Any, codes: Any, word: Any, low: Any, size: Any, among: Any) -> Any:
    """Of a word's 64 codes, those that are `low` + n, where n < `size` and `among` has bit n % 32.

    This takes several times fewer instructions than a loop is compiled to.
    """

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector, int64 = ir.VectorType(ir.IntType(32), 64), ir.IntType(64)
        zeros, data = vector(None), context.make_array(codes)(context, builder, args[0]).data
        block = builder.gep(builder.bitcast(data, vector.as_pointer()), [args[1]])
        narrowed = (builder.trunc(each, vector.element) for each in args[2:])
        firsts = (builder.insert_element(zeros, each, int64(0)) for each in narrowed)
        low, size, among = (builder.shuffle_vector(each, zeros, zeros) for each in firsts)
        n = builder.sub(builder.load(block, align=4), low)
        is_within = builder.icmp_unsigned("<", n, size)
        is_among = builder.trunc(builder.ashr(among, builder.and_(n, vector(31))), is_within.type)
        return builder.bitcast(builder.and_(is_within, is_among), int64)

    is_plain = codes.dtype == types.int32 and codes.layout == "C"
    return (types.int64(codes, *[types.int64] * 4), generate) if is_plain else None


# Single instructions in a kernel, with stand-ins for when the compiler is off.
count_bits: Any = _ctpop if IS_COMPILED else lambda word: (int(word) % 2**64).bit_count()
lowest_bit: Any = _cttz if IS_COMPILED else lambda word: (int(word) & -int(word)).bit_length() - 1
match_word: Any = _match_word  # only for compiled code


def count_words(n_bits: int) -> int:
    return (n_bits + 63) // 64


def count_members(words: np.ndarray) -> int:
    return int(np.bitwise_count(words.view(np.uint64)).sum())


def pack(flags: np.ndarray) -> np.ndarray:
    """An array of booleans as a bitset."""
    as_bytes = np.packbits(flags, bitorder="little")
    return np.append(as_bytes, np.zeros(-len(as_bytes) % 8, np.uint8)).view("<i8").astype(WORD)


def unpack(words: np.ndarray, n_bits: int) -> np.ndarray:
    """A bitset as an array of booleans."""
    as_bytes = words.astype("<i8").view(np.uint8)
    return np.unpackbits(as_bytes, count=n_bits, bitorder="little").view(bool)


@step
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Overwrite the start of the vector `target` with the vector `source`."""
    for at in range(len(source)):
        target[at] = source[at]


@kernel
def first_matches(covers: np.ndarray, order: np.ndarray, default: int, n_rows: int) -> np.ndarray:
    """For each row, the first index in `order` whose bitset in `covers` has it, or `default`."""
    answers = np.full(n_rows, default, np.int32)
    for word in range(covers.shape[1]):
        left = -1
        for at in order:
            bits = covers[at, word] & left
            left ^= bits
            while bits:
                answers[64 * word + lowest_bit(bits)] = at
                bits &= bits - 1
    return answers


class RowGains(NamedTuple):
    """What a rule gains (above 0) or loses by covering each row.

    Usually all good rows gain the same, and all bad rows too. They can then be counted 64
    at a time.
    """

    values: np.ndarray  # [row]
    good: np.ndarray  # [word]: bitsets of the rows that gain and lose
    bad: np.ndarray
    uniform: bool
    good_value: float  # if uniform; both are positive
    bad_value: float


def make_gains(values: np.ndarray) -> RowGains:
    """The gains `values` [row], with their bitsets."""
    most, least = float(values.max(initial=0)), float(values.min(initial=0))
    is_uniform = bool(((values == most) | (values == least) | (values == 0)).all())
    return RowGains(values, pack(values > 0), pack(values < 0), is_uniform, most, -least)


@lean_kernel
def weigh(gains: RowGains, rows: np.ndarray, excepted: np.ndarray) -> tuple[float, float]:
    """The weights of the good and of the bad rows in `rows` and not in `excepted` [word]."""
    good, bad, values = gains.good, gains.bad, gains.values
    if gains.uniform:
        n_good = n_bad = 0
        for word in range(len(rows)):
            bits = rows[word] & ~excepted[word]
            n_good += count_bits(bits & good[word])
            n_bad += count_bits(bits & bad[word])
        return n_good * gains.good_value, n_bad * gains.bad_value
    good_weight = bad_weight = 0.0
    for word in range(len(rows)):
        bits = rows[word] & ~excepted[word] & (good[word] | bad[word])
        while bits:
            value = values[64 * word + lowest_bit(bits)]
            good_weight += max(value, 0.0)
            bad_weight -= min(value, 0.0)
            bits &= bits - 1
    return good_weight, bad_weight
