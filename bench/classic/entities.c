/* An entity system: components in sparse sets, and entities that come and go. */
#include "../twins.h"

typedef struct { double x, y, vx, vy; } Motion;
typedef struct { int owner, points, poison; } Health;

static LIST(Motion) motions;
static LIST(int) owners;
static LIST(Health) healths;
static int *places;

static void spawn(int id) {
    int points = 50 + roll(200);
    PUSH(healths, (Health){ id, points, roll(4) });
    if (roll(4) == 0) return;
    places[id] = motions.len;
    PUSH(owners, id);
    double x = roll(800), y = roll(600), vx = roll(9) - 4, vy = roll(9) - 4;
    PUSH(motions, (Motion){ x, y, vx, vy });
}

static void forget_motion(int id) {
    int place = places[id];
    if (place < 0) return;
    places[owners.items[owners.len - 1]] = place;
    places[id] = -1;
    owners.items[place] = owners.items[--owners.len];
    motions.items[place] = motions.items[--motions.len];
}

int main(void) {
    start_chance(42);
    places = memset(malloc(5000 * sizeof *places), -1, 5000 * sizeof *places);
    for (int id = 0; id < 5000; id++) spawn(id);
    Int sum = 0;
    for (int frame = 0; frame < 5000; frame++) {
        for (Motion *m = motions.items; m < motions.items + motions.len; m++) m->x += m->vx, m->y += m->vy;
        for (Int i = 0; i < healths.len; i++) {
            Health *health = &healths.items[i];
            int id = health->owner, place = places[id];
            health->points -= health->poison;
            if (place >= 0 && motions.items[place].x < 0) health->points -= 5;
            if (health->points > 0) continue;
            sum = fold(sum, id);
            forget_motion(id);
            *health = healths.items[--healths.len];
            spawn(id);
        }
    }
    printf("%lld\n", sum);
}
