// Step 1.
#include "clients.h"

static chan(Request) back_end;

static int add_squares(Args args) {
    int first = call(back_end, multiply, (Args){args.a, args.a});
    return first + call(back_end, multiply, (Args){args.b, args.b});
}

TEST(nested_calls, "a function on one server may call another server", .must_free = true) {
    static Client direct, nested;
    chan(Request) front_end = chan_make(Request, choose(0, 1));
    back_end = chan_make(Request, choose(0, 2));
    Task *front = task_start(run_serve, front_end), *back = task_start(run_serve, back_end);
    start_client(&nested, front_end, add_squares, (Args){3, -4});
    start_client(&direct, back_end, add, (Args){-9, 2});
    expect_eq(result_of(&nested), 25, "3 * 3 + 4 * 4, worked out by two servers");
    expect_eq(result_of(&direct), -7, "-9 + 2, asked of the second server meanwhile");
    end_serve(front_end, front);
    end_serve(back_end, back);
}
