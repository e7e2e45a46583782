/* Finds every position that a player can reach in random rooms with three crates to push. */
#include "../twins.h"
#define ROOMS 8 /* size */

typedef struct { int player, a, b, c; } State;
typedef struct { State state; int moves; } Bucket; /* it is free while its player is 0 */
typedef struct { Bucket *buckets; size_t mask; } Moves;

static bool walls[64];

static int lesser(int a, int b) { return a < b ? a : b; }
static int greater(int a, int b) { return a > b ? a : b; }

static State sorted(int player, int a, int b, int c) {
    int low = lesser(a, lesser(b, c)), high = greater(a, greater(b, c));
    return (State){ player, low, a + b + c - low - high, high };
}

static bool has_crate(State state, int cell) { return state.a == cell || state.b == cell || state.c == cell; }
static int pushed(int crate, int player, int step) { return crate == player ? crate + step : crate; }

static Bucket *find(Moves moves, State state) {
    const uint64_t factor = 0x9e3779b97f4a7c15;
    for (size_t at = (((state.player * factor + state.a) * factor + state.b) * factor + state.c) * factor >> 32;; at++) {
        Bucket *bucket = &moves.buckets[at & moves.mask];
        if (!bucket->state.player || !memcmp(&bucket->state, &state, sizeof state)) return bucket;
    }
}

static Moves grown(Moves moves) {
    Moves larger = { calloc(2 * (moves.mask + 1), sizeof(Bucket)), 2 * moves.mask + 1 };
    for (Bucket *old = moves.buckets; old <= moves.buckets + moves.mask; old++)
        if (old->state.player) *find(larger, old->state) = *old;
    free(moves.buckets);
    return larger;
}

static Int explore(State start, int *depth) {
    static const int steps[] = { -8, -1, 1, 8 };
    Moves moves = { calloc(16, sizeof(Bucket)), 15 };
    LIST(State) queue = { 0 };
    find(moves, start)->state = start;
    PUSH(queue, start);
    for (Int head = 0; head < queue.len; head++) {
        State state = queue.items[head];
        *depth = find(moves, state)->moves;
        for (int k = 0; k < 4; k++) {
            int step = steps[k], to = state.player + step;
            if (walls[to] || (has_crate(state, to) && (walls[to + step] || has_crate(state, to + step)))) continue;
            State next = sorted(to, pushed(state.a, to, step), pushed(state.b, to, step), pushed(state.c, to, step));
            Bucket *bucket = find(moves, next);
            if (bucket->state.player) continue;
            *bucket = (Bucket){ next, *depth + 1 };
            PUSH(queue, next);
            if (2 * (size_t)queue.len > moves.mask) moves = grown(moves);
        }
    }
    free(moves.buckets), free(queue.items);
    return queue.len;
}

int main(void) {
    start_chance(777001);
    memset(walls, true, sizeof walls);
    Int total = 0, sum = 0;
    for (int room = 0; room < ROOMS; room++) {
        for (int y = 1; y < 7; y++)
            for (int x = 1; x < 7; x++) walls[y * 8 + x] = roll(8) == 0;
        walls[9] = walls[19] = walls[28] = walls[43] = false;
        int depth = 0;
        total += explore(sorted(9, 19, 28, 43), &depth);
        sum = fold(sum, depth);
    }
    printf("%lld\n%lld\n", total, sum);
}
