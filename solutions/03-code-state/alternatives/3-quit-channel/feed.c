// The goroutine starts with the first character. Whenever it waits, it also watches `quit`.
#include <stdlib.h>

#include "parse.h"

struct Parser {
    ParseFn parse;
    Text *text;
    bool started;     // the caller's own
    bool owes_status; // the goroutine's own
    chan(int) chars;
    chan(Status) statuses;
    chan(Token) quit;
    WaitGroup running;
};

static void tell(Parser *p, Status status) {
    chan_select(on_send(p->statuses, status), on_recv(p->quit, nullptr));
}

static int next_char(void *context) {
    Parser *p = context;
    if (p->owes_status)
        tell(p, NEED_MORE);
    p->owes_status = true;
    int c = END;
    chan_select(on_recv(p->chars, &c), on_recv(p->quit, nullptr));
    return c;
}

static void run(Parser *p) {
    tell(p, p->parse(&(Input){next_char, p}, p->text) ? ACCEPTED : REJECTED);
    wg_done(&p->running);
}

Parser *parser_new(ParseFn parse, Text *text) {
    Parser *p = malloc(sizeof *p);
    *p = (Parser){.parse = parse,
                  .text = text,
                  .chars = chan_make(int, 1),
                  .statuses = chan_make(Status, 0),
                  .quit = chan_make(Token, 0)};
    return p;
}

Status parser_feed(Parser *p, unsigned char c) {
    if (!p->started) {
        p->started = true;
        wg_add(&p->running, 1);
        go(run, p);
    }
    chan_send(p->chars, c);
    Status status;
    chan_recv(p->statuses, &status);
    return status;
}

void parser_free(Parser *p) {
    chan_close(p->quit);
    wg_wait(&p->running);
    chan_release(p->chars);
    chan_release(p->statuses);
    chan_release(p->quit);
    free(p);
}
