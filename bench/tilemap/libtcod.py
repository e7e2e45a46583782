"""Times libtcod's own calls on the maps of chasm-tilemap's example `timings`. It needs `tcod` from PyPI."""

import time

import numpy
import tcod.constants
import tcod.map
from tcod.cffi import lib
from tcod.path import _export


def scattered(side, sparseness):
    seed, cells = 1, []
    for _ in range(side * side):
        seed = seed * 16807 % 2147483647
        cells.append(seed % sparseness != 0)
    is_open = numpy.array(cells, dtype=numpy.uint8).reshape(side, side)
    for corner in (0, side // 2 - 2, side - 5):
        is_open[corner : corner + 5, corner : corner + 5] = 1
    return is_open


def best(runs, call, prepare=lambda: None):
    times = []
    for _ in range(runs):
        prepare()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times) * 1e6


def native_map(is_open):
    map = tcod.map.Map(*is_open.shape)
    map.walkable[:] = map.transparent[:] = is_open
    return map


for side in (256, 1000):
    is_open, middle = scattered(side, 5), side // 2
    distances = numpy.empty((side, side), dtype=numpy.int32)

    def forget():
        distances[:] = 2**31 - 1
        distances[middle, middle] = 0

    arrays, map = (_export(distances), _export(is_open)), native_map(is_open)
    for ways, straight, diagonal in (("Four", 1, 0), ("Eight", 5, 7)):
        field = best(10, lambda: lib.dijkstra2d_basic(*arrays, straight, diagonal), forget)
        finder = lib.TCOD_path_new_using_map(map.map_c, diagonal / straight)
        path = best(10, lambda: lib.TCOD_path_compute(finder, 0, 0, side - 1, side - 1))
        print(f"{side} {ways}: field {field:.0f}, path {path:.0f} us")
    map, way = native_map(scattered(side, 100)), tcod.constants.FOV_SYMMETRIC_SHADOWCAST
    for radius in (20, side):
        sight = best(30, lambda: lib.TCOD_map_compute_fov(map.map_c, middle, middle, radius, True, way))
        print(f"{side}: sight of {radius} {sight:.1f} us")
