// Step 2 and no more: a parser that has not finished is left as it is.
#include <stdlib.h>

#include "parse.h"

struct Parser {
    ParseFn parse;
    Text *text;
    Status status; // the last that the caller was told
    chan(int) chars;
    chan(Status) statuses;
};

static int next_char(void *context) {
    Parser *p = context;
    chan_send(p->statuses, NEED_MORE);
    int c;
    chan_recv(p->chars, &c);
    return c;
}

static void run(Parser *p) {
    Input in = {.next = next_char, .context = p};
    bool accepted = p->parse(&in, p->text);
    chan_send(p->statuses, accepted ? ACCEPTED : REJECTED);
}

Parser *parser_new(ParseFn parse, Text *text) {
    Parser *p = malloc(sizeof *p);
    *p = (Parser){.parse = parse, .text = text, .status = NEED_MORE};
    p->chars = chan_make(int, 0);
    p->statuses = chan_make(Status, 0);
    go(run, p);
    chan_recv(p->statuses, NULL); // the first request answers no character
    return p;
}

Status parser_feed(Parser *p, unsigned char c) {
    chan_send(p->chars, c);
    chan_recv(p->statuses, &p->status);
    return p->status;
}

void parser_free(Parser *p) {
    if (p->status == NEED_MORE)
        return;
    chan_release(p->chars);
    chan_release(p->statuses);
    free(p);
}
