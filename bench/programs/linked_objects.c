// A scene graph whose nodes know their parents. Each frame places every node, and replaces some limbs, freed by hand.
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 3000, ACTORS = 64 };

typedef struct Node { long offset, place; struct Node *parent, *child, *sibling; } Node;

static Node actors[ACTORS];
static long seed = 97531;

static long roll(long n) {
  seed = seed * 16807 % 2147483647;
  return seed % n;
}

static void grow(Node *parent, int depth) {
  Node *node = malloc(sizeof *node);
  *node = (Node){roll(100), 0, parent, NULL, parent->child};
  parent->child = node;
  if (depth == 0) return;
  for (long count = 1 + roll(3); count > 0; count--) grow(node, depth - 1);
}

static void prune(Node *node) {
  while (node->child) {
    Node *child = node->child;
    node->child = child->sibling;
    prune(child);
    free(child);
  }
}

static long place(Node *node) {
  long total = node->place = node->offset + (node->parent ? node->parent->place : 0);
  for (Node *child = node->child; child; child = child->sibling) total += place(child);
  return total;
}

int main(void) {
  for (int i = 0; i < ACTORS; i++) actors[i].offset = i;
  long sum = 0;
  for (int frame = 0; frame < FRAMES; frame++) {
    for (int i = 0; i < 16; i++) {
      Node *actor = &actors[roll(ACTORS)];
      prune(actor);
      grow(actor, 4);
    }
    for (int i = 0; i < ACTORS; i++) sum = (sum * 31 + place(&actors[i])) % 1000000007;
  }
  printf("%ld\n", sum);
}
