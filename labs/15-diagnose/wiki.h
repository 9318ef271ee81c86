// Four parts of a wiki server, each of which misbehaves. The comments say what they are meant to
// do. Functions marked "Given" are supplied by the tests, and by demo.c.
#pragma once

#include "go.h"
#include "text.h"

// ---- Step 1: store.c, the pages ----
//
// Any number of goroutines may use a store at once, and each call takes effect at a single moment.
// A view calls render once, and views are rendered side by side: only a change can hold up a view,
// or store_has. A change waits only for views of its store that began before it. No call polls.

constexpr int PAGES = 8, LINKS = 4; // pages are numbered from 0 to PAGES - 1

typedef struct {
    int text;
    int link_count;
    int links[LINKS]; // numbers of pages, which need not exist
} Page;

typedef struct {
    int html;       // what render made of the text
    int dead_links; // how many of the links lead to no page
} View;

int render(int text); // Given. Slow. Any number of calls may run at once.

typedef struct Store Store;

Store *store_new(void); // has no pages

bool store_has(Store *s, int number);
bool store_view(Store *s, int number, View *view); // false if there is no such page

void store_save(Store *s, int number, Page page); // adds the page, or replaces it
bool store_delete(Store *s, int number);          // false if there is no such page

// Gives a page a new number, and makes every link to the old number lead to the new. Returns false,
// and changes nothing, if there is no page `from` or there is a page `to`.
bool store_move(Store *s, int from, int to);

void store_free(Store *s); // no other call may be under way

// ---- Step 2: session.c, the connections ----

typedef struct Conn Conn;

// Given. Waits for a request. Returns false if no more will come: the client has gone, or it has
// sent its last request and awaits the replies. One call at a time for each connection.
bool conn_read(Conn *conn, int *request);

// Given. Waits until the client takes the reply. Returns false if the client has gone; then every
// later write fails too, and reads soon will. One call at a time for each connection.
bool conn_write(Conn *conn, int reply);

int answer(int request); // Given. Slow. Never returns PING. Any number of calls may run at once.

constexpr int AT_ONCE = 3, BACKLOG = 16, PING = -1;
constexpr int64_t PING_PERIOD = 30 * SECOND;

// Serves one client. The server runs it in a goroutine for each connection, and none holds up
// another.
// - It answers AT_ONCE requests at a time, if there are so many, and writes each answer once, in
//   any order.
// - A client loses no reply, however slow it is to take them. Reading waits for it: at most BACKLOG
//   requests have been read whose replies it has yet to take.
// - While more requests may come, it also writes PING every PING_PERIOD, busy or not.
// - Once the client has gone, requests and replies may be thrown away.
// It returns as soon as there is nothing more to do, and leaves no goroutine, timer or memory. It
// never polls.
void serve(Conn *conn);

// ---- Step 3: search.c, the search box ----

constexpr int WORDS = 1000; // words are numbered from 0 to WORDS - 1

typedef struct Library Library; // pages of text, numbered from 0, which never change

// Given. Says how often the word is on the page, by reading all of it. Any number of calls may run
// at once.
int count_word(Library *library, int page, int word);

typedef struct Index Index;

Index *index_new(Library *library, int pages); // reads no page

// Of the pages that have all `count` words, returns the one with the highest score, and of equals
// the first. Returns -1 if there is none. The words, one or more, are all different.
//
// Each word adds to a page's score the number of times that it is there, multiplied by the number
// of pages that lack it. So rare words count for most. A score may be too big for an int.
//
// Each word of a search may cost two calls of count_word for each page, and a third if the word is
// new to this index. Any number of searches may run at once. One waits for another only if they
// share an index and a new word, and only one of them may then make the third call. None polls.
int index_search(Index *index, const int *words, int count);

void index_free(Index *index); // no other call may be under way

// ---- Step 4: history.c, who changed what ----
//
// An edit is a line with its author, a line with a summary, and then the new body of the page. Each
// may be of any length, and none holds a '\0'. A history remembers the author and the summary of
// every edit, and the bodies of the last UNDO. Any number of goroutines may use it at once, and
// each call takes effect at a single moment.
//
// The memory that it holds is at most the sum of: the last UNDO edits, whole; for every edit, its
// author, its summary and EDIT_OVERHEAD bytes; and HISTORY_OVERHEAD bytes.

constexpr int UNDO = 4, EDIT_OVERHEAD = 256, HISTORY_OVERHEAD = 16384;

typedef struct History History;

History *history_new(void);

// Takes over the caller's reference to the edit, and returns the edit's number, counting from 0.
// Refuses an edit whose author or summary is empty: that gets no number, and -1 is returned.
int history_add(History *h, Text edit);

// Each takes a number that history_add has returned, and gives the caller a reference to release.
Text history_author(History *h, int number);
Text history_summary(History *h, int number);
Text history_body(History *h, int number); // empty, unless it is one of the last UNDO

void history_free(History *h); // no other call may be under way
