// Step 1: the pages.
#include <stdlib.h>

#include "wiki.h"

typedef struct {
    bool used;
    Page page;
} Slot;

struct Store {
    RWMutex rw; // guards slots
    Slot slots[PAGES];
};

Store *store_new(void) {
    return calloc(1, sizeof(Store));
}

bool store_has(Store *s, int number) {
    rwmutex_rlock(&s->rw);
    defer(rwmutex_runlock, &s->rw);
    return s->slots[number].used;
}

void store_save(Store *s, int number, Page page) {
    rwmutex_lock(&s->rw);
    defer(rwmutex_unlock, &s->rw);
    s->slots[number] = (Slot){true, page};
}

bool store_delete(Store *s, int number) {
    rwmutex_lock(&s->rw);
    defer(rwmutex_unlock, &s->rw);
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
    rwmutex_lock(&s->rw);
    defer(rwmutex_unlock, &s->rw);
    if (!s->slots[from].used || s->slots[to].used)
        return false;
    s->slots[to] = s->slots[from];
    s->slots[from].used = false;
    for (int number = 0; number < PAGES; number++)
        redirect_links(&s->slots[number].page, from, to);
    return true;
}

// The caller holds the lock. To take it again, even for reading, would be to wait behind any
// writer that is waiting for the caller.
static int count_dead_links(Store *s, const Page *page) {
    int dead = 0;
    for (int i = 0; i < page->link_count; i++)
        dead += !s->slots[page->links[i]].used;
    return dead;
}

static View lay_out(Store *s, const Page *page) {
    View view = {.html = render(page->text)};
    view.dead_links = count_dead_links(s, page);
    return view;
}

bool store_view(Store *s, int number, View *view) {
    rwmutex_rlock(&s->rw);
    defer(rwmutex_runlock, &s->rw);
    if (!s->slots[number].used)
        return false;
    *view = lay_out(s, &s->slots[number].page);
    return true;
}

void store_free(Store *s) {
    free(s);
}
