/* Random swaps on a match-three board of nested arrays: find runs, collapse, refill, cascade. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#define MOVES 220000 /* size */

enum { SIDE = 9, COLOURS = 5 };

static int board[SIDE][SIDE];
static bool marked[SIDE][SIDE];
static volatile long long start_seed = 777001;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static bool mark_runs(void) {
    bool found = false;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            int gem = board[y][x];
            if (x >= 2 && board[y][x - 1] == gem && board[y][x - 2] == gem)
                found = marked[y][x] = marked[y][x - 1] = marked[y][x - 2] = true;
            if (y >= 2 && board[y - 1][x] == gem && board[y - 2][x] == gem)
                found = marked[y][x] = marked[y - 1][x] = marked[y - 2][x] = true;
        }
    return found;
}

/* Drops gems into the marked cells, refills from the top, and returns how many were cleared. */
static int collapse(void) {
    int cleared = 0;
    for (int x = 0; x < SIDE; x++) {
        int gap = 0;
        for (int y = SIDE - 1; y >= 0; y--) {
            if (marked[y][x]) {
                marked[y][x] = false;
                gap++;
            } else if (gap > 0) {
                board[y + gap][x] = board[y][x];
            }
        }
        for (int top = 0; top < gap; top++) board[top][x] = roll(COLOURS);
        cleared += gap;
    }
    return cleared;
}

static int settle(void) {
    int points = 0, chain = 0;
    while (mark_runs()) points += collapse() * ++chain;
    return points;
}

static void swap_gems(int x, int y, int x2, int y2) {
    int gem = board[y][x];
    board[y][x] = board[y2][x2];
    board[y2][x2] = gem;
}

int main(void) {
    seed = start_seed;
    settle();
    long long score = 0, sum = 0;
    for (int move = 0; move < MOVES; move++) {
        int dx = roll(2), dy = 1 - dx, x = roll(SIDE - dx), y = roll(SIDE - dy);
        swap_gems(x, y, x + dx, y + dy);
        int points = settle();
        if (points == 0) swap_gems(x, y, x + dx, y + dy);
        score += points;
        /* A fresh board now and then, since one can run out of moves. */
        if (move % 500 == 499) {
            memset(marked, true, sizeof marked);
            int cleared = collapse();
            sum = fold(sum, cleared + settle());
        }
    }
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) sum = fold(sum, board[y][x]);
    printf("%lld\n%lld\n", score, sum);
    return 0;
}
