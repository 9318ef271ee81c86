// No channels. A flag under a lock says whose turn it is, and each side hands the turn over and
// waits to get it back. To stop, the caller feeds END until parse returns.
#include <stdlib.h>

#include "parse.h"

struct Parser {
    ParseFn parse;
    Text *text;
    Mutex mu; // guards the rest
    Cond changed;
    bool parsers_turn, started;
    int c;
    Status status;
};

static int next_char(void *context) {
    Parser *p = context;
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    if (p->started) {
        p->parsers_turn = false;
        cond_signal(&p->changed);
    }
    p->started = true;
    while (!p->parsers_turn)
        cond_wait(&p->changed, &p->mu);
    return p->c;
}

static void run(Parser *p) {
    bool accepted = p->parse(&(Input){next_char, p}, p->text);
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    p->status = accepted ? ACCEPTED : REJECTED;
    p->parsers_turn = false;
    cond_signal(&p->changed);
}

Parser *parser_new(ParseFn parse, Text *text) {
    Parser *p = malloc(sizeof *p);
    *p = (Parser){.parse = parse, .text = text, .status = NEED_MORE};
    go(run, p);
    return p;
}

static Status hand_over(Parser *p, int c) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    p->c = c;
    p->parsers_turn = true;
    cond_signal(&p->changed);
    while (p->parsers_turn)
        cond_wait(&p->changed, &p->mu);
    return p->status;
}

Status parser_feed(Parser *p, unsigned char c) {
    return hand_over(p, c);
}

void parser_free(Parser *p) {
    while (p->status == NEED_MORE)
        hand_over(p, END);
    free(p);
}
