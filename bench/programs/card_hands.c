/* Shuffles a deck, deals five-card poker hands and ranks them. */
#include <stdbool.h>
#include <stdio.h>
#define DEALS 95000 /* size */

enum { PLAYERS = 8 };
typedef struct { int rank, suit; } Card; /* rank 0 is a two, 12 an ace */

static volatile long long start_seed = 424242;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

/* The category, then the ranks in tie-breaking order, as the digits of a base-13 number. */
static int rank_hand(const Card *hand) {
    int counts[13] = { 0 }, keys[5];
    bool flush = true;
    for (int i = 0; i < 5; i++) {
        counts[hand[i].rank]++;
        if (hand[i].suit != hand[0].suit) flush = false;
    }
    for (int i = 0; i < 5; i++) {
        int key = counts[hand[i].rank] * 13 + hand[i].rank, j = i;
        for (; j > 0 && keys[j - 1] < key; j--) keys[j] = keys[j - 1];
        keys[j] = key;
    }
    int most = keys[0] / 13, value = 0;
    bool wheel = most == 1 && keys[0] % 13 == 12 && keys[1] % 13 == 3;
    bool straight = wheel || (most == 1 && keys[0] - keys[4] == 4);
    bool paired = keys[3] / 13 == 2;
    if (straight) value = flush ? 8 : 4;
    else if (flush) value = 5;
    else if (most == 4) value = 7;
    else if (most == 3) value = paired ? 6 : 3;
    else if (most == 2) value = paired ? 2 : 1;
    if (wheel) keys[0] = 0;
    for (int i = 0; i < 5; i++) value = value * 13 + keys[i] % 13;
    return value;
}

int main(void) {
    seed = start_seed;
    Card deck[52], hands[PLAYERS][5];
    for (int i = 0; i < 52; i++) deck[i] = (Card){ i % 13, i / 13 };
    long long tally[9] = { 0 }, sum = 0;
    for (int deal = 0; deal < DEALS; deal++) {
        for (int i = 1; i < 52; i++) {
            int j = roll(i + 1);
            Card card = deck[i];
            deck[i] = deck[j];
            deck[j] = card;
        }
        for (int round = 0; round < 5; round++)
            for (int p = 0; p < PLAYERS; p++) hands[p][round] = deck[round * PLAYERS + p];
        int best = -1, winner = 0;
        for (int p = 0; p < PLAYERS; p++) {
            int value = rank_hand(hands[p]);
            tally[value / 371293]++; /* 13 to the fifth */
            if (value > best) { best = value; winner = p; }
        }
        sum = fold(fold(sum, winner), best);
    }
    for (int i = 0; i < 9; i++) printf("%lld\n", tally[i]);
    printf("%lld\n", sum);
    return 0;
}
