/* Wave function collapse: fills levels with tiles whose edges must match their neighbours'. */
#include <stdbool.h>
#include <stdio.h>
#define LEVELS 30 /* size */

enum { SIDE = 24, TILES = 24, CELLS = SIDE * SIDE };
typedef struct { bool possible[TILES]; int count; } Cell;
typedef struct { int tiles[TILES], count; } Matching;

static const int DX[] = { 1, 0, -1, 0 }, DY[] = { 0, 1, 0, -1 };
static Matching fits[4][TILES]; /* by direction and tile, the tiles that may be there */
static Cell cells[CELLS];
static int pending[CELLS * TILES], waiting;
static volatile long long start_seed = 998877;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static bool is_supported(const Matching *others, const Cell *neighbour) {
    for (int i = 0; i < others->count; i++)
        if (neighbour->possible[others->tiles[i]]) return true;
    return false;
}

static void propagate(void) {
    while (waiting > 0) {
        int at = pending[--waiting];
        for (int direction = 0; direction < 4; direction++) {
            int x = at % SIDE - DX[direction], y = at / SIDE - DY[direction];
            if (x < 0 || y < 0 || x >= SIDE || y >= SIDE) continue;
            Cell *cell = &cells[y * SIDE + x];
            int before = cell->count;
            if (before <= 1) continue;
            for (int tile = 0; tile < TILES; tile++) {
                if (cell->possible[tile] && !is_supported(&fits[direction][tile], &cells[at])) {
                    cell->possible[tile] = false;
                    cell->count--;
                }
            }
            if (cell->count < before && cell->count > 0) pending[waiting++] = y * SIDE + x;
        }
    }
}

static int most_constrained(void) {
    int best = -1, fewest = TILES + 1;
    for (int i = 0; i < CELLS; i++) {
        if (cells[i].count > 1 && cells[i].count < fewest) {
            best = i;
            fewest = cells[i].count;
        }
    }
    return best;
}

static int collapse(int at) {
    Cell *cell = &cells[at];
    int skip = roll(cell->count), chosen = 0;
    for (int tile = 0; tile < TILES; tile++) {
        if (!cell->possible[tile]) continue;
        if (skip-- == 0) chosen = tile;
        else cell->possible[tile] = false;
    }
    cell->count = 1;
    pending[waiting++] = at;
    return chosen;
}

int main(void) {
    seed = start_seed;
    int edges[TILES][4];
    for (int tile = 0; tile < TILES; tile++)
        for (int direction = 0; direction < 4; direction++) edges[tile][direction] = roll(3);
    for (int direction = 0; direction < 4; direction++) {
        for (int tile = 0; tile < TILES; tile++) {
            Matching *matching = &fits[direction][tile];
            for (int other = 0; other < TILES; other++)
                if (edges[tile][direction] == edges[other][(direction + 2) % 4]) matching->tiles[matching->count++] = other;
        }
    }
    long long sum = 0;
    int stuck = 0;
    for (int level = 0; level < LEVELS; level++) {
        for (int i = 0; i < CELLS; i++) {
            for (int tile = 0; tile < TILES; tile++) cells[i].possible[tile] = true;
            cells[i].count = TILES;
        }
        for (int at = roll(CELLS); at >= 0; at = most_constrained()) {
            sum = fold(sum, collapse(at));
            propagate();
        }
        for (int i = 0; i < CELLS; i++) stuck += cells[i].count == 0;
    }
    printf("%d\n%lld\n", stuck, sum);
    return 0;
}
