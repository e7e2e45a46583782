/* Cellular sand and water: poured in at the top, over stone ledges, and drained at the bottom. */
#include <stdbool.h>
#include <stdio.h>
#define FRAMES 1200 /* size */

enum { WIDTH = 160, HEIGHT = 120 };
typedef enum { EMPTY, WATER, SAND, STONE } Cell;

static Cell cells[WIDTH * HEIGHT];
static int moved[WIDTH * HEIGHT]; /* the last tick on which something moved into the cell */
static volatile long long start_seed = 31337;
static long long seed, moves;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static inline bool try_move(int from, int to, int tick) {
    Cell target = cells[to];
    if (target == EMPTY || (target == WATER && cells[from] == SAND)) {
        cells[to] = cells[from];
        cells[from] = target;
        moved[to] = tick;
        moves++;
        return true;
    }
    return false;
}

static inline void fall(int i, int tick, bool flows) {
    int below = i + WIDTH;
    if (try_move(i, below, tick)) return;
    int side = roll(2) * 2 - 1;
    if (try_move(i, below + side, tick) || try_move(i, below - side, tick)) return;
    if (flows && !try_move(i, i + side, tick)) try_move(i, i - side, tick);
}

static void update(int tick) {
    for (int y = HEIGHT - 2; y >= 0; y--)
        for (int n = 1; n < WIDTH - 1; n++) {
            int i = y * WIDTH + (tick % 2 == 0 ? n : WIDTH - 1 - n);
            if ((cells[i] == SAND || cells[i] == WATER) && moved[i] != tick) fall(i, tick, cells[i] == WATER);
        }
}

static void pour_and_drain(void) {
    for (int n = 0; n < 12; n++) {
        int x = 1 + roll(WIDTH - 2);
        cells[x] = roll(2) == 0 ? SAND : WATER;
    }
    for (int n = 0; n < 8; n++) cells[(HEIGHT - 2) * WIDTH + 1 + roll(WIDTH - 2)] = EMPTY;
}

int main(void) {
    seed = start_seed;
    for (int i = 0; i < WIDTH * HEIGHT; i++) moved[i] = -1;
    for (int y = 0; y < HEIGHT; y++) cells[y * WIDTH] = cells[y * WIDTH + WIDTH - 1] = STONE;
    for (int x = 0; x < WIDTH; x++) cells[(HEIGHT - 1) * WIDTH + x] = STONE;
    for (int ledge = 0; ledge < 30; ledge++) {
        int x = roll(WIDTH - 16);
        int y = 10 + roll(HEIGHT - 20);
        for (int n = 0; n < 16; n++) cells[y * WIDTH + x + n] = STONE;
    }
    for (int tick = 0; tick < FRAMES; tick++) {
        pour_and_drain();
        update(tick);
    }
    long long sum = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) sum = fold(sum, cells[i]);
    printf("%lld\n%lld\n", moves, sum);
    return 0;
}
