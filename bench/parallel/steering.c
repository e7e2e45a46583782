/* Agents that seek a moving target, with a top speed. */
#include "../twins.h"

typedef struct { double x, y, vx, vy; } Agent;

static void seek(Agent *agents, int count, double tx, double ty) {
    for (Agent *a = agents; a < agents + count; a++) {
        double dx = tx - a->x, dy = ty - a->y, far = sqrt(dx * dx + dy * dy) + 0.001;
        a->vx += dx / far * 0.1, a->vy += dy / far * 0.1;
        double speed = sqrt(a->vx * a->vx + a->vy * a->vy);
        if (speed > 3) a->vx = a->vx / speed * 3, a->vy = a->vy / speed * 3;
        a->x += a->vx, a->y += a->vy;
    }
}

int main(void) {
    start_chance(42);
    Agent *agents = calloc(4000, sizeof *agents);
    for (int i = 0; i < 4000; i++) agents[i].x = roll(800), agents[i].y = roll(600);
    for (int frame = 0; frame < 6000; frame++) seek(agents, 4000, frame % 800, frame * 3 % 600);
    double total = 0;
    for (int i = 0; i < 4000; i++) total += agents[i].x + agents[i].y;
    printf("%.4f\n", total);
}
