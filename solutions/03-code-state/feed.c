// Steps 2 and 3: run a parser that pulls characters, for a caller that pushes them.
//
// The caller and the goroutine take turns. The goroutine sends one status before each read and one
// when parse returns, and the caller receives every one of them.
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
    return chan_recv(p->chars, &c) ? c : END;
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
    chan_recv(p->statuses, nullptr); // the first request answers no character
    return p;
}

Status parser_feed(Parser *p, unsigned char c) {
    chan_send(p->chars, c);
    chan_recv(p->statuses, &p->status);
    return p->status;
}

void parser_free(Parser *p) {
    chan_close(p->chars);
    while (p->status == NEED_MORE)
        chan_recv(p->statuses, &p->status);
    chan_release(p->chars);
    chan_release(p->statuses);
    free(p);
}
