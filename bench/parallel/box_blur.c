/* Blurs a grey picture of ints, each pixel from its nine. */
#include "../twins.h"

static void blur(const int *from, int *to, int width, int height) {
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            const int *at = from + y * width + x, *above = at - width, *below = at + width;
            to[y * width + x] = (above[-1] + above[0] + above[1] + at[-1] + at[0] + at[1] + below[-1] + below[0] + below[1]) / 9;
        }
}

int main(void) {
    start_chance(42);
    int width = 256, height = 144, size = width * height;
    int *picture = calloc(size, sizeof(int)), *spare = calloc(size, sizeof(int));
    Int sum = 0;
    for (int round = 0; round < 800; round++) {
        for (int i = 0; i < 200; i++) picture[roll(size)] = 255;
        blur(picture, spare, width, height), blur(spare, picture, width, height);
        sum = fold(sum, picture[roll(size)]);
    }
    printf("%lld\n", sum);
}
