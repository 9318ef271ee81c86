// The database and the borrowers that step 4 is played with.
#pragma once

#include "conns.h"
#include "gomock.h"

constexpr int MOST_CONNS = 512;

struct Conn {
    bool lent, broken, hung_up; // used only inside `atomically`
    int queries;                // plain, so that a hand-over that orders nothing is a race
};

// Keep it in a static variable. Set the latency and failures of the first two fields.
typedef struct {
    MockServer dials, hang_ups;
    ConnPool *pool;
    int limit;
    Gauge places;

    // Used only inside `atomically`.
    int opened;
    Conn conns[MOST_CONNS];
} Database;

static inline void expect_known(Database *db, Conn *conn, const char *what) {
    expect(conn >= db->conns && conn < db->conns + db->opened,
           "%s is not a connection that this pool's dial returned", what);
    expect(!conn->hung_up, "%s has been hung up already", what);
    expect(!conn->lent, "%s is still in use by a borrower", what);
}

static inline Conn *database_dial(void *context) {
    Database *db = context;
    expect_le(gauge_enter(&db->places), db->limit,
              "connections at once, counting those being dialled or hung up");
    if (!mock_serve(&db->dials)) {
        gauge_leave(&db->places);
        return nullptr;
    }
    Conn *conn = nullptr;
    atomically {
        expect(db->opened < MOST_CONNS, "far more connections are dialled than the test needs");
        conn = &db->conns[db->opened++];
    }
    conn->queries = 0;
    return conn;
}

static inline void database_hang_up(void *context, Conn *conn) {
    Database *db = context;
    atomically {
        expect_known(db, conn, "what was passed to hang_up");
        conn->hung_up = true;
    }
    conn->queries = -1;
    mock_serve(&db->hang_ups);
    gauge_leave(&db->places);
}

static inline void open_conns(Database *db, int limit) {
    db->limit = limit;
    doing("making a pool with a limit of %d", limit);
    db->pool = conns_new((Dialer){database_dial, database_hang_up, db}, limit);
}

static inline int dials(Database *db) {
    int total = 0;
    atomically {
        total = db->dials.calls.total;
    }
    return total;
}

// nullptr if the dial failed.
static inline Conn *try_borrow(Database *db) {
    Conn *conn = conns_get(db->pool);
    if (!conn)
        return nullptr;
    atomically {
        expect_known(db, conn, "what conns_get returned");
        expect(!conn->broken, "conns_get returned a connection that had been discarded");
        conn->lent = true;
    }
    conn->queries++;
    return conn;
}

static inline Conn *borrow(Database *db) {
    Conn *conn = try_borrow(db);
    expect(conn, "conns_get returned nullptr, though its dial did not fail");
    return conn;
}

static inline void give_back(Database *db, Conn *conn, bool broken) {
    conn->queries++;
    atomically {
        conn->lent = false;
        conn->broken = broken;
    }
    int64_t start = time_now();
    (broken ? conns_discard : conns_put)(db->pool, conn);
    atomically {
        if (broken)
            expect(conn->hung_up, "conns_discard returned without having called hang_up");
        else
            expect_time(time_now() - start, 0, "how long conns_put takes");
    }
}

static inline void free_conns(Database *db) {
    doing("freeing the pool");
    conns_free(db->pool);
    atomically {
        expect_eq(db->places.now, 0, "connections still open after conns_free");
    }
}

// Borrows a connection, holds it, and gives it back. Read the outcome after task_wait.
typedef struct {
    Database *db;
    int64_t holds;
    bool breaks;

    bool served;
    int64_t waited;
} Borrower;

static inline void use_once(Borrower *b) {
    int64_t start = time_now();
    Conn *conn = try_borrow(b->db);
    b->waited = time_now() - start;
    b->served = conn != nullptr;
    if (!conn)
        return;
    if (b->holds > 0)
        time_sleep(b->holds);
    give_back(b->db, conn, b->breaks);
}

// Runs them all at once, and returns how many got a connection.
static inline int run_borrowers(Borrower *borrowers, int count) {
    Task *tasks[count];
    for (int i = 0; i < count; i++)
        tasks[i] = task_start(use_once, &borrowers[i]);
    int served = 0;
    for (int i = 0; i < count; i++) {
        task_wait(tasks[i]);
        served += borrowers[i].served;
    }
    return served;
}
