/* Villagers who eat, sleep, flee and work, as a behaviour tree decides each tick. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define TICKS 1500 /* size */

enum { HUNGER, TIRED, FEAR, FOOD, GOLD, STATS, VILLAGERS = 1000 };
typedef enum { SELECTOR, SEQUENCE, INVERT, ABOVE, ADD, CHANCE } Kind;
typedef struct Node { Kind kind; int stat, amount, count; struct Node *children; } Node;

static int villagers[VILLAGERS][STATS];
static volatile long long start_seed = 424243;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static Node branch(Kind kind, const Node *children, size_t bytes) {
    return (Node){ kind, 0, 0, (int)(bytes / sizeof(Node)), memcpy(malloc(bytes), children, bytes) };
}
#define BRANCH(kind, ...) branch(kind, (Node[]){ __VA_ARGS__ }, sizeof (Node[]){ __VA_ARGS__ })
static Node above(int stat, int amount) { return (Node){ ABOVE, stat, amount, 0, NULL }; }
static Node add(int stat, int amount) { return (Node){ ADD, stat, amount, 0, NULL }; }
static Node chance(int percent) { return (Node){ CHANCE, 0, percent, 0, NULL }; }

static bool run(const Node *node, int *stats) {
    switch (node->kind) {
    case SELECTOR:
        for (int i = 0; i < node->count; i++)
            if (run(&node->children[i], stats)) return true;
        return false;
    case SEQUENCE:
        for (int i = 0; i < node->count; i++)
            if (!run(&node->children[i], stats)) return false;
        return true;
    case INVERT: return !run(node->children, stats);
    case ABOVE: return stats[node->stat] > node->amount;
    case ADD: stats[node->stat] += node->amount; return true;
    default: return roll(100) < node->amount;
    }
}

int main(void) {
    seed = start_seed;
    Node flee = BRANCH(SEQUENCE, above(FEAR, 0), add(FEAR, -1), add(TIRED, 3));
    Node buy = BRANCH(SEQUENCE, above(GOLD, 4), add(GOLD, -5), add(FOOD, 2));
    Node forage = BRANCH(SEQUENCE, chance(30), add(FOOD, 1));
    Node get_food = BRANCH(SELECTOR, above(FOOD, 0), buy, forage);
    Node eat = BRANCH(SEQUENCE, above(HUNGER, 40), get_food, add(FOOD, -1), add(HUNGER, -35));
    Node sleep = BRANCH(SEQUENCE, above(TIRED, 60), BRANCH(INVERT, above(HUNGER, 70)), add(TIRED, -50), add(HUNGER, 5));
    Node scare = BRANCH(SEQUENCE, chance(3), add(FEAR, 4));
    Node work = BRANCH(SEQUENCE, BRANCH(INVERT, above(GOLD, 50)), chance(60), add(GOLD, 1), add(TIRED, 2), add(HUNGER, 3));
    Node tree = BRANCH(SELECTOR, flee, eat, sleep, scare, work, BRANCH(SEQUENCE, add(HUNGER, 2), add(TIRED, 1)));

    for (int i = 0; i < VILLAGERS; i++) {
        villagers[i][HUNGER] = roll(50);
        villagers[i][TIRED] = roll(50);
        villagers[i][FOOD] = roll(3);
        villagers[i][GOLD] = roll(10);
    }
    for (int tick = 0; tick < TICKS; tick++)
        for (int i = 0; i < VILLAGERS; i++) run(&tree, villagers[i]);
    long long gold = 0, sum = 0;
    for (int i = 0; i < VILLAGERS; i++) {
        gold += villagers[i][GOLD];
        for (int k = 0; k < STATS; k++) sum = fold(sum, villagers[i][k]);
    }
    printf("%lld\n%lld\n", gold, sum);
    return 0;
}
