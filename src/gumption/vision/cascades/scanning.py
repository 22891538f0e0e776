"""A cascade's verdict on every window of one picture, sixteen neighbours at a time.

Each step rounds as OpenCV's does, so the two pass the same windows.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.kernels import Array, allocating_kernel, helper
from gumption.vision.cascades import lanes
from gumption.vision.cascades.integral import (
    SQUARES,
    SUMS,
    TILTED,
    Layout,
    integrate,
    integrate_tilted,
    place,
)
from gumption.vision.cascades.lanes import ALL, WIDTH
from gumption.vision.cascades.model import Cascade, corners

FLATTEST = 10.0
"""A window whose grey levels deviate by no more than this is passed over."""

_BAND = 128
"""Rows of windows that share a table, which so stays in the processor's cache."""
_SLACK = np.float32(1e-5)  # OpenCV takes this off each stage's threshold.
_ODD_LANES = ALL // 3 * 2

_TEST = np.dtype(
    [
        ("corners", np.uint32, 12),
        ("weights", np.float32, 3),
        ("threshold", np.float32),
        ("leaves", np.float64, 2),
        ("jumps", np.int32, 2),
        ("is_root", np.bool_),
    ],
    align=True,
)
_GATE = np.dtype([("end", np.intp), ("threshold", np.float64), ("has_trees", np.bool_)], align=True)
HIT = np.dtype([("x", np.int32), ("y", np.int32), ("total", np.float64)])


class Program(NamedTuple):
    """A cascade, with each corner as a distance into a table of one layout."""

    tests: NDArray[np.void]
    gates: NDArray[np.void]
    frame: NDArray[np.intp]
    """The layout, the window's size, and the number of planes that are needed."""


