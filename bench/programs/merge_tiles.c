/* Plays random games of sliding and merging numbered tiles on a board of four by four. */
#include <stdio.h>
#define GAMES 6000 /* size */

static long long score;
static volatile long long start_seed = 204801;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static void spawn(int *board) {
    int empty[16], count = 0;
    for (int cell = 0; cell < 16; cell++)
        if (board[cell] == 0) empty[count++] = cell;
    int cell = empty[roll(count)];
    board[cell] = roll(10) == 0 ? 4 : 2;
}

static int slide_line(int *board, int first, int step) {
    int moved = 0, to = first;
    for (int k = 1; k < 4; k++) {
        int from = first + k * step, tile = board[from];
        if (tile == 0) continue;
        board[from] = 0;
        if (board[to] == tile) {
            board[to] = tile * 2;
            score += tile * 2;
            to += step;
            moved = 1;
        } else {
            if (board[to] != 0) to += step;
            board[to] = tile;
            if (to != from) moved = 1;
        }
    }
    return moved;
}

static int slide(int *board, int direction) {
    int moved = 0;
    for (int line = 0; line < 4; line++) {
        switch (direction) {
        case 0: moved |= slide_line(board, line * 4, 1); break;
        case 1: moved |= slide_line(board, line, 4); break;
        case 2: moved |= slide_line(board, line * 4 + 3, -1); break;
        default: moved |= slide_line(board, line + 12, -4);
        }
    }
    return moved;
}

static int play_move(int *board) {
    int first = roll(4);
    for (int k = 0; k < 4; k++)
        if (slide(board, (first + k) % 4)) return 1;
    return 0;
}

int main(void) {
    seed = start_seed;
    long long sum = 0;
    for (int game = 0; game < GAMES; game++) {
        int board[16] = { 0 };
        do spawn(board);
        while (play_move(board));
        for (int cell = 0; cell < 16; cell++) sum = fold(sum, board[cell]);
    }
    printf("%lld\n%lld\n", score, sum);
    return 0;
}
