/* Scans a generated script byte by byte into tokens, each with a string on the heap, and a hash table of keywords. */
#include "../twins.h"
#define PASSES 190 /* size */

enum { LINES = 2000, LONGEST_LINE = 512, SLOTS = 32 };
typedef enum { NAME, NUMBER, TEXT, SYMBOL, IF, THEN, ELSE, END, WHILE, RETURN } Kind;
typedef struct { Kind kind; int line, length; const char *text; } Token;
typedef struct { Token *items; int count, capacity; } Tokens;

static const char *const words[] = { "if", "then", "else", "end", "while", "return",
                                     "player", "x", "door_open", "gold", "say", "quest_stage" };
static const char *const symbols[] = { "=", "==", "<=", "+", "(", ")", ",", ">" };
static Token keywords[SLOTS]; /* a free slot's kind is NAME */
static char script[LINES * LONGEST_LINE];

static int generate(char *source) {
    char *p = source;
    for (int line = 0; line < LINES; line++) {
        for (int left = 3 + roll(8); left > 0; left--) {
            switch (roll(10)) {
            case 0: p += sprintf(p, "%lld ", roll(100000)); break;
            case 1: p += sprintf(p, "\"the %s is here\" ", words[roll(12)]); break;
            case 2: p += sprintf(p, "npc_%lld ", roll(500)); break;
            case 3:
            case 4: p += sprintf(p, "%s ", symbols[roll(8)]); break;
            default: p += sprintf(p, "%s ", words[roll(12)]);
            }
        }
        p += sprintf(p, "%s ", roll(5) == 0 ? "; check this later\n" : "\n");
    }
    return (int)(p - source) - 1;
}

/* The slot that holds the keyword, or the free slot where it would go. */
static Token *probe(const char *text, int length) {
    unsigned hash = 5381;
    for (int i = 0; i < length; i++) hash = hash * 33 + (unsigned char)text[i];
    for (;; hash++) {
        Token *slot = &keywords[hash % SLOTS];
        if (!slot->text || (slot->length == length && memcmp(slot->text, text, length) == 0)) return slot;
    }
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

static void push(Tokens *tokens, Kind kind, const char *start, const char *end, int line) {
    if (tokens->count == tokens->capacity) {
        tokens->capacity = tokens->capacity ? tokens->capacity * 2 : 8;
        tokens->items = realloc(tokens->items, tokens->capacity * sizeof(Token));
        if (!tokens->items) abort();
    }
    tokens->items[tokens->count++] = (Token){ kind, line, (int)(end - start), text_of(start, end - start).items };
}

/* The source ends with a line break, which stops every inner loop. */
static Tokens tokenize(const char *at, const char *end) {
    Tokens tokens = { 0 };
    int line = 1;
    while (at < end) {
        const char *start = at;
        char c = *at++;
        if (c == ' ') continue;
        if (c == '\n') {
            line++;
        } else if (is_letter(c)) {
            while (is_letter(*at) || is_digit(*at)) at++;
            push(&tokens, probe(start, (int)(at - start))->kind, start, at, line);
        } else if (is_digit(c)) {
            while (is_digit(*at)) at++;
            push(&tokens, NUMBER, start, at, line);
        } else if (c == '"') {
            while (*at != '"' && *at != '\n') at++;
            push(&tokens, TEXT, start + 1, at++, line);
        } else if (c == ';') {
            while (*at != '\n') at++;
        } else {
            if (*at == '=') at++;
            push(&tokens, SYMBOL, start, at, line);
        }
    }
    return tokens;
}

int main(void) {
    start_chance(133731);
    for (Kind kind = IF; kind <= RETURN; kind++) {
        const char *text = words[kind - IF];
        int length = (int)strlen(text);
        *probe(text, length) = (Token){ kind, 0, length, text };
    }
    int length = generate(script);
    long long count = 0, names = 0, sum = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        Tokens tokens = tokenize(script, script + length);
        count += tokens.count;
        for (int i = 0; i < tokens.count; i++) {
            const Token *token = &tokens.items[i];
            if (token->kind == NAME) names++;
            sum = fold(sum, token->line + token->length + token->text[0]);
            free((char *)token->text);
        }
        free(tokens.items);
    }
    printf("%d\n%lld\n%lld\n%lld\n", length, count, names, sum);
    return 0;
}
