// Tellers share a ledger without a lock. Then callers give up on slow lookups, and the server
// copes.
#include <stdio.h>

#include "rpc.h"

constexpr int TELLERS = 4, DEPOSITS = 25, HANDLERS = 3;
constexpr int64_t TIMEOUT = 30 * MILLISECOND;

static int balance; // only the goroutine in serve touches it
static chan(Request) ledger;

static int deposit(Args args) {
    return balance += args.a;
}

static void keep_ledger(WaitGroup *finished) {
    serve(ledger);
    wg_done(finished);
}

static void teller(WaitGroup *finished) {
    for (int amount = 1; amount <= DEPOSITS; amount++)
        call(ledger, deposit, (Args){amount, 0});
    wg_done(finished);
}

static bool share_ledger(void) {
    WaitGroup keeper = {}, tellers = {};
    ledger = chan_make(Request, 0);
    wg_add(&keeper, 1);
    go(keep_ledger, &keeper);
    wg_add(&tellers, TELLERS);
    for (int i = 0; i < TELLERS; i++)
        go(teller, &tellers);
    wg_wait(&tellers);
    int total = call(ledger, deposit, (Args){0, 0});
    int due = TELLERS * DEPOSITS * (DEPOSITS + 1) / 2;
    chan_close(ledger);
    wg_wait(&keeper);
    chan_release(ledger);
    printf("%d tellers paid in %d, with no lock. The ledger says %d.\n\n", TELLERS, due, total);
    return total == due;
}

// The square of a, from a source that takes b milliseconds.
static int look_up(Args args) {
    time_sleep(args.b * MILLISECOND);
    return args.a * args.a;
}

// Makes one call, prints how it went, and returns whether its result, if any, is right.
static bool report(Server *s, Args args) {
    int result = -1;
    int64_t began = time_now();
    RpcStatus status = server_call_within(s, look_up, args, TIMEOUT, &result);
    printf("  %2d squared, a lookup of %3d ms: after %2d ms, ", args.a, args.b,
           (int)((time_now() - began) / MILLISECOND));
    if (status == RPC_OK)
        printf("%d\n", result);
    else
        puts(status == RPC_TIMED_OUT ? "timed out" : "refused");
    return result == (status == RPC_OK ? args.a * args.a : -1);
}

int main(void) {
    bool right = share_ledger();
    Server *s = server_start(HANDLERS);
    printf("%d handlers, and a timeout of %d ms:\n", HANDLERS, (int)(TIMEOUT / MILLISECOND));
    right &= report(s, (Args){2, 5});
    for (int i = 0; i < HANDLERS; i++)
        right &= report(s, (Args){3 + i, 200});
    puts("Every handler is now working for a caller that has left:");
    right &= report(s, (Args){6, 5});

    int result = 0;
    right &= server_call(s, look_up, (Args){7, 5}, &result) == RPC_OK && result == 49;
    printf("A patient caller gets %d, so they do come back:\n", result);
    right &= report(s, (Args){8, 5});

    server_stop(s);
    puts("After server_stop:");
    right &= report(s, (Args){9, 5});
    server_free(s);
    return !right;
}
