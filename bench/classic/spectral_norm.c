/* The largest singular value of a matrix that is never stored. */
#include "../twins.h"

static double cell(int i, int j) { return 1.0 / ((i + j) * (i + j + 1) / 2 + i + 1); }

static void times(const double *from, double *to, int n, bool is_turned) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        if (is_turned) for (int j = 0; j < n; j++) sum += cell(j, i) * from[j];
        else for (int j = 0; j < n; j++) sum += cell(i, j) * from[j];
        to[i] = sum;
    }
}

int main(void) {
    int n = 1600;
    double *u = malloc(n * sizeof *u), *v = malloc(n * sizeof *v), *between = malloc(n * sizeof *between), uv = 0, vv = 0;
    for (int i = 0; i < n; i++) u[i] = 1;
    for (int round = 0; round < 10; round++) {
        times(u, between, n, false), times(between, v, n, true);
        times(v, between, n, false), times(between, u, n, true);
    }
    for (int i = 0; i < n; i++) uv += u[i] * v[i], vv += v[i] * v[i];
    printf("%.9f\n", sqrt(uv / vv));
}
