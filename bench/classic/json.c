/* Parses JSON into a tree of values, and writes that out again. */
#include "../twins.h"

typedef enum { NOTHING, NUMBER, TEXT, ITEMS, OBJECT } Kind;
typedef struct Json {
    Kind kind;
    union {
        Int number;
        Text text;
        struct { LIST(Text) names; LIST(struct Json) items; };
    };
} Json;

static const char *at;

static Text text_at(void) {
    const char *start = ++at;
    while (*at != '"') at++;
    return text_of(start, at++ - start);
}

static Json parse(void) {
    char first = *at;
    if (first == '"') return (Json){ TEXT, .text = text_at() };
    if (first == 'n') return at += 4, (Json){ NOTHING };
    if (first == '[' || first == '{') {
        Json value = { first == '[' ? ITEMS : OBJECT, .names = { 0 }, .items = { 0 } };
        while (*at++ != first + 2) {
            if (first == '{') {
                PUSH(value.names, text_at());
                at++;
            }
            PUSH(value.items, parse());
        }
        return value;
    }
    Int number = 0;
    while (*at >= '0' && *at <= '9') number = number * 10 + *at++ - '0';
    return (Json){ NUMBER, .number = number };
}

static void write_text(Text text, Text *out) { append(out, "\"", 1), append(out, text.items, text.len), append(out, "\"", 1); }

static void write_value(const Json *value, Text *out) {
    if (value->kind == NOTHING) return append_string(out, "null");
    if (value->kind == NUMBER) return append_int(out, value->number);
    if (value->kind == TEXT) return write_text(value->text, out);
    for (Int i = 0; i < value->items.len; i++) {
        append(out, i ? "," : value->kind == ITEMS ? "[" : "{", 1);
        if (value->kind == OBJECT) write_text(value->names.items[i], out), append(out, ":", 1);
        write_value(&value->items.items[i], out);
    }
    append(out, value->kind == ITEMS ? "]" : "}", 1);
}

static void drop(Json *value) {
    if (value->kind == TEXT) free(value->text.items);
    if (value->kind < ITEMS) return;
    for (Int i = 0; i < value->names.len; i++) free(value->names.items[i].items);
    for (Int i = 0; i < value->items.len; i++) drop(&value->items.items[i]);
    free(value->names.items), free(value->items.items);
}

int main(void) {
    start_chance(42);
    Text source = { 0 };
    for (int i = 0; i < 2000; i++) {
        Int name = roll(1000), x = roll(500), y = roll(500), z = roll(500), health = roll(99);
        const char *form = "%c{\"id\":%d,\"name\":\"unit %lld\",\"owner\":null,\"path\":[%lld,%lld,%lld],\"stats\":{\"health\":%lld}}";
        char unit[200];
        append(&source, unit, snprintf(unit, sizeof unit, form, i ? ',' : '[', i, name, x, y, z, health));
    }
    append(&source, "]", 1);
    Int total = 0;
    for (int round = 0; round < 150; round++) {
        at = source.items;
        Json value = parse();
        Text out = { 0 };
        write_value(&value, &out);
        if (out.len == source.len && !memcmp(out.items, source.items, out.len)) total += source.len;
        drop(&value), free(out.items);
    }
    printf("%lld\n", total);
}
