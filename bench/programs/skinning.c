/* Skeletal animation: samples keyframes, poses a tree of bones and bends a mesh to it. */
#include <math.h>
#include <stdio.h>
#define POSES 60000 /* size */

enum { BONES = 32, VERTICES = 200 };
typedef struct { double x, y; } Point;
typedef struct { double cos, sin, x, y; } Transform;
typedef struct { double time; Transform pose; } Key;
typedef struct { int parent; Key keys[12]; } Bone;
typedef struct { double x, y; int first, second; double weight; } Vertex;

static Bone bones[BONES];
static Vertex mesh[VERTICES];
static Transform world[BONES];
static double skin[VERTICES * 2];
static volatile long long start_seed = 271828;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static Point apply(const Transform *t, double x, double y) {
    return (Point){ t->cos * x - t->sin * y + t->x, t->sin * x + t->cos * y + t->y };
}

static Transform combine(const Transform *outer, Transform inner) {
    Point at = apply(outer, inner.x, inner.y);
    return (Transform){ outer->cos * inner.cos - outer->sin * inner.sin, outer->sin * inner.cos + outer->cos * inner.sin, at.x, at.y };
}

static double mix(double a, double b, double t) { return a + (b - a) * t; }

static Transform sample(const Key *keys, double time) {
    const Key *b = keys + 1;
    while (b->time < time) b++;
    const Key *a = b - 1;
    double t = (time - a->time) / (b->time - a->time);
    double c = mix(a->pose.cos, b->pose.cos, t), s = mix(a->pose.sin, b->pose.sin, t), length = sqrt(c * c + s * s);
    return (Transform){ c / length, s / length, mix(a->pose.x, b->pose.x, t), mix(a->pose.y, b->pose.y, t) };
}

int main(void) {
    seed = start_seed;
    for (int i = 0; i < BONES; i++) {
        int parent = i - 1 - roll(3), spans = 2 + roll(10);
        bones[i].parent = parent > 0 ? parent : 0;
        for (int k = 0; k <= spans; k++) {
            Key *key = &bones[i].keys[k];
            key->time = (double)k / spans;
            key->pose.cos = 1.0;
            key->pose.sin = roll(100) * 0.01 - 0.5;
            key->pose.x = 8 + roll(4);
            key->pose.y = roll(3);
        }
    }
    for (Vertex *vertex = mesh; vertex < mesh + VERTICES; vertex++) {
        vertex->first = roll(BONES);
        vertex->second = bones[vertex->first].parent;
        vertex->x = roll(12);
        vertex->y = roll(9) - 4;
        vertex->weight = roll(64) / 128.0;
    }

    long long sum = 0;
    for (int n = 0; n < POSES; n++) {
        double time = roll(1000) / 1000.0;
        for (int i = 0; i < BONES; i++) {
            Transform pose = sample(bones[i].keys, time);
            world[i] = i == 0 ? pose : combine(&world[bones[i].parent], pose);
        }
        for (int i = 0; i < VERTICES; i++) {
            const Vertex *vertex = &mesh[i];
            Point a = apply(&world[vertex->first], vertex->x, vertex->y), b = apply(&world[vertex->second], vertex->x, vertex->y);
            skin[i * 2] = mix(a.x, b.x, vertex->weight);
            skin[i * 2 + 1] = mix(a.y, b.y, vertex->weight);
        }
        sum = fold(sum, (int)floor(skin[n % (VERTICES * 2)] * 16.0 + 16000.0));
    }
    printf("%lld\n", sum);
    return 0;
}
