// The first search for a word notes how often it is on each page. No later one reads a page.
#include <stdlib.h>

#include "wiki.h"

typedef struct {
    Mutex mu; // guards weight
    bool known;
    int *times;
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

static Word *look_up(Index *index, int word) {
    Word *w = &index->words[word];
    mutex_lock(&w->mu);
    defer_unlock(&w->mu);
    if (!w->known) {
        w->times = calloc(index->pages + 1, sizeof *w->times);
        for (int page = 0; page < index->pages; page++) {
            w->times[page] = count_word(index->library, page, word);
            w->weight += !w->times[page];
        }
    }
    w->known = true;
    return w;
}

static bool matches(Index *index, int page, const int *words, int count) {
    for (int i = 0; i < count; i++)
        if (!look_up(index, words[i])->times[page])
            return false;
    return true;
}

static long score(Index *index, int page, const int *words, int count) {
    long total = 0;
    for (int i = 0; i < count; i++) {
        long times = look_up(index, words[i])->times[page];
        total += times * look_up(index, words[i])->weight;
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
    for (int i = 0; i < WORDS; i++)
        free(index->words[i].times);
    free(index);
}
