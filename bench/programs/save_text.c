/* Writes entities to a line-based save format and parses them back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define SAVES 450 /* size */

enum { COUNT = 500 };
typedef struct { char name[24]; double x, y; int hp, item_count; char items[4][12]; } Entity;

static Entity entities[COUNT];
static char text[COUNT * 160];
static volatile long long start_seed = 860601;
static long long seed;

static int roll(int n) {
    seed = (seed * 16807) % 2147483647;
    return (int)(seed % n);
}

static long long fold(long long h, long long v) {
    return (h * 31 + v) % 1000000007;
}

static int save(int count) {
    char *out = text;
    for (Entity *e = entities; e < entities + count; e++) {
        out += sprintf(out, "entity %s\npos %.2f %.2f\nhp %d\n", e->name, e->x, e->y, e->hp);
        for (int k = 0; k < e->item_count; k++) out += sprintf(out, "item %s\n", e->items[k]);
    }
    return (int)(out - text);
}

static int load(void) {
    int count = 0;
    Entity *e = NULL;
    for (char *line = text, *stop; *line; line = stop + 1) {
        char *rest = strchr(line, ' ');
        stop = strchr(rest, '\n');
        *rest++ = *stop = '\0';
        if (!strcmp(line, "entity")) {
            e = &entities[count++];
            *e = (Entity){ 0 };
            strcpy(e->name, rest);
        } else if (!strcmp(line, "pos")) {
            e->x = strtod(rest, &rest);
            e->y = strtod(rest, NULL);
        } else if (!strcmp(line, "hp")) {
            e->hp = atoi(rest);
        } else if (!strcmp(line, "item")) {
            strcpy(e->items[e->item_count++], rest);
        }
    }
    return count;
}

int main(void) {
    static const char *kinds[] = { "goblin", "bat", "merchant", "skeleton" };
    static const char *loot[] = { "sword", "potion", "rope", "key", "lantern" };
    seed = start_seed;
    int count = COUNT;
    for (int i = 0; i < count; i++) {
        Entity *e = &entities[i];
        sprintf(e->name, "%s_%d", kinds[roll(4)], i);
        e->hp = 100;
        e->item_count = roll(5);
        for (int k = 0; k < e->item_count; k++) strcpy(e->items[k], loot[roll(5)]);
    }
    long long bytes = 0, sum = 0;
    for (int n = 0; n < SAVES; n++) {
        for (Entity *e = entities; e < entities + count; e++) {
            e->x += roll(40) * 0.25;
            e->y += roll(40) * 0.25;
            e->hp = (e->hp + roll(50)) % 1000;
        }
        bytes += save(count);
        count = load();
        for (Entity *e = entities; e < entities + count; e++) {
            sum = fold(sum, (int)(e->x * 4.0) + strlen(e->name));
            sum = fold(sum, (int)(e->y * 4.0) + e->hp);
            for (int k = 0; k < e->item_count; k++) sum = fold(sum, e->items[k][0]);
        }
    }
    printf("%lld\n%lld\n", bytes, sum);
    return 0;
}
