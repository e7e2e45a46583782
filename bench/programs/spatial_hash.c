/* Moving entities bucketed each frame in an open-addressed table keyed by cell, with a neighbour query for each. */
#include "../twins.h"
#define FRAMES 130 /* size */

enum { COUNT = 2000, SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS };
#define WORLD 1200.0
#define CELL_SIZE 32.0
typedef struct Entity { double x, y, vx, vy; } Entity;
typedef struct { int key; LIST(int) ids; } Bucket;

static Entity entities[COUNT];
static Bucket buckets[SLOTS];

static inline int cell_of(double v) { return (int)floor(v / CELL_SIZE); }

static inline int cell_key(int cx, int cy) { return cy * 65537 + cx; }

static inline Bucket *lookup(int key) {
    unsigned i = (unsigned)key * 2654435769u >> (32 - SLOT_BITS);
    while (buckets[i].ids.len && buckets[i].key != key) i = (i + 1) % SLOTS;
    return &buckets[i];
}

static int rebuild(void) {
    int occupied = 0;
    for (int i = 0; i < SLOTS; i++) free(buckets[i].ids.items), buckets[i] = (Bucket){ 0 };
    for (Entity *e = entities; e < entities + COUNT; e++) {
        int key = cell_key(cell_of(e->x), cell_of(e->y));
        Bucket *b = lookup(key);
        occupied += b->ids.len == 0;
        b->key = key;
        PUSH(b->ids, e - entities);
    }
    return occupied;
}

static int query(double x, double y, double radius, Entity **found) {
    int n = 0, left = cell_of(x - radius), right = cell_of(x + radius), bottom = cell_of(y + radius);
    for (int cy = cell_of(y - radius); cy <= bottom; cy++)
        for (int cx = left; cx <= right; cx++) {
            const Bucket *b = lookup(cell_key(cx, cy));
            for (Int i = 0; i < b->ids.len; i++) {
                Entity *e = &entities[b->ids.items[i]];
                double dx = e->x - x, dy = e->y - y;
                if (dx * dx + dy * dy < radius * radius) found[n++] = e;
            }
        }
    return n;
}

static int separate(void) {
    static Entity *found[COUNT];
    int contacts = 0;
    for (Entity *e = entities; e < entities + COUNT; e++) {
        int n = query(e->x, e->y, 24.0, found);
        for (int j = 0; j < n; j++) {
            if (found[j] == e) continue;
            e->vx += (e->x - found[j]->x) * 0.002;
            e->vy += (e->y - found[j]->y) * 0.002;
            contacts++;
        }
    }
    return contacts;
}

static void move(void) {
    for (Entity *e = entities; e < entities + COUNT; e++) {
        e->x += e->vx;
        e->y += e->vy;
        if ((e->x < 0.0 && e->vx < 0.0) || (e->x > WORLD && e->vx > 0.0)) e->vx = -e->vx;
        if ((e->y < 0.0 && e->vy < 0.0) || (e->y > WORLD && e->vy > 0.0)) e->vy = -e->vy;
    }
}

int main(void) {
    start_chance(5551212);
    for (Entity *e = entities; e < entities + COUNT; e++) {
        e->x = roll(12000) / 10.0;
        e->y = roll(12000) / 10.0;
        e->vx = roll(400) / 100.0 - 2.0;
        e->vy = roll(400) / 100.0 - 2.0;
    }
    long long contacts = 0, occupied = 0, sum = 0;
    for (int tick = 0; tick < FRAMES; tick++) {
        occupied += rebuild();
        contacts += separate();
        move();
    }
    for (Entity *e = entities; e < entities + COUNT; e++)
        sum = fold(sum, (int)(fabs(e->x) * 8.0) + (int)(fabs(e->y) * 8.0));
    printf("%lld\n%lld\n%lld\n", contacts, occupied, sum);
    return 0;
}
