// Thousands of guards, each a state machine that walks its route and rests at every post.
#include <stdio.h>

enum { FRAMES = 2000, GUARDS = 5000, POSTS = 4 };

typedef struct { double x, y; } Post;
typedef struct { double x, y, speed, rest, left; long laps; int post; Post route[POSTS]; } Guard;

static Guard guards[GUARDS];
static long seed = 24680;

static long roll(long n) {
  seed = seed * 16807 % 2147483647;
  return seed % n;
}

static double clamp(double v, double most) { return v < -most ? -most : v > most ? most : v; }

static void rest_if_there(Guard *guard) {
  Post post = guard->route[guard->post];
  if (guard->x == post.x && guard->y == post.y) guard->left = guard->rest;
}

static void update(Guard *guard, double dt) {
  if (guard->left > 0) {
    if ((guard->left -= dt) > 0) return;
    guard->post = (guard->post + 1) % POSTS;
    guard->laps += guard->post == 0;
  } else {
    Post post = guard->route[guard->post];
    guard->x += clamp(post.x - guard->x, guard->speed * dt);
    guard->y += clamp(post.y - guard->y, guard->speed * dt);
  }
  rest_if_there(guard);
}

int main(void) {
  for (Guard *guard = guards; guard < guards + GUARDS; guard++) {
    guard->speed = 32 + roll(32);
    for (int i = 0; i < POSTS; i++) {
      guard->route[i].x = roll(100);
      guard->route[i].y = roll(100);
    }
    guard->rest = (1 + roll(4)) * 0.25;
    rest_if_there(guard);
  }
  for (int frame = 1; frame < FRAMES; frame++)
    for (int i = 0; i < GUARDS; i++) update(&guards[i], 1.0 / 64);
  long total = 0;
  for (int i = 0; i < GUARDS; i++) total += guards[i].laps * 1000 + (long)guards[i].x + (long)guards[i].y;
  printf("%ld\n", total);
}
