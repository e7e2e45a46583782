/* Ripples on a pond, held as rows of floats. */
#include "../twins.h"

static void step(double **height, double **speed, int rows, int columns) {
    for (int y = 1; y < rows - 1; y++)
        for (int x = 1; x < columns - 1; x++) {
            double around = height[y - 1][x] + height[y + 1][x] + height[y][x - 1] + height[y][x + 1];
            speed[y][x] = (speed[y][x] + around * 0.25 - height[y][x]) * 0.995;
        }
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) height[y][x] += speed[y][x];
}

int main(void) {
    start_chance(42);
    double *height[120], *speed[120], total = 0;
    for (int y = 0; y < 120; y++) height[y] = calloc(200, sizeof(double));
    for (int y = 0; y < 120; y++) speed[y] = calloc(200, sizeof(double));
    for (int frame = 0; frame < 5000; frame++) {
        int y = 1 + roll(118);
        height[y][1 + roll(198)] += 1;
        step(height, speed, 120, 200);
    }
    for (int y = 0; y < 120; y++)
        for (int x = 0; x < 200; x++) total += height[y][x];
    printf("%.6f\n", total);
}
