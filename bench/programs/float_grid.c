/* Smoke in a box by Stam's stable fluids: advection and a pressure solve on flat float grids. */
#include <stdio.h>
#define STEPS 330 /* size */

enum { SIDE = 66 /* with a border that stays zero */, CELLS = SIDE * SIDE };

static double grids[6][CELLS], pressure[CELLS], divergence[CELLS];
static volatile long long start_seed = 808017;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static double clamp(double x, double lo, double hi) { return x < lo ? lo : x > hi ? hi : x; }

static void swap(double **a, double **b) {
    double *spare = *a;
    *a = *b;
    *b = spare;
}

/* Each cell takes the value found by following the flow backwards. */
static void advect(double *to, const double *from, const double *u, const double *v, double dt) {
    for (int row = 1; row < SIDE - 1; row++) {
        for (int column = 1; column < SIDE - 1; column++) {
            int i = row * SIDE + column;
            double x = clamp(column - dt * u[i], 0.5, SIDE - 1.5), y = clamp(row - dt * v[i], 0.5, SIDE - 1.5);
            int left = (int)x, top = (int)y, j = top * SIDE + left;
            double s = x - left, t = y - top;
            double upper = (1.0 - s) * from[j] + s * from[j + 1];
            double lower = (1.0 - s) * from[j + SIDE] + s * from[j + SIDE + 1];
            to[i] = 0.995 * ((1.0 - t) * upper + t * lower);
        }
    }
}

/* Makes the flow conserve mass, by Gauss-Seidel relaxation. */
static void project(double *u, double *v) {
    for (int row = 1; row < SIDE - 1; row++) {
        for (int i = row * SIDE + 1; i < (row + 1) * SIDE - 1; i++) {
            divergence[i] = -0.5 * (u[i + 1] - u[i - 1] + v[i + SIDE] - v[i - SIDE]);
            pressure[i] = 0.0;
        }
    }
    for (int pass = 0; pass < 16; pass++) {
        for (int row = 1; row < SIDE - 1; row++) {
            for (int i = row * SIDE + 1; i < (row + 1) * SIDE - 1; i++) {
                double around = pressure[i - 1] + pressure[i + 1] + pressure[i - SIDE] + pressure[i + SIDE];
                pressure[i] = (divergence[i] + around) * 0.25;
            }
        }
    }
    for (int row = 1; row < SIDE - 1; row++) {
        for (int i = row * SIDE + 1; i < (row + 1) * SIDE - 1; i++) {
            u[i] -= 0.5 * (pressure[i + 1] - pressure[i - 1]);
            v[i] -= 0.5 * (pressure[i + SIDE] - pressure[i - SIDE]);
        }
    }
}

int main(void) {
    seed = start_seed;
    double *u = grids[0], *v = grids[1], *smoke = grids[2];
    double *next_u = grids[3], *next_v = grids[4], *next_smoke = grids[5];
    for (int step = 0; step < STEPS; step++) {
        for (int puff = 0; puff < 8; puff++) {
            int row = 8 + roll(50);
            int i = row * SIDE + 8 + roll(50);
            smoke[i] += 10.0;
            u[i] += roll(81) - 40;
            v[i] += roll(81) - 40;
        }
        advect(next_u, u, u, v, 0.1);
        advect(next_v, v, u, v, 0.1);
        project(next_u, next_v);
        advect(next_smoke, smoke, next_u, next_v, 0.1);
        swap(&u, &next_u);
        swap(&v, &next_v);
        swap(&smoke, &next_smoke);
    }
    double energy = 0.0;
    long long sum = 0;
    for (int i = 0; i < CELLS; i++) {
        energy += u[i] * u[i] + v[i] * v[i];
        sum = fold(sum, (long long)(smoke[i] * 1000.0));
    }
    printf("%lld\n%lld\n", (long long)(energy * 1000.0), sum);
    return 0;
}
