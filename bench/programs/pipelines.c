// Asks questions of an army each frame. The steps are the same, as loops over fixed buffers.
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 6000, UNITS = 1000 };

typedef struct { long x, y, hp, team; } Unit;

static Unit units[UNITS], foes[UNITS];
static long distances[UNITS], near[UNITS];
static long seed = 424242;

static long roll(long n) {
  seed = seed * 16807 % 2147483647;
  return seed % n;
}

static long fold(long h, long v) { return (h * 31 + v) % 1000000007; }

int main(void) {
  for (int i = 0; i < UNITS; i++) {
    units[i].x = roll(512);
    units[i].y = roll(512);
    units[i].hp = roll(100);
    units[i].team = roll(4);
  }
  long sum = 0;
  for (long frame = 0; frame < FRAMES; frame++) {
    long x = roll(512), y = roll(512), team = frame % 4, threat = 0, weak = 0;
    int foe_count = 0, near_count = 0;
    for (int i = 0; i < UNITS; i++)
      if (units[i].team != team && units[i].hp > 10) foes[foe_count++] = units[i];
    for (int i = 0; i < foe_count; i++) distances[i] = labs(foes[i].x - x) + labs(foes[i].y - y);
    for (int i = 0; i < foe_count; i++)
      if (distances[i] < 200) near[near_count++] = distances[i];
    for (int i = 0; i < near_count; i++) threat += 200 - near[i];
    for (int i = 0; i < foe_count; i++) weak += foes[i].hp < 50;
    sum = fold(sum, threat + weak);
    const Unit *weakest = NULL;
    for (int i = 0; i < foe_count; i++)
      if (!weakest || foes[i].hp * 1024 + foes[i].x < weakest->hp * 1024 + weakest->x) weakest = &foes[i];
    if (weakest) sum = fold(sum, weakest->y);
    Unit *changed = &units[roll(UNITS)];
    changed->hp = roll(100);
  }
  printf("%ld\n", sum);
}
