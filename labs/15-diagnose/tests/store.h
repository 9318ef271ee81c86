// Step 1. Calls are made on a store and on a model of one, and must give the same results.
#pragma once

#include "given.h"

constexpr int USED = 4; // the tests keep to pages 0 to USED - 1

typedef struct {
    bool used[USED];
    Page pages[USED];
} Model;

typedef enum { VIEW, HAS, SAVE, DELETE, MOVE } Verb;

typedef struct {
    Verb verb;
    int number, to;
    const char *text; // for messages
    int64_t delay;    // before it is made
    Store *store;
    Task *task;
    bool ok; // what it returned
    View view;
    int64_t took;
} Call;

#define VIEW_OF(n) ((Call){VIEW, n, 0, "store_view(" #n ")"})
#define HAS_OF(n) ((Call){HAS, n, 0, "store_has(" #n ")"})
#define SAVE_OF(n) ((Call){SAVE, n, 0, "store_save(" #n ")"})
#define DELETE_OF(n) ((Call){DELETE, n, 0, "store_delete(" #n ")"})
#define MOVE_OF(n, to) ((Call){MOVE, n, to, "store_move(" #n ", " #to ")"})

static const Page saved_page = {.text = 50, .link_count = 3, .links = {3, 3, 0}};

// Page 0 links to page 1, twice, and to page 3, which is missing. So is page 2.
static const Model first_model = {
    .used = {true, true},
    .pages = {{.text = 10, .link_count = 3, .links = {1, 3, 1}}, {.text = 11}},
};

static inline Store *first_store(void) {
    Store *store = store_new();
    store_save(store, 0, first_model.pages[0]);
    store_save(store, 1, first_model.pages[1]);
    return store;
}

static inline void make_call(Call *c) {
    if (c->delay)
        time_sleep(c->delay);
    int64_t start = time_now();
    c->ok = true;
    if (c->verb == VIEW)
        c->ok = store_view(c->store, c->number, &c->view);
    else if (c->verb == HAS)
        c->ok = store_has(c->store, c->number);
    else if (c->verb == SAVE)
        store_save(c->store, c->number, saved_page);
    else if (c->verb == DELETE)
        c->ok = store_delete(c->store, c->number);
    else
        c->ok = store_move(c->store, c->number, c->to);
    c->took = time_now() - start;
}

static inline bool move_in_model(Model *m, int from, int to) {
    if (!m->used[from] || m->used[to])
        return false;
    m->pages[to] = m->pages[from];
    m->used[to] = true;
    m->used[from] = false;
    for (Page *page = m->pages; page < m->pages + USED; page++)
        for (int i = 0; i < page->link_count; i++)
            if (page->links[i] == from)
                page->links[i] = to;
    return true;
}

// Makes the call on the model, and returns it with the results that it should have.
static inline Call call_on_model(Model *m, Call c) {
    const Page *page = &m->pages[c.number];
    c.ok = c.verb == MOVE ? move_in_model(m, c.number, c.to) : c.verb == SAVE || m->used[c.number];
    if (c.verb == VIEW && c.ok) {
        c.view = (View){.html = html_of(page->text)};
        for (int i = 0; i < page->link_count; i++)
            c.view.dead_links += !m->used[page->links[i]];
    }
    if (c.verb == SAVE)
        m->pages[c.number] = saved_page;
    if (c.verb == SAVE || c.verb == DELETE)
        m->used[c.number] = c.verb == SAVE;
    return c;
}

static inline void check_call(Store *store, Model *m, Call c) {
    doing("calling %s, with no other call under way", c.text);
    c.store = store;
    make_call(&c);
    Call right = call_on_model(m, c);
    expect_eq(c.ok, right.ok, "what %s returns", c.text);
    if (c.verb == VIEW && c.ok) {
        expect_eq(c.view.html, right.view.html, "the html from %s", c.text);
        expect_eq(c.view.dead_links, right.view.dead_links, "the dead links in %s", c.text);
    }
}

static inline void call_together(Store *store, Call *calls, int count) {
    for (int i = 0; i < count; i++) {
        calls[i].store = store;
        calls[i].task = task_start(make_call, &calls[i]);
    }
    for (int i = 0; i < count; i++) {
        doing("waiting for %s, one of %d calls that overlap", calls[i].text, count);
        task_wait(calls[i].task);
    }
}

// Whether the calls that are not in the set `made` could have got their results one by one.
static inline bool some_order_fits(Model m, const Call *calls, int count, unsigned made) {
    for (int i = 0; i < count; i++) {
        if (made & 1U << i)
            continue;
        Model next = m;
        Call got = calls[i], right = call_on_model(&next, got);
        bool same_view =
            got.view.html == right.view.html && got.view.dead_links == right.view.dead_links;
        if (got.ok == right.ok && (!got.ok || same_view) &&
            some_order_fits(next, calls, count, made | 1U << i))
            return true;
    }
    return made == (1U << count) - 1;
}

// The first call is the one that a failure describes.
static inline void check_together(Call *calls, int count) {
    Store *store = first_store();
    call_together(store, calls, count);
    doing("comparing the results with those of the same calls made one by one");
    if (!some_order_fits(first_model, calls, count, 0)) {
        expect(calls[0].verb != VIEW || !calls[0].ok,
               "%s gave html %d and %d dead links, and %s overlapped it. At no single moment was "
               "the wiki like that",
               calls[0].text, calls[0].view.html, calls[0].view.dead_links, calls[1].text);
        fail("%s returned %d and %s returned %d, which fits no order of the calls", calls[0].text,
             calls[0].ok, calls[1].text, calls[1].ok);
    }
    store_free(store);
}

static inline Call any_change(void) {
    const Call changes[] = {SAVE_OF(0),    SAVE_OF(3),    DELETE_OF(1),
                            MOVE_OF(1, 2), MOVE_OF(0, 3), DELETE_OF(0)};
    return changes[choose(0, 5)];
}
