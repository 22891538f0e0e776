"""Random numbers for kernels (SplitMix64; Steele 2014).

Handing a NumPy generator to a kernel takes longer than most of ours run. A stream is one word.
"""

import math

import numpy as np

from gumption.core.kernels import Array, kernel


def stream(*seed: int) -> Array:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)


@kernel
def uniform(random: Array) -> float:
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = random[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@kernel
def below(random: Array, count: int) -> int:
    return int(uniform(random) * count)


@kernel
def normal(random: Array) -> float:
    return math.sqrt(-2 * math.log(1 - uniform(random))) * math.cos(2 * math.pi * uniform(random))
