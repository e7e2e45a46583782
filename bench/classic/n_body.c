/* Five bodies that pull on one another. */
#include "../twins.h"

typedef struct { double x, y, z, vx, vy, vz, mass; } Body;

static void advance(Body *bodies, Int count, double dt) {
    for (Body *a = bodies; a < bodies + count; a++)
        for (Body *b = a + 1; b < bodies + count; b++) {
            double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
            double squared = dx * dx + dy * dy + dz * dz, pull = dt / (squared * sqrt(squared));
            a->vx -= dx * b->mass * pull, a->vy -= dy * b->mass * pull, a->vz -= dz * b->mass * pull;
            b->vx += dx * a->mass * pull, b->vy += dy * a->mass * pull, b->vz += dz * a->mass * pull;
        }
    for (Body *a = bodies; a < bodies + count; a++) a->x += dt * a->vx, a->y += dt * a->vy, a->z += dt * a->vz;
}

int main(void) {
    start_chance(42);
    LIST(Body) bodies = { 0 };
    PUSH(bodies, (Body){ .mass = 40 });
    for (int i = 1; i < 5; i++)
        PUSH(bodies, (Body){ .x = 6.0 * i, .z = roll(10) / 10.0, .vy = sqrt(40 / (6.0 * i)), .mass = 0.01 });
    for (int step = 0; step < 2000000; step++) advance(bodies.items, bodies.len, 0.01);
    printf("%.6f\n", bodies.items[4].x);
}
