/* Sparks that fall, bounce and fade, as an array of structs. */
#include "../twins.h"

typedef struct { double x, y, vx, vy, life; } Spark;

static LIST(Spark) sparks;

static void step(double dt) {
    for (Spark *s = sparks.items; s < sparks.items + sparks.len; s++) {
        s->vy += 98 * dt, s->x += s->vx * dt, s->y += s->vy * dt;
        s->life = s->life - dt > 0 ? s->life - dt : 0;
        if (s->x < 0 || s->x > 800) s->vx = -s->vx;
        if (s->y > 600) s->y = 600, s->vy *= -0.99;
    }
}

int main(void) {
    start_chance(42);
    for (int i = 0; i < 5000; i++) {
        double x = roll(800), y = roll(600), vx = roll(200) - 100, vy = roll(200) - 100, life = roll(500);
        PUSH(sparks, (Spark){ x, y, vx, vy, life });
    }
    for (int frame = 0; frame < 16000; frame++) step(0.016);
    double total = 0;
    for (Spark *s = sparks.items; s < sparks.items + sparks.len; s++) total += s->x + s->y + s->life;
    printf("%.4f\n", total);
}