def prepare(cascade: Cascade, widest: int, step: int) -> Program:
    """For pictures up to `widest`, scanned at every `step` pixels."""
    # An odd number of cache lines in a row spreads a window's rows over the cache.
    row = (-(-(widest + 4) // WIDTH) | 1) * WIDTH
    layout = Layout((_BAND + cascade.window[1]) * row, row, step)
    nodes = cascade.nodes
    tests = np.zeros(len(nodes), _TEST)
    planes = np.where(nodes["tilted"], TILTED, SUMS)[:, None, None]
    places = place(layout, planes, *corners(nodes["boxes"], nodes["tilted"]))
    tests["corners"] = places.reshape(-1, 12)
    for field in ("weights", "threshold", "leaves", "jumps"):
        tests[field] = nodes[field]
    gates, end = np.zeros(len(cascade.stages), _GATE), 0
    for number, stage in enumerate(cascade.stages):
        start, end = end, end + len(stage.nodes)
        tests["is_root"][start:end] = stage.roots
        gates[number] = end, np.float32(stage.threshold) - _SLACK, stage.nodes["jumps"].any()
    return Program(tests, gates, np.array([*layout, *cascade.window, 2 + nodes["tilted"].any()]))


@allocating_kernel
def scan(
    pixels: Array, rows: int, tests: Array, gates: Array, frame: Array, reached: Array
) -> Array:
    """The windows that pass, among the top `rows` rows of them.

    To `reached` are added the windows that meet each stage, and lastly those that pass.
    """
    layout = Layout(frame[0], frame[1], frame[2])
    width, height, planes = frame[3], frame[4], frame[5]
    table = np.empty(planes * layout.plane + WIDTH, np.int32)
    diagonals = np.empty((2, layout.row + _BAND + height), np.int32)
    reaching = np.empty(len(tests), np.intp)
    totals = np.zeros(WIDTH)
    columns = (pixels.shape[1] - width) // layout.step + 1
    hits, found = np.empty(columns, HIT), 0
    for y in range(0, rows * layout.step, layout.step):
        if y % _BAND == 0:
            band = pixels[y : y + _BAND + height - 1]
            integrate(band, table, layout)
            if planes > TILTED:
                integrate_tilted(band, table, layout, diagonals)
        if found + columns > len(hits):
            hits = _doubled(hits)
        carry = 0
        for first in range(0, columns, WIDTH):
            at = y % _BAND * layout.row + first
            gain, alive = _normalisation(table, at, layout, width, height)
            alive &= ALL >> max(0, first + WIDTH - columns)
            alive, carry = _judge(
                table, at, gain, alive, carry, tests, gates, reaching, reached, totals
            )
            for lane in range(WIDTH if alive else 0):
                if alive >> lane & 1:
                    hit = hits[found]
                    hit.x, hit.y, hit.total = (first + lane) * layout.step, y, totals[lane]
                    found += 1
    reached[-1] += found
    return hits[:found]


@allocating_kernel
def _doubled(hits: Array) -> Array:
    larger = np.empty(2 * len(hits), HIT)
    for index in range(len(hits)):
        larger[index] = hits[index]
    return larger


@helper
def _judge(
    table: Array,
    at: int,
    gain: Any,
    alive: int,
    carry: int,
    tests: Array,
    gates: Array,
    reaching: Array,
    reached: Array,
    totals: Array,
) -> tuple[int, int]:
    """The lanes that pass every stage, and whether the next window is stepped over."""
    if not alive:
        return 0, 0
    start = 0
    for stage in range(len(gates)):
        gate = gates[stage]
        if gate.has_trees:
            total = _trees(table[at:], gain, alive, tests[start : gate.end], reaching)
        else:
            total = _stumps(table[at:], gain, tests[start : gate.end])
        failed = total < gate.threshold
        if stage == 0:
            skipped, carry = stepped_over(alive & failed, carry)
            alive &= ~skipped
        reached[stage] += lanes.count(alive)
        alive &= ~failed
        if not alive:
            break
        lanes.store(totals, 0, total)
        start = gate.end
    return alive, carry


@helper
def stepped_over(failed: int, carry: int) -> tuple[int, int]:
    """OpenCV steps over the window after one that fails the first stage.

    So in a run of failures every second one is never seen, like an escaped backslash in a run of
    backslashes. One subtraction finds them all (Langdale and Lemire's simdjson).
    """
    starts = failed & ~carry
    runs = ((starts << 1 | _ODD_LANES) - starts) ^ _ODD_LANES
    return (runs ^ (failed | carry)) & ALL, (runs & failed) >> (WIDTH - 1)


@helper
def _normalisation(table: Array, at: int, layout: Layout, width: int, height: int) -> Any:
    """One over the deviation and area of each window's interior, and the lanes with contrast."""
    inner = (
        place(layout, SUMS, 1, 1),
        place(layout, SUMS, width - 1, 1),
        place(layout, SUMS, 1, height - 1),
        place(layout, SUMS, width - 1, height - 1),
    )
    area = float((width - 2) * (height - 2))
    total = lanes.cast(_box(table[at:], inner, 0), np.float64)
    squares = lanes.cast(_box(table[at + SQUARES * layout.plane :], inner, 0), np.float64)
    squares = squares + lanes.where(squares < 0, 2.0**32, 0.0)
    gain = lanes.cast(lanes.inverse_root(squares * area - total * total), np.float32)
    return gain, lanes.cast(gain, np.float64) * area < 1 / FLATTEST


@helper
def _stumps(table: Array, gain: Any, tests: Array) -> Any:
    total = lanes.where(0, 0.0, 0.0)
    for index in range(len(tests)):
        test = tests[index]
        total = total + lanes.where(_below(table, gain, test), test.leaves[0], test.leaves[1])
    return total


@helper
def _trees(table: Array, gain: Any, alive: int, tests: Array, reaching: Array) -> Any:
    """Each node hands its lanes on to its branches. One that no lane reaches costs nothing."""
    total = lanes.where(0, 0.0, 0.0)
    for index in range(len(tests)):
        test = tests[index]
        here = alive if test.is_root else reaching[index]
        below = _below(table, gain, test) if here else 0
        total = total + lanes.where(here, lanes.where(below, test.leaves[0], test.leaves[1]), 0.0)
        reaching[index + test.jumps[0]] = here & below
        reaching[index + test.jumps[1]] = here & ~below
    return total


@helper
def _below(table: Array, gain: Any, test: Any) -> Any:
    value = _weighted(table, test, 0) + _weighted(table, test, 1)
    if test.weights[2] != 0:
        value = value + _weighted(table, test, 2)
    return value * gain < test.threshold


@helper
def _weighted(table: Array, test: Any, box: int) -> Any:
    return lanes.cast(_box(table, test.corners, 4 * box), np.float32) * test.weights[box]


@helper
def _box(table: Array, places: Any, first: int) -> Any:
    return (
        lanes.load(table, places[first])
        - lanes.load(table, places[first + 1])
        - lanes.load(table, places[first + 2])
        + lanes.load(table, places[first + 3])
    )
