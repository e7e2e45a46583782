/* A grid DDA ray caster that draws textured wall columns into a frame buffer. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#define FRAMES 1900 /* size */

enum { MAP_SIZE = 48, WIDTH = 320, HEIGHT = 120, TEX_SIZE = 16 };
typedef struct { double x, y, dir_x, dir_y; } Camera;
typedef struct { int tile, side; double dist, u; } Hit;

static int tiles[MAP_SIZE * MAP_SIZE], textures[4 * TEX_SIZE * TEX_SIZE];
static int screen[WIDTH * HEIGHT]; /* one column after another */
static Camera camera = { 24.5, 24.5, 0.6, 0.8 };
static volatile long long start_seed = 19920505;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static Hit cast(double x, double y, double ray_x, double ray_y) {
    int cell_x = (int)x, cell_y = (int)y;
    double delta_x = fabs(1.0 / ray_x), delta_y = fabs(1.0 / ray_y);
    int step_x = ray_x < 0.0 ? -1 : 1, step_y = ray_y < 0.0 ? -1 : 1;
    double next_x = (ray_x < 0.0 ? x - cell_x : cell_x + 1 - x) * delta_x;
    double next_y = (ray_y < 0.0 ? y - cell_y : cell_y + 1 - y) * delta_y;
    Hit hit;
    do {
        if (next_x < next_y) {
            hit.dist = next_x;
            next_x += delta_x;
            cell_x += step_x;
            hit.side = 0;
        } else {
            hit.dist = next_y;
            next_y += delta_y;
            cell_y += step_y;
            hit.side = 1;
        }
        hit.tile = tiles[cell_y * MAP_SIZE + cell_x];
    } while (hit.tile == 0);
    double along = hit.side == 0 ? y + hit.dist * ray_y : x + hit.dist * ray_x;
    hit.u = along - floor(along);
    return hit;
}

static int draw_column(int column, Hit hit) {
    int wall = (int)(HEIGHT / (hit.dist > 0.05 ? hit.dist : 0.05)) + 1;
    int visible = wall < HEIGHT ? wall : HEIGHT;
    int top = (HEIGHT - visible) / 2, bottom = top + visible, light = 2 - hit.side;
    int *out = &screen[column * HEIGHT];
    const int *strip = &textures[((hit.tile - 1) * TEX_SIZE + (int)(hit.u * TEX_SIZE)) * TEX_SIZE];
    double step = (double)TEX_SIZE / wall, v = (wall - visible) * 0.5 * step;
    for (int y = 0; y < top; y++) out[y] = 1;
    for (int y = top; y < bottom; y++, v += step) out[y] = strip[(int)v] * light;
    for (int y = bottom; y < HEIGHT; y++) out[y] = 2;
    return visible;
}

static int render(void) {
    int drawn = 0;
    for (int column = 0; column < WIDTH; column++) {
        double offset = (2.0 * column / WIDTH - 1.0) * 0.66;
        Hit hit = cast(camera.x, camera.y, camera.dir_x - camera.dir_y * offset, camera.dir_y + camera.dir_x * offset);
        drawn += draw_column(column, hit);
    }
    return drawn;
}

static void turn(double c, double s) {
    double x = camera.dir_x, y = camera.dir_y;
    camera.dir_x = x * c - y * s;
    camera.dir_y = x * s + y * c;
}

static void walk(void) {
    double x = camera.x + camera.dir_x * 0.11, y = camera.y + camera.dir_y * 0.11;
    if (tiles[(int)y * MAP_SIZE + (int)x] == 0) {
        camera.x = x;
        camera.y = y;
        turn(0.99995, 0.01);
    } else {
        turn(0.8, 0.6);
    }
}

int main(void) {
    seed = start_seed;
    for (int y = 0; y < MAP_SIZE; y++)
        for (int x = 0; x < MAP_SIZE; x++) {
            bool edge = x == 0 || y == 0 || x == MAP_SIZE - 1 || y == MAP_SIZE - 1;
            if (edge || roll(16) == 0) tiles[y * MAP_SIZE + x] = 1 + roll(4);
        }
    tiles[24 * MAP_SIZE + 24] = 0;
    for (int i = 0; i < 4 * TEX_SIZE * TEX_SIZE; i++) textures[i] = roll(128);
    long long drawn = 0, sum = 0;
    for (int tick = 0; tick < FRAMES; tick++) {
        walk();
        drawn += render();
        for (int probe = 0; probe < 64; probe++) sum = fold(sum, screen[roll(WIDTH * HEIGHT)]);
    }
    printf("%lld\n%lld\n", drawn, sum);
    return 0;
}
