// A channel is the lock, and is given back before the page is rendered.
#include <stdlib.h>

#include "wiki.h"

typedef struct {
    bool used;
    Page page;
} Slot;

struct Store {
    chan(Token) rw; // guards slots
    Slot slots[PAGES];
};

static void take(chan(Token) *c) {
    chan_send(*c, (Token){});
}

static void give(chan(Token) *c) {
    chan_recv(*c, nullptr);
}

Store *store_new(void) {
    Store *s = calloc(1, sizeof(Store));
    s->rw = chan_make(Token, 1);
    return s;
}

bool store_has(Store *s, int number) {
    take(&s->rw);
    defer(give, &s->rw);
    return s->slots[number].used;
}

void store_save(Store *s, int number, Page page) {
    take(&s->rw);
    defer(give, &s->rw);
    s->slots[number] = (Slot){true, page};
}

bool store_delete(Store *s, int number) {
    take(&s->rw);
    defer(give, &s->rw);
    bool was_used = s->slots[number].used;
    s->slots[number].used = false;
    return was_used;
}

static void redirect_links(Page *page, int from, int to) {
    for (int i = 0; i < page->link_count; i++)
        if (page->links[i] == from)
            page->links[i] = to;
}

bool store_move(Store *s, int from, int to) {
    take(&s->rw);
    defer(give, &s->rw);
    if (!s->slots[from].used || s->slots[to].used)
        return false;
    s->slots[to] = s->slots[from];
    s->slots[from].used = false;
    for (int number = 0; number < PAGES; number++)
        redirect_links(&s->slots[number].page, from, to);
    return true;
}

static int count_dead_links(Store *s, const Page *page) {
    int dead = 0;
    for (int i = 0; i < page->link_count; i++)
        dead += !s->slots[page->links[i]].used;
    return dead;
}

bool store_view(Store *s, int number, View *view) {
    take(&s->rw);
    Slot slot = s->slots[number];
    int dead = count_dead_links(s, &slot.page);
    give(&s->rw);
    if (!slot.used)
        return false;
    *view = (View){render(slot.page.text), dead};
    return true;
}

void store_free(Store *s) {
    chan_release(s->rw);
    free(s);
}
