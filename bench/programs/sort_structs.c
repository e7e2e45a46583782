/* Sprites ordered by layer, then depth: a merge sort of a new scene, then an
 * insertion sort each frame as the sprites drift. */
#include <stdbool.h>
#include <stdio.h>
#define SCENES 130 /* size */

enum { COUNT = 4096 };
typedef struct { int layer, id; double depth, speed; } Sprite;

static Sprite sprites[COUNT], scratch[COUNT];
static volatile long long start_seed = 771177;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static bool before(const Sprite *a, const Sprite *b) {
    if (a->layer != b->layer) return a->layer < b->layer;
    return a->depth < b->depth;
}

static void merge_sort(Sprite *items, int lo, int hi) {
    if (hi - lo < 2) return;
    int mid = (lo + hi) / 2;
    merge_sort(items, lo, mid);
    merge_sort(items, mid, hi);
    for (int i = lo; i < mid; i++) scratch[i] = items[i];
    for (int left = lo, right = mid, out = lo; left < mid; out++) {
        if (right < hi && before(&items[right], &scratch[left])) items[out] = items[right++];
        else items[out] = scratch[left++];
    }
}

static int insertion_sort(Sprite *items, int count) {
    int shifts = 0;
    for (int i = 1; i < count; i++) {
        Sprite item = items[i];
        int j = i;
        for (; j > 0 && before(&item, &items[j - 1]); j--) items[j] = items[j - 1];
        items[j] = item;
        shifts += i - j;
    }
    return shifts;
}

int main(void) {
    seed = start_seed;
    long long shifts = 0, sum = 0;
    for (int scene = 0; scene < SCENES; scene++) {
        for (int i = 0; i < COUNT; i++) {
            int layer = roll(8);
            double depth = roll(60000) / 100.0;
            double speed = (roll(2001) - 1000) / 200.0;
            sprites[i] = (Sprite){ layer, i, depth, speed };
        }
        merge_sort(sprites, 0, COUNT);
        for (int tick = 0; tick < 8; tick++) {
            for (int i = 0; i < COUNT; i++) sprites[i].depth += sprites[i].speed;
            shifts += insertion_sort(sprites, COUNT);
        }
        for (int i = 0; i < COUNT; i++) sum = fold(sum, sprites[i].id);
    }
    printf("%lld\n%lld\n", shifts, sum);
    return 0;
}
