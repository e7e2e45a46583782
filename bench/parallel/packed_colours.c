/* Blends a layer of packed colours over a picture, each pixel by its own alpha. */
#include "../twins.h"

static uint32_t mixed(uint32_t under, uint32_t over, int shift, uint32_t alpha) {
    return ((under >> shift & 255) * (255 - alpha) + (over >> shift & 255) * alpha) / 255 << shift;
}

static void blend(uint32_t *picture, const uint32_t *layer, int count) {
    for (int i = 0; i < count; i++) {
        uint32_t under = picture[i], over = layer[i], alpha = over & 255;
        picture[i] = mixed(under, over, 24, alpha) | mixed(under, over, 16, alpha) | mixed(under, over, 8, alpha) | 255;
    }
}

int main(void) {
    start_chance(42);
    LIST(uint32_t) layers[2] = { 0 }, picture = { 0 };
    for (int i = 0; i < 40000; i++) PUSH(layers[i / 20000], roll(1 << 30) * 4 + 1);
    for (int i = 0; i < 20000; i++) PUSH(picture, 255);
    for (int frame = 0; frame < 2500; frame++) blend(picture.items, layers[frame % 2].items, picture.len);
    Int sum = 0;
    for (int i = 0; i < picture.len; i++) sum = fold(sum, picture.items[i]);
    printf("%lld\n", sum);
}
