// Fills channels with values of many types, and then waits for ever.
#include <stdlib.h>
#include <sys/mman.h>

#include "go.h"

typedef enum { RED, GREEN } Colour;

typedef struct Node {
    short key;
    struct Node *next;
} Node;

typedef struct {
    Colour colour;
    bool ripe;
    int low : 3, high : 5;
    char name[4];
    int ids[2];
    Mutex mu;
    chan(int) reply;
} Fruit;

typedef struct {
    long words[40];
} Large;

int main(void) {
    chan(long) numbers = chan_make(long, 2);
    chan_send(numbers, -5000000000);
    chan_select(on_send(numbers, 7));
    chan(double) reals = chan_make(double, 1);
    chan_select(on_send(numbers, 8), on_send(reals, 2.5));

    chan(Token) tokens = chan_make(Token, 1);
    chan_send(tokens, (Token){});
    chan(Fruit) fruit = chan_make(Fruit, 1);
    chan_send(fruit, (Fruit){GREEN, true, -2, 9, "lime", {1, 2}, .reply = chan_make(int, 0)});
    chan(Large) large = chan_make(Large, 1);
    chan_send(large, (Large){});

    Node ring = {1, &ring};
    chan(Node *) nodes = chan_make(Node *, 2);
    chan_send(nodes, &ring);
    chan_send(nodes, nullptr);

    // Pointers that it would be a mistake to follow.
    char *freed = malloc(1);
    chan(const char *) texts = chan_make(const char *, 4);
    chan_send(texts, "fine");
    chan_send(texts, (char *)0x7000000000000000);
    chan_send(texts, mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    free(freed);
    chan_send(texts, freed); // NOLINT(clang-analyzer-unix.Malloc)
    chan_select();
}
