// Step 2: each account is an actor. No locks, channels or `go` in this file.
#include "actors.h"
#include "todo.h"

typedef struct {
    int balance;
} Account;

// TODO: a frozen account behaves differently, and someone must remember each transfer that is
// under way.

static void open_account(Actor *self, void *state, Message m) {
    // TODO: `state` points at this actor's Account.
    todo("look at m.kind, and do what actors.h says for it");
}

Actor *account_spawn(int opening) {
    Account account = {opening};
    return actor_spawn(open_account, &account, sizeof account);
}
