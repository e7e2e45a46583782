/* Counts the steps until each point of a picture escapes. */
#include "../twins.h"

static int steps(double cx, double cy) {
    double x = 0, y = 0;
    for (int step = 0; step < 200; step++) {
        if (x * x + y * y > 4) return step;
        double next = x * x - y * y + cx;
        y = 2 * x * y + cy, x = next;
    }
    return 200;
}

int main(void) {
    Int side = 1000, total = 0;
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) total += steps(3.0 * column / side - 2, 2.0 * row / side - 1);
    printf("%lld\n", total);
}
