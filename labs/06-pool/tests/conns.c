// Step 4. The database of database.h checks the limit at each dial.
#include "database.h"

static Database db;
static Borrower borrowers[4];

TEST(dials_once, "a connection is dialled when first needed, and then reused", .must_free = true) {
    open_conns(&db, one_of(3, 1));
    expect_eq(dials(&db), 0, "dials before anyone has asked for a connection");
    int uses = choose(0, 3);
    doing("borrowing and putting back a connection %d time(s)", uses);
    for (int i = 0; i < uses; i++)
        give_back(&db, borrow(&db), false);
    expect_eq(dials(&db), uses > 0, "dials for %d borrowing(s) that never overlap", uses);
    free_conns(&db);
}

TEST(shares_a_few, "borrowers dial side by side up to the limit, and the rest wait their turn") {
    int limit = choose(1, 2);
    db.dials.latency = one_of(SECOND, 0);
    open_conns(&db, limit);
    for (int i = 0; i < 4; i++)
        borrowers[i] = (Borrower){&db, .holds = 2 * SECOND};
    doing("running four borrowers at once, with a limit of %d", limit);
    int64_t start = time_now();
    expect_eq(run_borrowers(borrowers, 4), 4, "borrowers that get a connection");
    expect_time(time_now() - start, db.dials.latency + 4 / limit * (2 * SECOND),
                "the time for one round of dials, and then 4 uses of 2s, %d at a time", limit);
    expect_eq(dials(&db), limit, "dials");
    free_conns(&db);
}

TEST(slow_calls_block_nobody, "one caller's slow dial or hang_up does not hold up the others") {
    open_conns(&db, 2);
    Conn *mine = borrow(&db);
    bool slow_dial = choose(0, 1) == 0;
    atomically {
        (slow_dial ? &db.dials : &db.hang_ups)->latency = MINUTE;
    }
    borrowers[0] = (Borrower){&db, .breaks = true};
    Task *other = task_start(use_once, &borrowers[0]);
    time_sleep(SECOND);
    const char *call = slow_dial ? "dial" : "hang_up";
    doing("putting a connection back and borrowing again, during another caller's %s", call);
    int64_t start = time_now();
    give_back(&db, mine, false);
    give_back(&db, borrow(&db), false);
    expect_time(time_now() - start, 0, "the time to get an idle connection during a %s", call);
    task_wait(other);
    free_conns(&db);
}

TEST(failed_dial, "a dial that fails gives nullptr, and leaves its place to the next caller") {
    int failures = choose(1, 2);
    db.dials = (MockServer){.latency = SECOND, .failures = failures};
    open_conns(&db, 1);
    for (int i = 0; i < 3; i++)
        borrowers[i] = (Borrower){&db};
    doing("running three borrowers with a limit of 1, when the first %d dial(s) fail", failures);
    int64_t start = time_now();
    expect_eq(run_borrowers(borrowers, 3), 3 - failures,
              "borrowers of three that get a connection, when %d dial(s) fail", failures);
    expect_time(time_now() - start, (failures + 1) * SECOND, "the time for %d dials of 1s",
                failures + 1);
    free_conns(&db);
}

TEST(failure_is_reported, "a failed dial gives nullptr even if a connection is idle by then") {
    open_conns(&db, 2);
    Conn *mine = borrow(&db);
    atomically {
        db.dials = (MockServer){.latency = MINUTE, .failures = ALWAYS};
    }
    borrowers[0] = (Borrower){&db};
    Task *other = task_start(use_once, &borrowers[0]);
    time_sleep(SECOND);
    doing("putting a connection back, during another caller's dial that will fail");
    give_back(&db, mine, false);
    task_wait(other);
    expect(!borrowers[0].served, "conns_get must return nullptr when its dial has failed");
    free_conns(&db);
}

TEST(discards, "a broken connection is hung up, and then a waiting caller may dial another") {
    db.hang_ups.latency = one_of(SECOND, 0);
    open_conns(&db, 1);
    Conn *broken = borrow(&db);
    borrowers[0] = (Borrower){&db};
    Task *waiting = task_start(use_once, &borrowers[0]);
    expect(wait_blocked(), "a caller that has to wait must block, but it spins");
    expect(timers_running() == 0, "a caller that has to wait must block, but it polls on a timer");
    doing("discarding the only connection, while another caller waits for one");
    give_back(&db, broken, true);
    task_wait(waiting);
    expect(borrowers[0].served, "conns_get returned nullptr, though its dial did not fail");
    expect_time(borrowers[0].waited, db.hang_ups.latency,
                "how long a caller waits for a place that is free when the hang_up ends");
    free_conns(&db);
}

TEST(thousand_borrowers, "a thousand goroutines share eight connections", .schedules = 2) {
    static Borrower many[1000];
    db.dials = (MockServer){.latency = 20 * MILLISECOND, .failures = 10};
    open_conns(&db, 8);
    for (int i = 0; i < 1000; i++)
        many[i] = (Borrower){&db, .holds = MILLISECOND, .breaks = i % 50 == 0};
    doing("running a thousand borrowers, of which twenty break their connection");
    expect_eq(run_borrowers(many, 1000), 990, "borrowers that get a connection when 10 dials fail");
    expect_le(dials(&db), 8 + 10 + 20, "dials, for 8 places, 10 failures and 20 discards");
    free_conns(&db);
}

TEST(keeps_them_all, "every connection that is put back stays open, however many", .schedules = 1) {
    constexpr int LIMIT = 300;
    Conn *held[LIMIT];
    open_conns(&db, LIMIT);
    for (int round = 0; round < 2; round++) {
        doing("borrowing %d connections, which is the limit", LIMIT);
        for (int i = 0; i < LIMIT; i++)
            held[i] = borrow(&db);
        doing("putting %d connections back", LIMIT);
        for (int i = 0; i < LIMIT; i++)
            give_back(&db, held[i], false);
        atomically {
            expect_eq(db.places.now, LIMIT, "connections still open, after all have been put back");
        }
    }
    expect_eq(dials(&db), LIMIT, "dials, for borrowing %d connections twice", LIMIT);
    free_conns(&db);
}
