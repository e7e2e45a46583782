/* Recursive shadowcasting from random spots in a dungeon of rooms, corridors and pillars. */
#include <stdbool.h>
#include <stdio.h>
#define VIEWS 45000 /* size */

enum { SIDE = 96, RADIUS = 12, CELLS = SIDE * SIDE };
typedef struct { int xx, xy, yx, yy; } Octant;

static bool wall[CELLS];
static int seen[CELLS], view, lit;
static volatile long long start_seed = 271828;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

static void carve(int x0, int y0, int x1, int y1) {
    for (int y = min(y0, y1); y <= max(y0, y1); y++)
        for (int x = min(x0, x1); x <= max(x0, x1); x++) wall[y * SIDE + x] = false;
}

static void cast(int cx, int cy, int row, double high, double low, const Octant *o) {
    if (high < low) return;
    double next_high = high;
    for (int depth = row; depth <= RADIUS; depth++) {
        bool blocked = false;
        for (int col = depth; col >= 0; col--) {
            double left = (col + 0.5) / (depth - 0.5), right = (col - 0.5) / (depth + 0.5);
            if (right > high) continue;
            if (left < low) break;
            int x = cx + col * o->xx + depth * o->xy, y = cy + col * o->yx + depth * o->yy;
            bool solid = true;
            if (x >= 0 && y >= 0 && x < SIDE && y < SIDE) {
                int cell = y * SIDE + x;
                solid = wall[cell];
                if (col * col + depth * depth <= RADIUS * RADIUS && seen[cell] != view) {
                    seen[cell] = view;
                    lit++;
                }
            }
            if (solid) {
                if (!blocked) cast(cx, cy, depth + 1, high, left, o);
                blocked = true;
                next_high = right;
            } else if (blocked) {
                blocked = false;
                high = next_high;
            }
        }
        if (blocked) break;
    }
}

int main(void) {
    seed = start_seed;
    for (int i = 0; i < CELLS; i++) wall[i] = true;
    int last_x = SIDE / 2, last_y = SIDE / 2;
    for (int room = 0; room < 45; room++) {
        int x = 1 + roll(SIDE - 17), y = 1 + roll(SIDE - 17), w = 4 + roll(11), h = 4 + roll(11);
        carve(x, y, x + w, y + h);
        carve(last_x, last_y, x, last_y);
        carve(x, last_y, x, y);
        last_x = x;
        last_y = y;
    }
    for (int pillar = 0; pillar < 400; pillar++) wall[roll(CELLS)] = true;
    Octant octants[8], *o = octants;
    for (int a = -1; a <= 1; a += 2)
        for (int b = -1; b <= 1; b += 2) {
            *o++ = (Octant){ a, 0, 0, b };
            *o++ = (Octant){ 0, a, b, 0 };
        }
    long long total = 0, sum = 0;
    for (int n = 0; n < VIEWS; n++) {
        int cell = roll(CELLS);
        while (wall[cell]) cell = roll(CELLS);
        seen[cell] = ++view;
        lit = 1;
        for (int i = 0; i < 8; i++) cast(cell % SIDE, cell / SIDE, 1, 1.0, 0.0, &octants[i]);
        total += lit;
        sum = fold(sum, lit);
    }
    for (int i = 0; i < CELLS; i++) sum = fold(sum, seen[i]);
    printf("%lld\n%lld\n", total, sum);
    return 0;
}
