/* Invents place names from a Markov chain of letters, and counts the different ones. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define NAMES 300000 /* size */

typedef struct { char key[12]; int count; char *letters; } Entry;
typedef struct { Entry *entries; unsigned mask; int len; } Table;

static const char *SYLLABLES[] = { "an", "bel", "cor", "dun", "el", "fen", "gar", "holm", "ith", "mor", "nor", "os", "ram", "sten", "ul", "wick" };
static Table followers, used;
static volatile long long start_seed = 170171;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static Entry *slot(const Table *table, const char *key) {
    unsigned hash = 2166136261u;
    for (const char *c = key; *c; c++) hash = (hash ^ (unsigned char)*c) * 16777619u;
    while (table->entries[hash & table->mask].key[0] && strcmp(table->entries[hash & table->mask].key, key)) hash++;
    return &table->entries[hash & table->mask];
}

static Entry *entry(Table *table, const char *key) {
    if (table->len * 2u >= table->mask) {
        Table grown = { NULL, table->mask ? table->mask * 2 + 1 : 63, table->len };
        grown.entries = calloc(grown.mask + 1, sizeof(Entry));
        for (unsigned i = 0; table->entries && i <= table->mask; i++)
            if (table->entries[i].key[0]) *slot(&grown, table->entries[i].key) = table->entries[i];
        free(table->entries);
        *table = grown;
    }
    Entry *found = slot(table, key);
    if (!found->key[0]) {
        strcpy(found->key, key);
        table->len++;
    }
    return found;
}

static void learn(const char *word) {
    char padded[32];
    int len = snprintf(padded, sizeof padded, "^^%s.", word);
    for (int i = 0; i < len - 2; i++) {
        Entry *choices = entry(&followers, (char[]){ padded[i], padded[i + 1], 0 });
        choices->letters = realloc(choices->letters, choices->count + 1);
        choices->letters[choices->count++] = padded[i + 2];
    }
}

static int invent(char *name) {
    char pair[] = "^^";
    int len = 0;
    while (len < 9) {
        const Entry *choices = slot(&followers, pair);
        char letter = choices->letters[roll(choices->count)];
        if (letter == '.') break;
        name[len++] = letter;
        pair[0] = pair[1];
        pair[1] = letter;
    }
    name[len] = 0;
    name[0] = (char)toupper(name[0]);
    return len;
}

int main(void) {
    seed = start_seed;
    for (int i = 0; i < 400; i++) {
        char word[16] = "";
        for (int parts = 2 + roll(2); parts > 0; parts--) strcat(word, SYLLABLES[roll(16)]);
        learn(word);
    }
    long long sum = 0;
    for (int i = 0; i < NAMES; i++) {
        char name[12];
        int len = invent(name);
        sum = fold(sum, ++entry(&used, name)->count + name[0] + len);
    }
    printf("%d\n%lld\n", used.len, sum);
    return 0;
}
