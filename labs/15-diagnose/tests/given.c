// The slow work. Its time is virtual, and it orders no goroutines.
#include "given.h"

Gauge mock_answers;
int64_t mock_answer_time = ANSWER_TIME;

int render(int text) {
    time_sleep(RENDER_TIME);
    return html_of(text);
}

// A Conn is not safe for two readers, so the count of calls is left for the race detector to see.
bool conn_read(Conn *conn, int *request) {
    expect(!conn->served, "conn_read was called after serve had returned");
    conn->calls_of_conn_read++;
    int next = 0;
    atomically {
        next = conn->read;
        conn->read += next < conn->requests;
    }
    if (next == conn->requests) {
        int64_t left = conn->linger ? conn->connected_at + conn->linger - time_now() : 0;
        if (left > 0)
            time_sleep(left);
        return false;
    }
    *request = next;
    return true;
}

// Nor is it safe for two writers, and the race detector sees all that this does to it.
bool conn_write(Conn *conn, int reply) {
    expect(!conn->served, "conn_write was called after serve had returned");
    int64_t stall = conn->stall;
    conn->stall = 0;
    if (stall)
        time_sleep(stall);
    if (conn->pings + conn->replies >= conn->takes)
        return false;
    if (reply == PING) {
        conn->pings++;
        return true;
    }
    int request = reply / reply_to(1);
    expect(request >= 0 && request < conn->requests && reply == reply_to(request),
           "%d was written, which answers no request", reply);
    expect(!conn->replied[request], "the reply to request %d was written twice", request);
    conn->replied[request] = true;
    conn->replies++;
    return true;
}

int answer(int request) {
    gauge_enter(&mock_answers);
    time_sleep(mock_answer_time);
    gauge_leave(&mock_answers);
    return reply_to(request);
}

// Of the eight kinds of word, two are on every page, one on all but one, and one on none.
int times_on_page(const Library *library, int page, int word) {
    int kind = (word + 3 * library->edition) % KINDS;
    int times = (1 + (page * (kind + 1) + word / KINDS) % 5) * (library->huge ? 400'000'000 : 1);
    switch (kind) {
    case 0:
    case 5:
        return times;
    case 1:
        return page == 1 ? 0 : times;
    case 7:
        return 0;
    default:
        return page % kind == 1 ? 0 : times;
    }
}

int count_word(Library *library, int page, int word) {
    expect(page >= 0 && page < library->pages && word >= 0 && word < WORDS,
           "count_word was asked about page %d and word %d, of %d pages and %d words", page, word,
           library->pages, WORDS);
    bool held = false;
    atomically {
        held = ++library->calls == library->held_call;
    }
    if (held)
        gate_pass(&library->gate);
    return times_on_page(library, page, word);
}
