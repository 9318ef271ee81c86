// The wiki under load: `chanlab run diagnose -- SCENARIO [ADDRESS]`. The clients are goroutines in
// this file, and nothing in it is at fault. With no arguments, it tries each scenario briefly.
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gopprof.h"
#include "wiki.h"

static atomic_long done;     // pieces of work, of the kind that the scenario counts
static atomic_bool stopping; // tells the clients to finish
static WaitGroup clients;

static void require(bool right, const char *what) {
    if (!right)
        panic("the demo went wrong: %s", what);
}

// Counts a piece of work, and waits before the next. Returns false if there is to be none.
static bool carry_on(int64_t pause) {
    done++;
    time_sleep(pause);
    return !stopping;
}

// ---- hang: five readers and an editor ----

constexpr int READERS = 5;
static Store *store;

int render(int text) {
    time_sleep(5 * MILLISECOND);
    return text;
}

static void reader(const int *number) {
    do {
        View view;
        require(store_view(store, *number, &view) && view.dead_links == 0, "a view is wrong");
    } while (carry_on(MILLISECOND));
    wg_done(&clients);
}

static void editor(const int *number) {
    for (int text = 1; !stopping; text++) {
        time_sleep(text == 1 ? 100 * MILLISECOND : 20 * MILLISECOND);
        store_save(store, *number, (Page){.text = text});
    }
    wg_done(&clients);
}

static void start_hang(void) {
    store = store_new();
    for (int number = 0; number < READERS; number++)
        store_save(store, number, (Page){.link_count = number == 3, .links = {0}});
    wg_add(&clients, READERS + 1);
    for (int number = 0; number < READERS; number++)
        go_copy(reader, number);
    go_copy(editor, 1);
}

// ---- leak: a hundred clients who stay, and a stream of others who come and go ----

constexpr int REGULARS = 100;
static chan(Token) closing_time;

struct Conn {
    int requests, replies; // those yet to be read, and those that the client will still take
    bool stays;
};

bool conn_read(Conn *conn, int *request) {
    if (conn->stays)
        chan_recv(closing_time, nullptr);
    *request = conn->requests--;
    return *request > 0;
}

bool conn_write(Conn *conn, int reply) {
    return reply == PING || conn->replies-- > 0;
}

int answer(int request) {
    time_sleep(MILLISECOND);
    return request;
}

static void connection(Conn *conn) {
    serve(conn);
    require(conn->replies <= 0, "a client did not get its replies");
    wg_done(&clients);
}

static void accept_clients(const int *regulars) {
    wg_add(&clients, *regulars);
    for (int i = 0; i < *regulars; i++)
        go_copy(connection, (Conn){.stays = true});
    for (int i = 0; carry_on(50 * MILLISECOND); i++) {
        wg_add(&clients, 1);
        go_copy(connection, (Conn){.requests = 3, .replies = i % 10 == 0 ? 0 : 3});
    }
    chan_close(closing_time);
    wg_done(&clients);
}

static void start_leak(void) {
    closing_time = chan_make(Token, 0);
    wg_add(&clients, 1);
    go_copy(accept_clients, (int)REGULARS);
}

// ---- cpu: two people search for "the" and one other word ----

constexpr int ARTICLES = 1000, LENGTH = 2000, THE = 0, SEARCHERS = 2;
static Index *search_index;

static struct Library {
    int words[ARTICLES][LENGTH];
} articles;

int count_word(Library *library, int page, int word) {
    int times = 0;
    for (int i = 0; i < LENGTH; i++)
        times += library->words[page][i] == word;
    return times;
}

static void searcher(unsigned *seed) {
    do {
        int words[] = {THE, 1 + rand_r(seed) % 20};
        int page = index_search(search_index, words, 2);
        require(page >= 0 && count_word(&articles, page, words[1]) > 0, "a search is wrong");
    } while (carry_on(20 * MILLISECOND));
    wg_done(&clients);
}

