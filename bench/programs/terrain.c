/* Makes terrain from octaves of value noise, and sorts its cells into water, slopes and flats. */
#include <math.h>
#include <stdio.h>
#define MAPS 100 /* size */

enum { SIDE = 192 };
static double lattice[64 * 64], heights[SIDE * SIDE];
static volatile long long start_seed = 314159;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static double mix(double a, double b, double t) { return a + (b - a) * t; }

static double corner(int x, int y) { return lattice[y % 64 * 64 + x % 64]; }

static double value_noise(double x, double y) {
    int left = (int)x, top = (int)y;
    double u = x - left, v = y - top;
    u = u * u * (3.0 - 2.0 * u);
    v = v * v * (3.0 - 2.0 * v);
    double upper = mix(corner(left, top), corner(left + 1, top), u);
    double lower = mix(corner(left, top + 1), corner(left + 1, top + 1), u);
    return mix(upper, lower, v);
}

static double height_at(double x, double y) {
    double height = 0.0, weight = 0.5;
    for (int octave = 0; octave < 5; octave++, x *= 2.0, y *= 2.0, weight *= 0.5) height += value_noise(x, y) * weight;
    return height;
}

static int ground_at(int cell) {
    if (heights[cell] < 0.4) return 0;
    double dx = heights[cell + 1] - heights[cell - 1], dy = heights[cell + SIDE] - heights[cell - SIDE];
    return sqrt(dx * dx + dy * dy) > 0.04 ? 1 : 2;
}

int main(void) {
    seed = start_seed;
    long long counts[3] = { 0 }, sum = 0;
    for (int n = 0; n < MAPS; n++) {
        for (int i = 0; i < 64 * 64; i++) lattice[i] = roll(1024) / 1024.0;
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) heights[y * SIDE + x] = height_at(x * 0.03, y * 0.03);
        for (int y = 1; y < SIDE - 1; y++)
            for (int x = 1; x < SIDE - 1; x++) counts[ground_at(y * SIDE + x)]++;
        sum = fold(fold(sum, counts[1]), counts[2]);
    }
    printf("%lld\n%lld\n", counts[0], sum);
    return 0;
}
