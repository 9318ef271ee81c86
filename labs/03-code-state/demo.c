// Four connections deliver their bytes in turn, and each has a parser that is part-way through.
#include <stdio.h>
#include <string.h>

#include "parse.h"

typedef struct {
    const char *input;
    const char *meaning;
    Status expected;
    Text text;
    Parser *parser;
} Connection;

static bool report(const Connection *c, Status status, int round) {
    printf("byte %2d  %-24s ", round, c->input);
    if (status == ACCEPTED)
        printf("accepted: %.*s\n", c->text.length, c->text.bytes);
    else
        printf(status == REJECTED ? "rejected\n" : "hung up, and its goroutine was ended\n");
    if (status != ACCEPTED)
        return status == c->expected;
    return status == c->expected && c->text.length == (int)strlen(c->meaning) &&
           memcmp(c->text.bytes, c->meaning, c->text.length) == 0;
}

int main(void) {
    constexpr int COUNT = 4;
    Connection all[COUNT] = {
        {"\"she said \\\"go\\\"\"", "she said \"go\"", ACCEPTED},
        {"\"\\x47\\x6f!\"", "Go!", ACCEPTED},
        {"\"bad \\xZZ escape\"", nullptr, REJECTED},
        {"\"never finis", nullptr, NEED_MORE},
    };
    for (Connection *c = all; c < all + COUNT; c++)
        c->parser = parser_new(read_quoted, &c->text);

    bool right = true;
    for (int at = 0, open = COUNT; open > 0; at++)
        for (Connection *c = all; c < all + COUNT; c++) {
            if (!c->parser)
                continue;
            Status status = parser_feed(c->parser, c->input[at]);
            if (status == NEED_MORE && c->input[at + 1])
                continue;
            parser_free(c->parser);
            c->parser = nullptr;
            open--;
            right &= report(c, status, at + 1);
        }
    return right ? 0 : 1;
}
