/* Two teams take turns in automatic battles, with poison, shields and stuns that wear off. */
#include <stdio.h>
#define BATTLES 10000 /* size */

enum { TEAM = 6 };
typedef enum { POISON, SHIELD, STUN } Kind;
typedef struct { Kind kind; int amount, turns; } Status;
typedef struct { int health, attack, count; Status statuses[64]; } Fighter;

static volatile long long start_seed = 424242;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static void recruit(Fighter *team) {
    for (int i = 0; i < TEAM; i++) {
        team[i].health = 60 + roll(60);
        team[i].attack = 8 + roll(8);
        team[i].count = 0;
    }
}

static Fighter *weakest(Fighter *team) {
    Fighter *best = NULL;
    for (int i = 0; i < TEAM; i++)
        if (team[i].health > 0 && (!best || team[i].health < best->health)) best = &team[i];
    return best;
}

static int endure(Fighter *fighter) {
    int may_act = 1;
    for (int k = 0; k < fighter->count;) {
        Status *status = &fighter->statuses[k];
        if (status->kind == POISON) fighter->health -= status->amount;
        if (status->kind == STUN) may_act = 0;
        if (--status->turns == 0) *status = fighter->statuses[--fighter->count];
        else k++;
    }
    return may_act && fighter->health > 0;
}

static void strike(Fighter *fighter, int damage) {
    for (int k = 0; k < fighter->count; k++)
        if (fighter->statuses[k].kind == SHIELD) damage -= fighter->statuses[k].amount;
    fighter->health -= damage > 1 ? damage : 1;
}

static void afflict(Fighter *fighter, Kind kind, int amount, int turns) {
    fighter->statuses[fighter->count++] = (Status){ kind, amount, turns };
}

static int take_turn(Fighter *team, Fighter *foes) {
    for (int i = 0; i < TEAM; i++) {
        if (team[i].health <= 0 || !endure(&team[i])) continue;
        Fighter *target = weakest(foes);
        if (!target) return 0;
        switch (roll(8)) {
        case 0: afflict(target, POISON, 2 + roll(4), 4); break;
        case 1: afflict(weakest(team), SHIELD, 3 + roll(3), 3); break;
        case 2: afflict(target, STUN, 0, 1); break;
        default: strike(target, team[i].attack + roll(6));
        }
    }
    return weakest(foes) != NULL;
}

int main(void) {
    static Fighter red[TEAM], blue[TEAM];
    seed = start_seed;
    long long rounds = 0, sum = 0;
    for (int battle = 0; battle < BATTLES; battle++) {
        recruit(red);
        recruit(blue);
        while (take_turn(red, blue) && take_turn(blue, red)) rounds++;
        for (int i = 0; i < TEAM; i++) sum = fold(sum, red[i].health > 0 ? red[i].health : 0);
    }
    printf("%lld\n%lld\n", rounds, sum);
    return 0;
}
