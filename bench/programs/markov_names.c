/* Invents place names from a Markov chain of letters, and counts the different ones. */
#include <ctype.h>
#include "../twins.h"
#define NAMES 300000 /* size */

static const char *SYLLABLES[] = { "an", "bel", "cor", "dun", "el", "fen", "gar", "holm", "ith", "mor", "nor", "os", "ram", "sten", "ul", "wick" };
static Table followers; /* each value is a place in the choices, from 1 */
static LIST(Text) *choices[1024];

static void learn(Text padded) {
    for (int i = 0; i < padded.len - 2; i++) {
        Entry *pair = table_entry(&followers, padded.items + i, 2);
        if (!pair->value) choices[pair->value = followers.len] = calloc(1, sizeof **choices);
        PUSH(*choices[pair->value], text_of(padded.items + i + 2, 1));
    }
}

static Text invent(void) {
    Text name = { 0 }, pair = text_of("^^", 2);
    while (name.len < 9) {
        Int place = table_find(&followers, pair.items, pair.len)->value;
        Text letter = choices[place]->items[roll(choices[place]->len)];
        if (letter.len == 1 && letter.items[0] == '.') break;
        append(&name, letter.items, letter.len);
        Text next = text_of(pair.items + 1, 1);
        append(&next, letter.items, letter.len);
        free(pair.items), pair = next;
    }
    free(pair.items);
    name.items[0] = toupper(name.items[0]);
    return name;
}

int main(void) {
    start_chance(170171);
    followers = table_new();
    for (int i = 0; i < 400; i++) {
        Text padded = text_of("^^", 2);
        for (int parts = 2 + roll(2); parts > 0; parts--) append_string(&padded, SYLLABLES[roll(16)]);
        append_string(&padded, ".");
        learn(padded), free(padded.items);
    }
    Table used = table_new();
    Int sum = 0;
    for (int i = 0; i < NAMES; i++) {
        Text name = invent();
        sum = fold(sum, ++table_entry(&used, name.items, name.len)->value + name.items[0] + name.len);
        free(name.items);
    }
    printf("%zu\n%lld\n", used.len, sum);
}
