// Steps 2 and 3: run a parser that pulls characters, for a caller that pushes them.
#include <stdlib.h>

#include "parse.h"
#include "todo.h"

struct Parser {
    ParseFn parse;
    Text *text;
    Status status; // the last that the caller was told
    // TODO (step 2): add the channels that join the caller and the goroutine.
};

// read_char calls this, in the parser's goroutine.
static int next_char(void *context) {
    // TODO (step 2): begin with `Parser *p = context;`
    todo("tell the caller that more is needed, and wait for a character");
}

// The body of the parser's goroutine.
static void run(Parser *p) {
    Input in = {.next = next_char, .context = p};
    // TODO (step 2): tell the caller what this returns.
    p->parse(&in, p->text);
}

Parser *parser_new(ParseFn parse, Text *text) {
    Parser *p = malloc(sizeof *p);
    *p = (Parser){.parse = parse, .text = text, .status = NEED_MORE};
    // TODO (step 2)
    todo("make the channels, before the goroutine starts");
    go(run, p);
    return p;
}

Status parser_feed(Parser *p, unsigned char c) {
    // TODO (step 2)
    todo("hand c to the goroutine, and store its answer in p->status");
    return p->status;
}

void parser_free(Parser *p) {
    if (p->status == NEED_MORE) {
        // TODO (step 3): the goroutine is still using p, so for now nothing is freed.
        return;
    }
    // TODO (step 2): release the channels.
    free(p);
}
