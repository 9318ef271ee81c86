// The two sides take turns, so one unbuffered channel can carry both characters and statuses.
#include <stdlib.h>

#include "parse.h"

struct Parser {
    ParseFn parse;
    Text *text;
    chan(int) turn;
    bool owes_status; // the goroutine's own
};

static int next_char(void *context) {
    Parser *p = context;
    if (p->owes_status)
        chan_send(p->turn, NEED_MORE);
    p->owes_status = true;
    int c;
    chan_recv(p->turn, &c);
    return c;
}

static void run(Parser *p) {
    Status status = p->parse(&(Input){next_char, p}, p->text) ? ACCEPTED : REJECTED;
    chan_send(p->turn, status);
}

Parser *parser_new(ParseFn parse, Text *text) {
    Parser *p = malloc(sizeof *p);
    *p = (Parser){parse, text, chan_make(int, 0)};
    go(run, p);
    return p;
}

Status parser_feed(Parser *p, unsigned char c) {
    chan_send(p->turn, c);
    int status;
    chan_recv(p->turn, &status);
    return status;
}

void parser_free(Parser *p) {
    chan_release(p->turn);
    free(p);
}
