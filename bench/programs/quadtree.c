/* Rebuilds a quadtree of drifting points each frame, and counts those inside many boxes. */
#include <math.h>
#include <stdio.h>
#define FRAMES 250 /* size */

enum { POINTS = 2000 };
typedef struct { double x, y, vx, vy; } Point;
typedef struct { double x, y, half; int children, count, members[24]; } Node;

static Point points[POINTS];
static Node nodes[8192];
static int node_count;
static volatile long long start_seed = 987123;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static void add_node(double x, double y, double half) {
    Node *node = &nodes[node_count++];
    node->x = x, node->y = y, node->half = half, node->children = node->count = 0;
}

static void insert(Node *node, int id) {
    while (node->children) node = &nodes[node->children + (points[id].x >= node->x) + 2 * (points[id].y >= node->y)];
    node->members[node->count++] = id;
    if (node->count <= 8 || node->half < 2.0) return;
    node->children = node_count;
    double half = node->half * 0.5;
    for (int k = 0; k < 4; k++) add_node(node->x + (k % 2 * 2 - 1) * half, node->y + (k / 2 * 2 - 1) * half, half);
    for (int i = 0; i < node->count; i++) insert(node, node->members[i]);
}

static int count_near(const Node *node, double x, double y, double reach) {
    if (fabs(node->x - x) > node->half + reach || fabs(node->y - y) > node->half + reach) return 0;
    int count = 0;
    if (node->children) {
        for (int k = 0; k < 4; k++) count += count_near(&nodes[node->children + k], x, y, reach);
    } else {
        for (int i = 0; i < node->count; i++) {
            const Point *point = &points[node->members[i]];
            count += fabs(point->x - x) <= reach && fabs(point->y - y) <= reach;
        }
    }
    return count;
}

int main(void) {
    seed = start_seed;
    for (Point *point = points; point < points + POINTS; point++) {
        point->x = roll(1024);
        point->y = roll(1024);
        point->vx = roll(17) * 0.25 - 2.0;
        point->vy = roll(17) * 0.25 - 2.0;
    }
    long long sum = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        for (Point *point = points; point < points + POINTS; point++) {
            if (point->x + point->vx < 0.0 || point->x + point->vx > 1024.0) point->vx = -point->vx;
            if (point->y + point->vy < 0.0 || point->y + point->vy > 1024.0) point->vy = -point->vy;
            point->x += point->vx;
            point->y += point->vy;
        }
        node_count = 0;
        add_node(512.0, 512.0, 512.0);
        for (int id = 0; id < POINTS; id++) insert(nodes, id);
        for (int id = 0; id < 500; id++) sum = fold(sum, count_near(nodes, points[id].x, points[id].y, 24.0));
    }
    printf("%d\n%lld\n", node_count, sum);
    return 0;
}
