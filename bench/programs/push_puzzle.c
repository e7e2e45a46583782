/* Finds every position that a player can reach in random rooms with three crates to push. */
#include <stdio.h>
#include <string.h>
#define ROOMS 8 /* size */

enum { BUCKET_BITS = 19, BUCKETS = 1 << BUCKET_BITS };
typedef struct { int state, moves; } Bucket;

static Bucket buckets[BUCKETS];
static int queue[BUCKETS];
static char walls[64];
static volatile long long start_seed = 777001;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static int lesser(int a, int b) { return a < b ? a : b; }
static int greater(int a, int b) { return a > b ? a : b; }

/* A position is one number, never 0: the player's cell, and the crates' in rising order. */
static int sorted(int player, int a, int b, int c) {
    int low = lesser(a, lesser(b, c)), high = greater(a, greater(b, c));
    return ((player * 64 + low) * 64 + a + b + c - low - high) * 64 + high;
}

static int pushed(int crate, int player, int step) { return crate == player ? crate + step : crate; }

static Bucket *find(int state) {
    unsigned at = state * 2654435769u >> (32 - BUCKET_BITS);
    while (buckets[at].state && buckets[at].state != state) at = (at + 1) % BUCKETS;
    return &buckets[at];
}

static int explore(int start, int *depth) {
    static const int steps[] = { -8, -1, 1, 8 };
    memset(buckets, 0, sizeof buckets);
    find(start)->state = queue[0] = start;
    int tail = 1;
    for (int head = 0; head < tail; head++) {
        int state = queue[head], a = state >> 12 & 63, b = state >> 6 & 63, c = state & 63;
        *depth = find(state)->moves;
        for (int k = 0; k < 4; k++) {
            int step = steps[k], to = (state >> 18) + step, beyond = to + step;
            if (walls[to]) continue;
            if ((a == to || b == to || c == to) && (walls[beyond] || a == beyond || b == beyond || c == beyond)) continue;
            int next = sorted(to, pushed(a, to, step), pushed(b, to, step), pushed(c, to, step));
            Bucket *bucket = find(next);
            if (!bucket->state) {
                *bucket = (Bucket){ next, *depth + 1 };
                queue[tail++] = next;
            }
        }
    }
    return tail;
}

int main(void) {
    seed = start_seed;
    memset(walls, 1, sizeof walls);
    long long total = 0, sum = 0;
    for (int room = 0; room < ROOMS; room++) {
        for (int y = 1; y < 7; y++)
            for (int x = 1; x < 7; x++) walls[y * 8 + x] = roll(8) == 0;
        walls[9] = walls[19] = walls[28] = walls[43] = 0;
        int depth = 0;
        total += explore(sorted(9, 19, 28, 43), &depth);
        sum = fold(sum, depth);
    }
    printf("%lld\n%lld\n", total, sum);
    return 0;
}
