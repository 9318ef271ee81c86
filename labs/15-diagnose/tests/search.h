// Step 3.
#pragma once

#include "given.h"

constexpr int MOST_WORDS = 100;

typedef struct {
    Index *index;
    Library *library;
    int count, words[MOST_WORDS];
} Search;

static inline int calls_so_far(Library *library) {
    int calls = 0;
    atomically {
        calls = library->calls;
    }
    return calls;
}

static inline Search new_index(Library *library) {
    Index *index = index_new(library, library->pages);
    expect_eq(calls_so_far(library), 0, "the calls of count_word that index_new makes");
    return (Search){index, library};
}

static inline Search for_word(Search s, int word) {
    s.words[s.count++] = word;
    return s;
}

static inline int right_result(const Search *s) {
    int pages = s->library->pages, best = -1;
    long weights[MOST_WORDS] = {}, best_score = -1;
    for (int i = 0; i < s->count; i++)
        for (int page = 0; page < pages; page++)
            weights[i] += times_on_page(s->library, page, s->words[i]) == 0;
    for (int page = 0; page < pages; page++) {
        long score = 0;
        for (int i = 0; i < s->count && score >= 0; i++) {
            int times = times_on_page(s->library, page, s->words[i]);
            score = times ? score + times * weights[i] : -1;
        }
        if (score > best_score) {
            best = page;
            best_score = score;
        }
    }
    return best;
}

static inline void run_search(const Search *s) {
    expect_eq(index_search(s->index, s->words, s->count), right_result(s),
              "the best of %d pages for %d word%s, of which the first is word %d",
              s->library->pages, s->count, s->count == 1 ? "" : "s", s->words[0]);
}

// `fresh` of its words are new to the index.
static inline void check_cost(Search s, int fresh) {
    int pages = s.library->pages, before = calls_so_far(s.library);
    run_search(&s);
    expect_le(calls_so_far(s.library) - before, pages * (2 * s.count + fresh),
              "the calls of count_word to search %d pages for %d word%s, %d of them new", pages,
              s.count, s.count == 1 ? "" : "s", fresh);
}

// Starts a search, and holds it inside that call of count_word, counting from 1, until the
// library's gate is opened. A search that makes fewer calls runs to its end.
static inline Task *start_and_hold(const Search *s, int call) {
    Library *library = s->library;
    atomically {
        library->held_call = library->calls + call;
    }
    Task *task = task_start(run_search, s);
    wait_blocked();
    atomically {
        library->held_call = 0;
    }
    return task;
}
