// Step 3: each account is one sequential process. No locks and no `go` in this file.
#include "csp.h"
#include "todo.h"

int account_process(Ports ports, int balance) {
    // TODO
    todo("loop over a select that takes deposits, offers the balance, and carries out orders");
}
