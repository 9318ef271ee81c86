// A plain Mutex, held only to take what the view needs. The rendering comes after.
#include <stdlib.h>

#include "wiki.h"

typedef struct {
    bool used;
    Page page;
} Slot;

struct Store {
    Mutex mu; // guards slots
    Slot slots[PAGES];
};

Store *store_new(void) {
    return calloc(1, sizeof(Store));
}

bool store_has(Store *s, int number) {
    mutex_lock(&s->mu);
    defer(mutex_unlock, &s->mu);
    return s->slots[number].used;
}

void store_save(Store *s, int number, Page page) {
    mutex_lock(&s->mu);
    defer(mutex_unlock, &s->mu);
    s->slots[number] = (Slot){true, page};
}

bool store_delete(Store *s, int number) {
    mutex_lock(&s->mu);
    defer(mutex_unlock, &s->mu);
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
    mutex_lock(&s->mu);
    defer(mutex_unlock, &s->mu);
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
    int text;
    {
        mutex_lock(&s->mu);
        defer(mutex_unlock, &s->mu);
        if (!s->slots[number].used)
            return false;
        text = s->slots[number].page.text;
        view->dead_links = count_dead_links(s, &s->slots[number].page);
    }
    view->html = render(text);
    return true;
}

void store_free(Store *s) {
    free(s);
}
