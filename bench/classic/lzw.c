/* Compresses a text with a growing dictionary of phrases, and expands it again. */
#include "../twins.h"

typedef LIST(Int) Codes;

static Codes compress(Text text) {
    Table codes = table_new();
    for (int byte = 0; byte < 256; byte++) table_entry(&codes, &(char){ byte }, 1)->value = byte;
    Codes packed = { 0 };
    Text phrase = { 0 };
    for (Int i = 0; i < text.len; i++) {
        append(&phrase, text.items + i, 1);
        if (table_find(&codes, phrase.items, phrase.len)->key) continue;
        PUSH(packed, table_find(&codes, phrase.items, phrase.len - 1)->value);
        Int code = codes.len;
        table_entry(&codes, phrase.items, phrase.len)->value = code;
        phrase.items[0] = text.items[i], phrase.len = 1;
    }
    PUSH(packed, table_find(&codes, phrase.items, phrase.len)->value);
    table_free(&codes), free(phrase.items);
    return packed;
}

static Text expand(Codes packed) {
    LIST(Text) phrases = { 0 };
    for (int byte = 0; byte < 256; byte++) PUSH(phrases, text_of(&(char){ byte }, 1));
    Text text = { 0 }, before = { 0 };
    for (Int *code = packed.items; code < packed.items + packed.len; code++) {
        if (before.len) {
            Text longer = text_of(before.items, before.len);
            append(&longer, *code < phrases.len ? phrases.items[*code].items : before.items, 1);
            PUSH(phrases, longer);
        }
        before = phrases.items[*code];
        append(&text, before.items, before.len);
    }
    for (Int i = 0; i < phrases.len; i++) free(phrases.items[i].items);
    free(phrases.items);
    return text;
}

int main(void) {
    start_chance(42);
    const char *words[] = { "the ", "old ", "mine ", "road ", "lantern ", "keeps ", "a ", "traveller ", "from ", "harm. " };
    Int total = 0;
    for (int round = 0; round < 16; round++) {
        Text text = { 0 };
        for (int i = 0; i < 50000; i++) append_string(&text, words[roll(10)]);
        Codes packed = compress(text);
        Text back = expand(packed);
        if (back.len == text.len && !memcmp(back.items, text.items, text.len)) total += packed.len;
        free(text.items), free(packed.items), free(back.items);
    }
    printf("%lld\n", total);
}
