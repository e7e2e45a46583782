/* A hanging cloth in gusts of wind: Verlet points joined by distance constraints. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#define FRAMES 520 /* size */

enum { COLS = 40, ROWS = 30, COUNT = COLS * ROWS };
#define SPACING 8.0
#define GROUND 250.0
typedef struct { double x, y, old_x, old_y; bool pinned; } Point;
typedef struct { int a, b; double rest; } Link;

static Point points[COUNT];
static Link links[COUNT * 2];
static int link_count;
static volatile long long start_seed = 31337;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static void integrate(double wind, double dt) {
    for (Point *p = points; p < points + COUNT; p++) {
        if (p->pinned) continue;
        double vx = (p->x - p->old_x) * 0.99, vy = (p->y - p->old_y) * 0.99;
        p->old_x = p->x;
        p->old_y = p->y;
        p->x += vx + wind * dt * dt;
        double y = p->y + vy + 200.0 * dt * dt;
        p->y = y < GROUND ? y : GROUND;
    }
}

static void relax(void) {
    for (int i = 0; i < link_count; i++) {
        Point *a = &points[links[i].a], *b = &points[links[i].b];
        double dx = b->x - a->x, dy = b->y - a->y, dist = sqrt(dx * dx + dy * dy);
        if (dist > links[i].rest) {
            double k = (dist - links[i].rest) / dist * 0.5;
            if (!a->pinned) { a->x += dx * k; a->y += dy * k; }
            if (!b->pinned) { b->x -= dx * k; b->y -= dy * k; }
        }
    }
}

int main(void) {
    seed = start_seed;
    for (int i = 0; i < COUNT; i++) {
        int row = i / COLS, col = i % COLS;
        double x = 1000.0 + col * SPACING, y = row * SPACING;
        points[i] = (Point){ x, y, x, y, row == 0 && col % 3 == 0 };
        if (col > 0) links[link_count++] = (Link){ i - 1, i, SPACING };
        if (row > 0) links[link_count++] = (Link){ i - COLS, i, SPACING };
    }
    double wind = 0.0;
    for (int tick = 0; tick < FRAMES; tick++) {
        if (tick % 30 == 0) wind = roll(301) - 150;
        integrate(wind, 1.0 / 60.0);
        for (int pass = 0; pass < 8; pass++) relax();
    }
    long long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum = fold(fold(sum, (int)floor(points[i].x * 16.0)), (int)floor(points[i].y * 16.0));
    printf("%d\n%lld\n", link_count, sum);
    return 0;
}
