/* Broad-phase collision with growable arrays that last one frame: grid buckets, a
 * candidate list for each body, and the list of contacts (flat, two entries for each). */
#include <stdio.h>
#include <stdlib.h>
#define FRAMES 600 /* size */

enum { COUNT = 1000, SIDE = 22 /* cells, of which the outer ring stays empty */ };
#define CELL 32.0
#define LOW 32.0
#define HIGH 671.0
#define REACH 12.0
typedef struct { double x, y, vx, vy; } Body;
typedef struct { int *items, count, capacity; } List;

static Body bodies[COUNT];
static volatile long long start_seed = 250525;
static long long seed, tested;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static inline void push(List *list, int item) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? list->capacity * 2 : 8;
        list->items = realloc(list->items, list->capacity * sizeof(int));
        if (!list->items) abort();
    }
    list->items[list->count++] = item;
}

static void move(double dt) {
    for (Body *b = bodies; b < bodies + COUNT; b++) {
        double x = b->x + b->vx * dt, y = b->y + b->vy * dt;
        if (x < LOW || x > HIGH) b->vx = -b->vx;
        else b->x = x;
        if (y < LOW || y > HIGH) b->vy = -b->vy;
        else b->y = y;
    }
}

static int cell_of(const Body *b) { return (int)(b->y / CELL) * SIDE + (int)(b->x / CELL); }

/* The later bodies in the nine cells around home. */
static List candidates(const List *buckets, int home, int body) {
    List found = { 0 };
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            const List *bucket = &buckets[home + dy * SIDE + dx];
            for (int k = 0; k < bucket->count; k++) {
                if (bucket->items[k] > body) push(&found, bucket->items[k]);
            }
        }
    }
    return found;
}

static List find_contacts(void) {
    List buckets[SIDE * SIDE] = { 0 }, contacts = { 0 };
    for (int i = 0; i < COUNT; i++) push(&buckets[cell_of(&bodies[i])], i);
    for (int i = 0; i < COUNT; i++) {
        const Body *a = &bodies[i];
        List near = candidates(buckets, cell_of(a), i);
        tested += near.count;
        for (int k = 0; k < near.count; k++) {
            int j = near.items[k];
            double dx = bodies[j].x - a->x, dy = bodies[j].y - a->y;
            if (dx * dx + dy * dy < REACH * REACH) {
                push(&contacts, i);
                push(&contacts, j);
            }
        }
        free(near.items);
    }
    for (int i = 0; i < SIDE * SIDE; i++) free(buckets[i].items);
    return contacts;
}

int main(void) {
    seed = start_seed;
    for (Body *b = bodies; b < bodies + COUNT; b++) {
        b->x = LOW + roll(639);
        b->y = LOW + roll(639);
        b->vx = roll(241) - 120.0;
        b->vy = roll(241) - 120.0;
    }
    long long hits = 0, sum = 0;
    for (int tick = 0; tick < FRAMES; tick++) {
        move(1.0 / 60.0);
        List contacts = find_contacts();
        hits += contacts.count / 2;
        for (int k = 0; k < contacts.count; k += 2) {
            int i = contacts.items[k], j = contacts.items[k + 1];
            Body a = bodies[i], b = bodies[j];
            bodies[i] = (Body){ a.x, a.y, b.vx, b.vy };
            bodies[j] = (Body){ b.x, b.y, a.vx, a.vy };
            sum = fold(sum, i + j);
        }
        free(contacts.items);
    }
    printf("%lld\n%lld\n%lld\n", tested, hits, sum);
    return 0;
}
