// Step 3.
#include "search.h"

static Library libraries[2];

TEST(two_libraries, "each index knows only its own library", .schedules = 2) {
    libraries[0] = (Library){.pages = 7};
    libraries[1] = (Library){.pages = 13, .edition = 1};
    Search any[] = {new_index(&libraries[0]), new_index(&libraries[1])};
    for (int fresh = 1; fresh >= 0; fresh--)
        for (int word = 0; word < KINDS; word++)
            for (int i = 0; i < 2; i++)
                check_cost(for_word(any[i], word), fresh);
    for (int a = 0; a < KINDS; a++)
        for (int b = 0; b < a; b++)
            for (int i = 0; i < 2; i++)
                check_cost(for_word(for_word(any[i], a), b), 0);
    index_free(any[0].index);
    index_free(any[1].index);
}

TEST(big_library, "the budget holds for hundreds of pages, and for every word", .schedules = 1) {
    libraries[0] = (Library){.pages = 300, .edition = 2};
    Search any = new_index(&libraries[0]);
    for (int fresh = 3; fresh >= 0; fresh -= 3)
        check_cost(for_word(for_word(for_word(any, 402), 703), 4), fresh);
    index_free(any.index);

    libraries[1] = (Library){.pages = 2};
    any = new_index(&libraries[1]);
    for (int fresh = 1; fresh >= 0; fresh--)
        for (int word = 0; word < WORDS; word++)
            check_cost(for_word(any, word), fresh);
    index_free(any.index);
}
