// Sends events to stored listeners, some of which set timers. A closure is a function pointer beside its data.
#include <stdio.h>

enum { FRAMES = 20000, MOST_DUE = 16 * 20 * 8 };

typedef struct Listener { void (*hear)(struct Listener *, long); long weight, total; } Listener;
typedef struct Timer { void (*ring)(const struct Timer *); const Listener *owner; long amount; } Timer;

static Listener listeners[32][8];
static Timer timers[16][MOST_DUE];
static int timer_counts[16];
static long now, score, seed = 13579;

static long roll(long n) {
  seed = seed * 16807 % 2147483647;
  return seed % n;
}

static void note(long v) { score = (score * 31 + v) % 1000000007; }

static void after(long frames, Timer timer) {
  long slot = (now + frames) % 16;
  timers[slot][timer_counts[slot]++] = timer;
}

static void note_amount(const Timer *timer) { note(timer->amount + timer->owner->weight); }
static void note_total(const Timer *timer) { note(timer->owner->total); }

static void add(Listener *self, long amount) { self->total += amount * self->weight; }
static void compare(Listener *self, long amount) { if (amount > self->weight) note(amount); }
static void delay(Listener *self, long amount) { after(1 + amount % 15, (Timer){note_amount, self, amount}); }

static void add_and_delay(Listener *self, long amount) {
  self->total += amount;
  after(self->weight % 15 + 1, (Timer){note_total, self, 0});
}

int main(void) {
  void (*kinds[])(Listener *, long) = {add, compare, delay, add_and_delay};
  for (int event = 0; event < 32; event++)
    for (int i = 0; i < 8; i++) {
      listeners[event][i].hear = kinds[roll(4)];
      listeners[event][i].weight = roll(100);
    }
  for (now = 0; now < FRAMES; now++) {
    for (int sent = 0; sent < 20; sent++) {
      Listener *heard = listeners[roll(32)];
      long amount = roll(100);
      for (int i = 0; i < 8; i++) heard[i].hear(&heard[i], amount);
    }
    long slot = now % 16;
    for (int i = 0; i < timer_counts[slot]; i++) timers[slot][i].ring(&timers[slot][i]);
    timer_counts[slot] = 0;
  }
  printf("%ld\n", score);
}
