"""Times libtcod's own calls on the maps of searches.chasm, in microseconds. It needs `tcod` from PyPI."""

import sys
import time
from collections.abc import Callable

import numpy
import tcod.constants
import tcod.map
from numpy.typing import NDArray
from tcod.cffi import lib
from tcod.path import _export

SIDE = int(sys.argv[1])
MIDDLE = SIDE // 2
# What a straight and a diagonal step cost, for 4 ways and for 8.
STEPS = ((1, 0), (5, 7))

Cells = NDArray[numpy.uint8]


def scattered(sparseness: int) -> Cells:
    seed, cells = 1, []
    for _ in range(SIDE * SIDE):
        seed = seed * 16807 % 2147483647
        cells.append(seed % sparseness != 0)
    is_open = numpy.array(cells, dtype=numpy.uint8).reshape(SIDE, SIDE)
    for corner in (0, MIDDLE - 2, SIDE - 5):
        is_open[corner : corner + 5, corner : corner + 5] = 1
    return is_open


def best(call: Callable[[], object], prepare: Callable[[], None] = lambda: None) -> float:
    times = []
    for _ in range(10):
        prepare()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times) * 1e6


def native_map(is_open: Cells) -> tcod.map.Map:
    native = tcod.map.Map(SIDE, SIDE)
    native.walkable[:] = native.transparent[:] = is_open
    return native


def field(is_open: Cells, straight: int, diagonal: int) -> float:
    distances = numpy.empty((SIDE, SIDE), dtype=numpy.int32)

    def forget() -> None:
        distances[:] = 2**31 - 1
        distances[MIDDLE, MIDDLE] = 0

    exported, costs = _export(distances), _export(is_open)
    return best(lambda: lib.dijkstra2d_basic(exported, costs, straight, diagonal), forget)


def path(native: tcod.map.Map, straight: int, diagonal: int) -> float:
    finder = lib.TCOD_path_new_using_map(native.map_c, diagonal / straight)
    return best(lambda: lib.TCOD_path_compute(finder, 0, 0, SIDE - 1, SIDE - 1))


def sight(native: tcod.map.Map, radius: int) -> float:
    way = tcod.constants.FOV_SYMMETRIC_SHADOWCAST
    return best(lambda: lib.TCOD_map_compute_fov(native.map_c, MIDDLE, MIDDLE, radius, True, way))


def main() -> None:
    is_open = scattered(5)
    walled, sparse = native_map(is_open), native_map(scattered(100))
    fields = [field(is_open, *steps) for steps in STEPS]
    paths = [path(walled, *steps) for steps in STEPS]
    print("searches", *fields, *paths, sight(sparse, 20), sight(sparse, SIDE))


main()
