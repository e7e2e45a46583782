/* Flips the tops of all stacks of ten pancakes. */
#include "../twins.h"

static int flips(const int *order, int *stack, int n) {
    int count = 0;
    for (int i = 0; i < n; i++) stack[i] = order[i];
    for (; stack[0]; count++)
        for (int low = 0, high = stack[0]; low < high; low++, high--) {
            int kept = stack[low];
            stack[low] = stack[high], stack[high] = kept;
        }
    return count;
}

static bool advance(int *order, int *turns, int n) {
    for (int top = 1; top < n; top++) {
        int first = order[0];
        for (int i = 0; i < top; i++) order[i] = order[i + 1];
        order[top] = first;
        if (++turns[top] <= top) return true;
        turns[top] = 0;
    }
    return false;
}

int main(void) {
    int n = 10, most = 0, sum = 0, sign = 1;
    int *order = calloc(n, sizeof(int)), *stack = calloc(n, sizeof(int)), *turns = calloc(n, sizeof(int));
    for (int i = 0; i < n; i++) order[i] = i;
    do {
        int count = flips(order, stack, n);
        most = count > most ? count : most;
        sum += sign * count, sign = -sign;
    } while (advance(order, turns, n));
    printf("%d %d\n", sum, most);
}
