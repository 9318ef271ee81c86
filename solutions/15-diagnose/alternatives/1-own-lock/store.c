// The lock is made by hand, from a mutex and a condition.
#include <stdlib.h>

#include "wiki.h"

typedef struct {
    bool used;
    Page page;
} Slot;

typedef struct {
    Mutex mu;
    Cond cv;
    int readers, waiting;
    bool writing;
} Lock;

static void read_lock(Lock *l) {
    mutex_lock(&l->mu);
    while (l->writing || l->waiting)
        cond_wait(&l->cv, &l->mu);
    l->readers++;
    mutex_unlock(&l->mu);
}

static void read_unlock(Lock *l) {
    mutex_lock(&l->mu);
    l->readers--;
    cond_broadcast(&l->cv);
    mutex_unlock(&l->mu);
}

static void write_lock(Lock *l) {
    mutex_lock(&l->mu);
    l->waiting++;
    while (l->writing || l->readers)
        cond_wait(&l->cv, &l->mu);
    l->waiting--;
    l->writing = true;
    mutex_unlock(&l->mu);
}

static void write_unlock(Lock *l) {
    mutex_lock(&l->mu);
    l->writing = false;
    cond_broadcast(&l->cv);
    mutex_unlock(&l->mu);
}

struct Store {
    Lock rw; // guards slots
    Slot slots[PAGES];
};

Store *store_new(void) {
    return calloc(1, sizeof(Store));
}

bool store_has(Store *s, int number) {
    read_lock(&s->rw);
    defer(read_unlock, &s->rw);
    return s->slots[number].used;
}

void store_save(Store *s, int number, Page page) {
    write_lock(&s->rw);
    defer(write_unlock, &s->rw);
    s->slots[number] = (Slot){true, page};
}

bool store_delete(Store *s, int number) {
    write_lock(&s->rw);
    defer(write_unlock, &s->rw);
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
    write_lock(&s->rw);
    defer(write_unlock, &s->rw);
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

static View lay_out(Store *s, const Page *page) {
    View view = {.html = render(page->text)};
    view.dead_links = count_dead_links(s, page);
    return view;
}

bool store_view(Store *s, int number, View *view) {
    read_lock(&s->rw);
    defer(read_unlock, &s->rw);
    if (!s->slots[number].used)
        return false;
    *view = lay_out(s, &s->slots[number].page);
    return true;
}

void store_free(Store *s) {
    free(s);
}
