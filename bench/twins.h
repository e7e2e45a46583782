/* What the C twins share: chance, growing arrays, heap strings and a growing hash table, as a Chasm program has them. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef long long Int;

static Int seed;

/* Through a volatile, so that the compiler cannot work out the whole run. */
static inline void start_chance(Int first) {
    volatile Int hidden = first;
    seed = hidden;
}

static inline Int roll(Int n) {
    seed = seed * 16807 % 2147483647;
    return seed % n;
}

static inline Int fold(Int h, Int v) { return (h * 31 + v) % 1000000007; }

#define LIST(T) struct { T *items; Int len, capacity; }
#define PUSH(list, ...) do { \
        if ((list).len == (list).capacity) { \
            (list).capacity = (list).capacity ? 2 * (list).capacity : 8; \
            (list).items = realloc((list).items, (list).capacity * sizeof *(list).items); \
        } \
        (list).items[(list).len] = (__VA_ARGS__); \
        (list).len++; \
    } while (0)

/* A string on the heap, which grows in place. */
typedef LIST(char) Text;

static inline void append(Text *text, const char *bytes, Int len) {
    if (text->len + len > text->capacity) {
        text->capacity = 2 * (text->len + len) > 24 ? 2 * (text->len + len) : 24;
        text->items = text->items ? realloc(text->items, text->capacity) : malloc(text->capacity);
    }
    memcpy(text->items + text->len, bytes, len);
    text->len += len;
}

static inline void append_string(Text *text, const char *string) { append(text, string, strlen(string)); }

static inline void append_int(Text *text, unsigned long long number) {
    char digits[20], *first = digits + sizeof digits;
    do *--first = '0' + number % 10; while (number /= 10);
    append(text, first, digits + sizeof digits - first);
}

static inline Text text_of(const char *bytes, Int len) {
    return (Text){ memcpy(malloc(len + 1), bytes, len), len, len + 1 };
}

/* Open addressing. It owns heap copies of its keys, and is searched by a view. */
typedef struct { char *key; uint32_t len, hash; Int value; } Entry;
typedef struct { Entry *entries; size_t mask, len; } Table;

static inline Table table_new(void) { return (Table){ calloc(16, sizeof(Entry)), 15, 0 }; }

static inline void table_free(Table *table) {
    for (size_t i = 0; i <= table->mask; i++) free(table->entries[i].key);
    free(table->entries);
}

static inline uint32_t hash_of(const char *key, size_t len) {
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < len; i++) hash = (hash ^ (unsigned char)key[i]) * 16777619u;
    return hash ^ hash >> 15;
}

static inline Entry *table_probe(const Table *table, const char *key, size_t len, uint32_t hash) {
    for (size_t i = hash;; i++) {
        Entry *entry = &table->entries[i & table->mask];
        if (!entry->key || (entry->hash == hash && entry->len == len && !memcmp(entry->key, key, len))) return entry;
    }
}

/* Its key is null if there is none. */
static inline Entry *table_find(const Table *table, const char *key, size_t len) {
    return table_probe(table, key, len, hash_of(key, len));
}

static inline Entry *table_entry(Table *table, const char *key, size_t len) {
    uint32_t hash = hash_of(key, len);
    Entry *entry = table_probe(table, key, len, hash);
    if (entry->key) return entry;
    if (2 * ++table->len > table->mask) {
        Table larger = { calloc(2 * (table->mask + 1), sizeof(Entry)), 2 * table->mask + 1, table->len };
        for (Entry *old = table->entries; old <= table->entries + table->mask; old++)
            if (old->key) *table_probe(&larger, old->key, old->len, old->hash) = *old;
        free(table->entries);
        *table = larger;
        entry = table_probe(table, key, len, hash);
    }
    *entry = (Entry){ text_of(key, len).items, len, hash, 0 };
    return entry;
}
