#include "database.h"

static Database db, other;
static Borrower borrowers[3];

TEST(two_databases, "two pools share neither places nor connections") {
    open_conns(&db, 1);
    open_conns(&other, 2);
    Conn *held = borrow(&db);
    borrowers[0] = (Borrower){&db};
    Task *waiting = task_start(use_once, &borrowers[0]);
    doing("using one pool while a caller waits for another");
    Conn *first = borrow(&other), *second = borrow(&other);
    give_back(&other, first, false);
    give_back(&db, held, false);
    give_back(&other, second, false);
    task_wait(waiting);
    free_conns(&db);
    free_conns(&other);
}

TEST(all_at_once, "puts, discards and failed dials at one instant lose no place",
     .must_free = true) {
    db.dials.failures = choose(0, 1);
    open_conns(&db, 2);
    for (int i = 0; i < 3; i++)
        borrowers[i] = (Borrower){&db, .breaks = i == 0};
    doing("running three borrowers that take no time");
    run_borrowers(borrowers, 3);
    doing("borrowing as many connections as the limit allows");
    Conn *first = borrow(&db), *second = borrow(&db);
    give_back(&db, first, false);
    give_back(&db, second, true);
    int before = dials(&db);
    give_back(&db, borrow(&db), false);
    expect_eq(dials(&db) - before, 0, "dials when a connection is idle and a place is free");
    free_conns(&db);
}

TEST(hang_ups_overlap, "two callers may hang up at the same time") {
    db.hang_ups.latency = 7 * MILLISECOND;
    open_conns(&db, 2);
    for (int i = 0; i < 2; i++)
        borrowers[i] = (Borrower){&db, .holds = MILLISECOND, .breaks = true};
    doing("running two borrowers that both discard their connection");
    int64_t start = time_now();
    run_borrowers(borrowers, 2);
    expect_time(time_now() - start, 8 * MILLISECOND, "the time to hold for 1ms and hang up in 7ms");
    free_conns(&db);
}
