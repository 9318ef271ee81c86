// Nothing is remembered. A search reads each page once a word, and takes the weights from that.
#include <stdlib.h>

#include "wiki.h"

struct Index {
    Library *library;
    int pages;
};

Index *index_new(Library *library, int pages) {
    Index *index = malloc(sizeof *index);
    *index = (Index){library, pages};
    return index;
}

int index_search(Index *index, const int *words, int count) {
    int pages = index->pages, best = -1;
    long *scores = calloc(pages, sizeof *scores); // -1 for a page that lacks a word
    int *times = calloc(pages, sizeof *times);
    for (int i = 0; i < count; i++) {
        long weight = 0;
        for (int page = 0; page < pages; page++) {
            times[page] = count_word(index->library, page, words[i]);
            weight += times[page] == 0;
        }
        for (int page = 0; page < pages; page++)
            scores[page] =
                times[page] && scores[page] >= 0 ? scores[page] + times[page] * weight : -1;
    }
    for (int page = 0; page < pages; page++)
        if (scores[page] > (best < 0 ? -1 : scores[best]))
            best = page;
    free(scores);
    free(times);
    return best;
}

void index_free(Index *index) {
    free(index);
}
