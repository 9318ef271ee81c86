// Step 3.
#include "search.h"

static Library library;
static Search first, second;

TEST(finds_the_best, "a search returns the page with the highest score", .must_free = true,
     .schedules = 4) {
    library.pages = 9;
    Search any = new_index(&library);
    for (int a = 0; a < KINDS; a++) {
        first = for_word(any, a);
        run_search(&first);
        for (int b = 0; b < KINDS; b++) {
            second = for_word(first, KINDS + b);
            run_search(&second);
        }
    }
    index_free(any.index);
}

TEST(first_search, "a search for a new word is within its budget", .schedules = 50) {
    library.pages = 10;
    Search any = new_index(&library);
    for (int word = 0; word < KINDS; word++)
        check_cost(for_word(any, word), 1);
    index_free(any.index);
}

TEST(later_searches, "searches after the first are within their budget", .schedules = 20) {
    library.pages = 10;
    Search any = new_index(&library);
    for (int fresh = 1; fresh >= 0; fresh--)
        for (int word = WORDS - KINDS; word < WORDS; word++)
            check_cost(for_word(any, word), fresh);
    check_cost(for_word(for_word(any, WORDS - 3), WORDS - KINDS), 0);
    index_free(any.index);
}

TEST(same_word_at_once, "of two searches for one new word, only one pays for it") {
    library.pages = 2;
    first = for_word(new_index(&library), choose(0, 1));
    Task *other = task_start(run_search, &first);
    run_search(&first);
    task_wait(other);
    expect_le(calls_so_far(&library), 5 * library.pages,
              "the calls of count_word for two searches at once, of 2 pages for one new word");
    index_free(first.index);
}

TEST(no_queue, "a search does not wait for one that shares no new word with it") {
    library.pages = 2;
    Search any = new_index(&library);
    bool same_word = choose(0, 1);
    first = for_word(any, 0);
    second = for_word(any, same_word ? 0 : 1);
    if (same_word)
        run_search(&first);
    if (same_word && choose(0, 1))
        first = for_word(first, 5);
    Task *slow = start_and_hold(&first, choose(1, 3 * first.count * library.pages));
    Task *quick = task_start(run_search, &second);
    wait_blocked();
    expect(task_done(quick), "while one search is inside count_word, a search for %s waits for it",
           same_word ? "one of its words, which is not new," : "another word");
    gate_open(&library.gate);
    task_wait(slow);
    task_wait(quick);
    index_free(any.index);
}

TEST(waits_quietly, "a search that has to wait blocks, and goes on as soon as it can") {
    library.pages = 1;
    first = for_word(new_index(&library), 0);
    Task *slow = start_and_hold(&first, choose(1, 3));
    Task *other = task_start(run_search, &first);
    expect(wait_blocked(), "a search spins, where it should block");
    expect_eq(timers_running(), 0, "the timers running while a search waits (does it poll?)");
    gate_open(&library.gate);
    wait_blocked();
    expect(task_done(slow) && task_done(other),
           "count_word has returned, but a search for the same word still waits (does it poll?)");
    task_wait(slow);
    task_wait(other);
    index_free(first.index);
}
