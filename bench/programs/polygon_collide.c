/* Spinning convex polygons in a box, pushed apart along their separating axes. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#define FRAMES 4000 /* size */

enum { COUNT = 120 };
#define ARENA 260.0
#define REACH 14.0
typedef struct { double x, y; } Vec;
typedef struct { Vec at, velocity, facing, shape[6], corners[6]; int sides; } Body;

static Body bodies[COUNT];
static volatile long long start_seed = 60606;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static double larger(double a, double b) { return a > b ? a : b; }
static Vec plus(Vec a, Vec b) { return (Vec){ a.x + b.x, a.y + b.y }; }
static Vec minus(Vec a, Vec b) { return (Vec){ a.x - b.x, a.y - b.y }; }
static Vec times(Vec a, double k) { return (Vec){ a.x * k, a.y * k }; }
static double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
static Vec unit(Vec a) { return times(a, 1.0 / sqrt(dot(a, a))); }
static Vec turned(Vec a, Vec by) { return (Vec){ a.x * by.x - a.y * by.y, a.x * by.y + a.y * by.x }; }

/* The least overlap along the normals of a's edges, and that normal. It is negative if they are apart. */
static double overlap(const Body *a, const Body *b, Vec *axis) {
    double least = 1000000.0;
    Vec previous = a->corners[a->sides - 1];
    for (int i = 0; i < a->sides; i++) {
        Vec corner = a->corners[i], normal = unit((Vec){ corner.y - previous.y, previous.x - corner.x });
        double depth = -1000000.0;
        for (int k = 0; k < b->sides; k++) depth = larger(depth, dot(minus(corner, b->corners[k]), normal));
        if (depth < least) {
            least = depth;
            *axis = normal;
            if (depth < 0.0) break;
        }
        previous = corner;
    }
    return least;
}

static bool collide(Body *a, Body *b) {
    Vec gap = minus(a->at, b->at), axis = { 0 }, other_axis = { 0 };
    if (dot(gap, gap) > 4.0 * REACH * REACH) return false;
    double depth = overlap(a, b, &axis);
    if (depth < 0.0) return false;
    double other_depth = overlap(b, a, &other_axis);
    if (other_depth < 0.0) return false;
    if (other_depth < depth) {
        depth = other_depth;
        axis = times(other_axis, -1.0);
    }
    Vec push = times(axis, depth * 0.5), bounce = times(axis, larger(dot(minus(a->velocity, b->velocity), axis), 0.0));
    a->at = minus(a->at, push);
    a->velocity = minus(a->velocity, bounce);
    b->at = plus(b->at, push);
    b->velocity = plus(b->velocity, bounce);
    return true;
}

int main(void) {
    static const Vec ring[] = { { 1.0, 0.0 }, { 0.6, 0.8 }, { -0.6, 0.8 }, { -1.0, 0.0 }, { -0.6, -0.8 }, { 0.6, -0.8 } };
    seed = start_seed;
    for (Body *body = bodies; body < bodies + COUNT; body++) {
        body->at.x = roll(260);
        body->at.y = roll(260);
        body->velocity.x = roll(9) * 0.25 - 1.0;
        body->velocity.y = roll(9) * 0.25 - 1.0;
        body->facing.x = 1.0;
        double radius = REACH - roll(5);
        body->sides = 4 + roll(3);
        for (int k = 0; k < body->sides; k++) body->shape[k] = times(ring[k], radius);
    }
    int hits = 0;
    for (int tick = 0; tick < FRAMES; tick++) {
        for (Body *body = bodies; body < bodies + COUNT; body++) {
            body->at = plus(body->at, body->velocity);
            if (body->at.x < 0.0) body->velocity.x = fabs(body->velocity.x);
            if (body->at.x > ARENA) body->velocity.x = -fabs(body->velocity.x);
            if (body->at.y < 0.0) body->velocity.y = fabs(body->velocity.y);
            if (body->at.y > ARENA) body->velocity.y = -fabs(body->velocity.y);
            body->facing = unit(turned(body->facing, (Vec){ 1.0, 0.02 }));
            for (int k = 0; k < body->sides; k++) body->corners[k] = plus(body->at, turned(body->shape[k], body->facing));
        }
        for (int i = 0; i < COUNT; i++)
            for (int j = i + 1; j < COUNT; j++) hits += collide(&bodies[i], &bodies[j]);
    }
    long long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum = fold(fold(sum, (int)floor(bodies[i].at.x + 1000.0)), (int)floor(bodies[i].at.y + 1000.0));
    printf("%d\n%lld\n", hits, sum);
    return 0;
}
