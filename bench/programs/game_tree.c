/* Four in a row, played against itself by alpha-beta search from random openings. */
#include <stdio.h>
#include <string.h>
#define GAMES 12 /* size */

enum { COLUMNS = 7, ROWS = 6, WIN = 10000, STRIDE = 9 /* a border of empty cells ends every line */ };
static const int order[] = { 3, 2, 4, 1, 5, 0, 6 }, steps[] = { 1, 8, 9, 10 };
static int board[STRIDE * (ROWS + 2)], heights[COLUMNS], chosen; /* 1 and -1 are the players */
static volatile long long start_seed = 440044;
static long long seed, nodes;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

/* What a piece at cell is worth: WIN if it makes four, else more for longer lines. */
static int gain(int cell, int player) {
    int total = 0;
    for (int i = 0; i < 4; i++) {
        int step = steps[i], run = 1;
        for (int at = cell + step; board[at] == player; at += step) run++;
        for (int at = cell - step; board[at] == player; at -= step) run++;
        if (run >= 4) return WIN;
        total += run * run;
    }
    return total;
}

static int drop(int column, int player) {
    int cell = ++heights[column] * STRIDE + column + 1;
    board[cell] = player;
    return cell;
}

/* Negamax. balance is the position's worth to player; the best column is left in chosen. */
static int search(int depth, int player, int balance, int alpha, int beta) {
    nodes++;
    if (depth == 0) return balance;
    int best = -2 * WIN, choice = -1;
    for (int i = 0; i < COLUMNS; i++) {
        int column = order[i];
        if (heights[column] == ROWS) continue;
        int cell = drop(column, player);
        int worth = gain(cell, player);
        int score = worth == WIN ? WIN + depth : -search(depth - 1, -player, -(balance + worth), -beta, -alpha);
        board[cell] = 0;
        heights[column]--;
        if (score > best) {
            best = score;
            choice = column;
            if (score > alpha) alpha = score;
            if (alpha >= beta) break;
        }
    }
    chosen = choice;
    return choice < 0 ? 0 : best;
}

int main(void) {
    seed = start_seed;
    long long wins = 0, sum = 0;
    for (int game = 0; game < GAMES; game++) {
        memset(board, 0, sizeof board);
        memset(heights, 0, sizeof heights);
        for (int turn = 0, player = 1; turn < COLUMNS * ROWS; turn++, player = -player) {
            if (turn < 4) chosen = roll(COLUMNS);
            else sum = fold(sum, search(7, player, 0, -2 * WIN, 2 * WIN) + 2 * WIN);
            sum = fold(sum, chosen);
            if (gain(drop(chosen, player), player) == WIN) {
                wins++;
                break;
            }
        }
    }
    printf("%lld\n%lld\n%lld\n", wins, nodes, sum);
    return 0;
}
