/* Counts the heights in a band, and finds their least, their most and the nearest point. */
#include "../twins.h"

int main(void) {
    start_chance(42);
    LIST(int) heights = { 0 };
    LIST(double) xs = { 0 };
    for (int i = 0; i < 10000; i++) {
        PUSH(heights, roll(100000));
        PUSH(xs, roll(100000) / 7.0);
    }
    Int sum = 0;
    for (int round = 0; round < 8000; round++) {
        Int changed = roll(heights.len);
        heights.items[changed] = roll(100000);
        int from = roll(50000), inside = 0, least = heights.items[0], most = least;
        for (Int i = 0; i < heights.len; i++) {
            int height = heights.items[i];
            if (height >= from && height < from + 30000) inside++;
            if (height < least) least = height;
            if (height > most) most = height;
        }
        double nearest = 1e9;
        for (Int i = 0; i < xs.len; i++) {
            double far = fabs(xs.items[i] - from);
            if (far < nearest) nearest = far;
        }
        sum = fold(sum, inside + least + most + (Int)nearest);
    }
    printf("%lld\n", sum);
}
