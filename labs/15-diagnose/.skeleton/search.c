// Step 3: the search box.
// TODO: two people's searches keep a core busy. Run `chanlab run diagnose -- cpu`, find the cause
// in the CPU profile, and fix it in this file.
#include <stdlib.h>

#include "wiki.h"

typedef struct {
    Mutex mu;   // guards weight
    int weight; // worked out when it is first needed
} Word;

struct Index {
    Library *library;
    int pages;
    Word words[WORDS];
};

Index *index_new(Library *library, int pages) {
    Index *index = calloc(1, sizeof *index);
    index->library = library;
    index->pages = pages;
    return index;
}

static bool mentions(Index *index, int page, int word) {
    return count_word(index->library, page, word) > 0;
}

static int pages_without(Index *index, int word) {
    int pages = 0;
    for (int page = 0; page < index->pages; page++)
        pages += !mentions(index, page, word);
    return pages;
}

static int weight_of(Index *index, int word) {
    Word *w = &index->words[word];
    mutex_lock(&w->mu);
    defer_unlock(&w->mu);
    if (!w->weight)
        w->weight = pages_without(index, word);
    return w->weight;
}

static bool matches(Index *index, int page, const int *words, int count) {
    for (int i = 0; i < count; i++)
        if (!mentions(index, page, words[i]))
            return false;
    return true;
}

static long score(Index *index, int page, const int *words, int count) {
    long total = 0;
    for (int i = 0; i < count; i++) {
        long times = count_word(index->library, page, words[i]);
        total += times * weight_of(index, words[i]);
    }
    return total;
}

int index_search(Index *index, const int *words, int count) {
    int best = -1;
    long best_score = -1;
    for (int page = 0; page < index->pages; page++) {
        if (!matches(index, page, words, count))
            continue;
        long points = score(index, page, words, count);
        if (points > best_score) {
            best = page;
            best_score = points;
        }
    }
    return best;
}

void index_free(Index *index) {
    free(index);
}
