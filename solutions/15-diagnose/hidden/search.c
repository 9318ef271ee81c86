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

TEST(big_searches, "results are right for thousands of pages, a hundred words and huge scores",
     .schedules = 1) {
    libraries[0] = (Library){.pages = 2100};
    Search any = new_index(&libraries[0]);
    check_cost(for_word(for_word(any, 2), 3), 2);
    check_cost(for_word(for_word(any, 2), KINDS + 6), 1);
    index_free(any.index);

    libraries[1] = (Library){.pages = 13, .huge = true};
    Search many = any = new_index(&libraries[1]);
    doing("searching pages that have a word up to two billion times");
    for (int word = 0; word < KINDS; word++)
        check_cost(for_word(any, word), 1);
    for (int word = KINDS; many.count < MOST_WORDS; word++)
        if (times_on_page(many.library, 0, word))
            many = for_word(many, word);
    doing("searching for %d words at once", many.count);
    check_cost(many, many.count);
    index_free(any.index);
}

static Search held, elsewhere;

static void search_for_the_rest(void *) {
    doing("searching for word 0 in another index, while a search for it is inside count_word");
    run_search(&elsewhere);
    for (int word = 1; word < WORDS; word++) {
        doing("searching for word %d, while a search for word 0 is inside count_word", word);
        run_search(&(Search){held.index, held.library, .count = 1, .words = {word}});
    }
}

TEST(no_shared_locks, "a search holds up none for any other word, or in another index",
     .schedules = 1) {
    for (int call = 1; call <= 3; call++) {
        libraries[0] = libraries[1] = (Library){.pages = 1};
        held = for_word(new_index(&libraries[0]), 0);
        elsewhere = for_word(new_index(&libraries[1]), 0);
        Task *slow = start_and_hold(&held, call);
        Task *rest = task_start(search_for_the_rest, nullptr);
        time_sleep(SECOND);
        expect(task_done(rest), "a search waits for one that shares no new word with it");
        gate_open(&libraries[0].gate);
        task_wait(slow);
        task_wait(rest);
        index_free(held.index);
        index_free(elsewhere.index);
    }
}