static void start_cpu(void) {
    unsigned seed = 1;
    for (int page = 0; page < ARTICLES; page++)
        for (int i = 0; i < LENGTH; i++)
            articles.words[page][i] = i % 15 == 0 ? THE : rand_r(&seed) % WORDS;
    search_index = index_new(&articles, ARTICLES);
    wg_add(&clients, SEARCHERS);
    for (seed = 1; seed <= SEARCHERS; seed++)
        go_copy(searcher, seed);
}

// ---- heap: edits by members, guests and a robot ----

constexpr int EDIT_SIZE = 64 * 1024;
static History *history;

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd; // small blocks, and large ones
}

static void post(const char *who, int number, const char *summary) {
    Text edit = text_new(EDIT_SIZE);
    int head = snprintf(edit.bytes, EDIT_SIZE, "%s %d\n%s\n", who, number, summary);
    memset(edit.bytes + head, 'x', EDIT_SIZE - head);
    int added = history_add(history, edit);
    require((added >= 0) == (*summary != '\0'), "an edit's number is wrong");
    if (added >= 0) {
        Text body = history_body(history, added);
        require(body.length == EDIT_SIZE - head, "an edit's body is wrong");
        text_release(body);
    }
}

static void member_edits(int turn) {
    post("member", turn % 3, "Add a paragraph");
}

static void guest_edits(int turn) {
    post("guest", turn, "Correct a spelling");
}

static void robot_edits(int turn) {
    post("robot", 1, "");
}

static void take_edits(const int *first) {
    for (int turn = *first; carry_on(10 * MILLISECOND); turn++)
        if (turn % 10 == 0)
            guest_edits(turn);
        else if (turn % 20 == 1)
            robot_edits(turn);
        else
            member_edits(turn);
    history_free(history);
    wg_done(&clients);
}

static void start_heap(void) {
    history = history_new();
    wg_add(&clients, 1);
    go_copy(take_edits, 0);
}

// ---- Running them ----

typedef struct {
    const char *name, *work;
    void (*start)(void);
} Scenario;

constexpr int SCENARIOS = 4, MOST_SECONDS = 300; // it ends before a leak can fill the machine
static const Scenario scenarios[SCENARIOS] = {
    {"hang", "views", start_hang},
    {"leak", "connections", start_leak},
    {"cpu", "searches", start_cpu},
    {"heap", "edits", start_heap},
};

static void try_briefly(const Scenario *scenario) {
    stopping = false;
    done = 0;
    scenario->start();
    time_sleep(200 * MILLISECOND);
    stopping = true;
    wg_wait(&clients);
    printf("%s: %ld %s, with the right results.\n", scenario->name, (long)done, scenario->work);
}

static int keep_running(const Scenario *scenario, const char *address) {
    int port = pprof_serve(address);
    if (port < 0) {
        fprintf(stderr, "Cannot serve profiles at %s: %s.\n", address, strerror(errno));
        fprintf(stderr, "Is another run still going? End it, or add an address such as :6061.\n");
        return 1;
    }
    printf("Profiles are at http://localhost:%d/debug/pprof/ until you press Ctrl-C.\n", port);
    scenario->start();
    for (int second = 1; second <= MOST_SECONDS; second++) {
        time_sleep(SECOND);
        printf("%3ds: %ld %s a second", second, atomic_exchange(&done, 0), scenario->work);
        if (history)
            printf(", %zu KB in use", bytes_in_use() / 1024);
        printf("\n");
    }
    printf("That was %d minutes. Run it again if you need longer.\n", MOST_SECONDS / 60);
    return 0;
}

int main(int argc, char **argv) {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (argc == 1) {
        for (int i = 0; i < SCENARIOS; i++)
            try_briefly(&scenarios[i]);
        return 0;
    }
    for (int i = 0; i < SCENARIOS && argc <= 3; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            return keep_running(&scenarios[i], argc == 3 ? argv[2] : ":6060");
    fprintf(stderr, "Usage: chanlab run diagnose -- hang|leak|cpu|heap [ADDRESS]\n");
    return 2;
}
