/* Tagged unions pass through a queue and are dispatched with switch; handlers post further events. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#define FRAMES 4500 /* size */

enum { UNITS = 256, INPUTS = 300 };
typedef struct {
    enum { MOVE, ATTACK, DAMAGE, HEAL, DIED, SAY } tag;
    int id;
    union {
        struct { double dx, dy; } move;
        struct { int source, amount; } damage;
        int target, amount, killer;
        const char *text;
    };
} Event;
typedef struct { double x, y; int hp, gold; } Unit;

static const char *const barks[] = { "ouch", "for the king", "need healing", "over here" };
static Unit units[UNITS];
static Event queue[INPUTS * 4]; /* the longest chain is attack, damage, died, heal */
static int tail;
static volatile long long start_seed = 7340033;
static long long seed, deaths, chatter;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static inline void post(Event event) { queue[tail++] = event; }

static void post_input(void) {
    int id = roll(UNITS);
    int kind = roll(10);
    if (kind < 4) {
        double dx = (roll(9) - 4) * 0.25;
        post((Event){ MOVE, id, .move = { dx, (roll(9) - 4) * 0.25 } });
    } else if (kind < 8) {
        post((Event){ ATTACK, id, .target = roll(UNITS) });
    } else if (kind < 9) {
        post((Event){ HEAL, id, .amount = 5 + roll(20) });
    } else {
        post((Event){ SAY, id, .text = barks[roll(4)] });
    }
}

static void dispatch(const Event *e) {
    Unit *unit = &units[e->id];
    switch (e->tag) {
    case MOVE:
        unit->x += e->move.dx;
        unit->y += e->move.dy;
        break;
    case ATTACK: {
        double dx = unit->x - units[e->target].x, dy = unit->y - units[e->target].y;
        if (dx * dx + dy * dy < 100.0) post((Event){ DAMAGE, e->target, .damage = { e->id, 5 + roll(30) } });
        break;
    }
    case DAMAGE:
        if (unit->hp <= 0) break;
        unit->hp -= e->damage.amount;
        if (unit->hp <= 0) post((Event){ DIED, e->id, .killer = e->damage.source });
        else if (e->damage.amount > 28) post((Event){ SAY, e->id, .text = "ouch" });
        break;
    case HEAL:
        if (unit->hp > 0) unit->hp = unit->hp + e->amount < 100 ? unit->hp + e->amount : 100;
        break;
    case DIED:
        deaths++;
        units[e->killer].gold += 10;
        *unit = (Unit){ 0.0, 0.0, 100, unit->gold };
        post((Event){ HEAL, e->killer, .amount = 15 });
        break;
    case SAY:
        chatter = fold(chatter, e->id + (int)strlen(e->text));
        break;
    }
}

int main(void) {
    seed = start_seed;
    for (int i = 0; i < UNITS; i++) units[i].hp = 100;
    long long handled = 0, sum = 0;
    for (int tick = 0; tick < FRAMES; tick++) {
        for (int i = 0; i < INPUTS; i++) post_input();
        for (int head = 0; head < tail; head++) dispatch(&queue[head]);
        handled += tail;
        tail = 0;
    }
    for (const Unit *u = units; u < units + UNITS; u++)
        sum = fold(sum, u->hp + u->gold + (int)(fabs(u->x + u->y) * 4.0));
    printf("%lld\n%lld\n%lld\n%lld\n", handled, deaths, chatter, sum);
    return 0;
}
