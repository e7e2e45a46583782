/* Fuzzy-matching mistyped console commands by Levenshtein distance, two rows at a time. */
#include <stdio.h>
#include <stdlib.h>
#define QUERIES 5000 /* size */

enum { VERBS = 8, NOUNS = 10, COMMANDS = VERBS * NOUNS, MAX_LEN = 64 };
typedef struct { int len; char bytes[MAX_LEN]; } Text;

static const char *const verbs[VERBS] = { "spawn", "teleport", "give", "remove", "toggle", "inspect", "set", "reload" };
static const char *const nouns[NOUNS] = {
    "enemy", "player", "weapon", "checkpoint", "fog", "inventory", "camera", "difficulty", "map", "particles"
};
static Text commands[COMMANDS];
static volatile long long start_seed = 1965001;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static inline int min(int a, int b) { return a < b ? a : b; }

static int distance(const Text *a, const Text *b) {
    int row_a[MAX_LEN + 1], row_b[MAX_LEN + 1], *above = row_a, *row = row_b;
    for (int j = 0; j <= b->len; j++) above[j] = j;
    for (int i = 0; i < a->len; i++) {
        char letter = a->bytes[i];
        row[0] = i + 1;
        for (int j = 0; j < b->len; j++)
            row[j + 1] = min(min(above[j + 1], row[j]) + 1, above[j] + (letter != b->bytes[j]));
        int *spare = above;
        above = row;
        row = spare;
    }
    return above[b->len];
}

static void mistype(const Text *text, Text *typed) {
    typed->len = 0;
    for (int i = 0; i < text->len; i++) {
        int slip = roll(16); /* 0 drops the letter, 1 replaces it, 2 doubles it */
        if (slip == 1) {
            typed->bytes[typed->len++] = (char)('a' + roll(26));
        } else if (slip != 0) {
            typed->bytes[typed->len++] = text->bytes[i];
            if (slip == 2) typed->bytes[typed->len++] = text->bytes[i];
        }
    }
}

static int closest(const Text *typed, int *edits) {
    int best = 0, best_distance = 1000;
    for (int i = 0; i < COMMANDS; i++) {
        if (abs(commands[i].len - typed->len) >= best_distance) continue;
        int d = distance(typed, &commands[i]);
        if (d < best_distance) {
            best = i;
            best_distance = d;
        }
    }
    *edits = best_distance;
    return best;
}

int main(void) {
    seed = start_seed;
    for (int i = 0; i < COMMANDS; i++)
        commands[i].len = snprintf(commands[i].bytes, MAX_LEN, "%s_%s", verbs[i / NOUNS], nouns[i % NOUNS]);
    long long correct = 0, edits = 0, sum = 0;
    for (int n = 0; n < QUERIES; n++) {
        int meant = roll(COMMANDS), d;
        Text typed;
        mistype(&commands[meant], &typed);
        int best = closest(&typed, &d);
        correct += best == meant;
        edits += d;
        sum = fold(sum, best);
    }
    printf("%lld\n%lld\n%lld\n", correct, edits, sum);
    return 0;
}
