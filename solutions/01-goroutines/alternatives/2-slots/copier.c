// The printer is the goroutine, and a second channel counts the pages in memory.
#include "goroutines.h"

typedef struct {
    chan(Page) pages;
    chan(Token) in_memory;
    chan(Token) done;
} Copier;

static void print_all(Copier *c) {
    for (Page page; chan_recv(c->pages, &page);) {
        print_page(page);
        chan_recv(c->in_memory, nullptr);
    }
    chan_close(c->done);
}

void copy_pages(int count, int limit) {
    Copier c = {chan_make(Page, count), chan_make(Token, limit), chan_make(Token, 0)};
    go(print_all, &c);
    for (int number = 0; number < count; number++) {
        chan_send(c.in_memory, (Token){});
        chan_send(c.pages, scan_page(number));
    }
    chan_close(c.pages);
    chan_recv(c.done, nullptr);
    chan_release(c.pages);
    chan_release(c.in_memory);
    chan_release(c.done);
}
