// The happens-before edges of go and of the locks, and all that must add none.
#include "script.h"

// ---- go ----

TEST(go_before_the_start, "pass") {
    play(0, "write go_read");
}

TEST(after_go, "race: data_race") {
    play(0, "go_read write");
}

TEST(exit_orders_nothing, "race: data_race") {
    play(0, "write", "sleep read");
}

TEST(nor_for_a_later_goroutine, "race: data_race") {
    play(0, "write", "sleep go_read");
}

TEST(reads_need_no_order, "pass") {
    play(0, "read", "read");
}

TEST(sleep_yield_and_now_order_nothing, "race: data_race") {
    play(0, "write yield now sleep", "sleep sleep now yield read");
}

// ---- Mutex and Cond ----

TEST(unlock_before_lock, "pass") {
    play(0, "lock maybe_sleep write unlock", "lock write unlock");
}

TEST(unlock_before_trylock, "pass") {
    play(0, "lock write unlock", "sleep trylock read");
}

TEST(after_unlock, "race: data_race") {
    play(0, "lock unlock write", "sleep lock read");
}

TEST(after_an_unlock_that_hands_over, "race: data_race") {
    play(0, "lock sleep sleep unlock write", "sleep lock sleep read");
}

TEST(lock_is_not_before_anothers_unlock, "race: data_race") {
    play(0, "write lock", "sleep unlock read");
}

TEST(a_failed_trylock_orders_nothing, "race: data_race") {
    play(0, "lock write unlock lock", "sleep fail_to_lock read");
}

TEST(two_locks_order_nothing, "race: data_race") {
    play(0, "lock write unlock", "sleep wlock read");
}

TEST(cond_through_its_mutex, "pass") {
    play(0, "lock write cond_wait read", "sleep lock write signal unlock");
}

TEST(signal_orders_nothing, "race: data_race") {
    play(0, "lock cond_wait read", "sleep write signal");
}

TEST(broadcast_orders_nothing, "race: data_race") {
    play(0, "lock cond_wait read", "sleep write broadcast");
}

// ---- RWMutex ----

TEST(unlock_before_rlock_and_lock, "pass") {
    play(0, "wlock maybe_sleep write wunlock", "rlock read runlock", "wlock write wunlock");
}

TEST(each_runlock_before_lock, "pass") {
    play(0, "rlock maybe_sleep read runlock", "rlock read runlock", "wlock write wunlock");
}

TEST(runlock_is_not_before_rlock, "race: data_race") {
    play(0, "rlock write runlock", "sleep rlock read runlock");
}

TEST(after_runlock, "race: data_race") {
    play(0, "rlock runlock read", "sleep wlock write");
}

TEST(after_the_writers_unlock, "race: data_race") {
    play(0, "wlock wunlock write", "sleep rlock read");
}

// ---- WaitGroup ----

TEST(each_done_before_wait, "pass") {
    wg_add(&wg, 2);
    play(0, "sleep read done", "sleep maybe_sleep read done",
         "sleep maybe_sleep maybe_sleep wait write");
}

TEST(after_done, "race: data_race") {
    play(0, "add done write", "sleep wait read");
}

TEST(after_a_done_that_wakes, "race: data_race") {
    wg_add(&wg, 1);
    play(0, "sleep sleep done write", "sleep wait sleep read");
}

TEST(callers_of_done_are_unordered, "race: data_race") {
    play(0, "add add write done", "sleep done read");
}

TEST(add_orders_nothing, "race: data_race") {
    play(0, "write add", "sleep done wait read");
}

TEST(waiters_are_unordered, "race: data_race") {
    play(0, "write wait", "sleep wait read");
}

// ---- Once ----

TEST(the_function_before_every_return, "pass") {
    play(0, "once_write read", "once_write read", "sleep sleep once read");
}

TEST(after_once, "race: data_race") {
    play(0, "once write", "sleep once read");
}

TEST(later_callers_are_unordered, "race: data_race") {
    play(0, "once", "sleep write once", "sleep sleep once read");
}

// ---- The library, the mocks and the test's controls ----

TEST(printing_orders_nothing, "race: data_race") {
    play(0, "write print dump", "sleep dump print read");
}

TEST(allocating_orders_nothing, "race: data_race") {
    play(0, "write allocate", "sleep allocate read");
}

TEST(rand_orders_nothing, "race: data_race") {
    play(0, "write rand", "sleep rand read");
}

TEST(atomically_orders_nothing, "race: data_race") {
    play(0, "write atomically", "sleep atomically read");
}

TEST(mocks_order_nothing, "race: data_race") {
    play(0, "write gauge log serve count", "sleep count serve log gauge read");
}

TEST(a_gate_orders_nothing, "race: data_race") {
    play(0, "sleep write open_gate", "pass_gate read");
}

TEST(nor_does_an_open_one, "race: data_race") {
    play(0, "write open_gate pass_gate", "sleep pass_gate read");
}

TEST(wait_blocked_orders_nothing, "race: data_race") {
    play(0, "write", "wait_blocked read");
}

TEST(none_of_them_races, "pass") {
    play(0, "print allocate rand atomically gauge log serve count pass_gate",
         "print allocate rand atomically gauge log serve count open_gate");
}

TEST(dumps_do_not_race, "pass", .schedules = 8) {
    play(0, "dump", "dump");
}

TEST(task_done_orders_nothing, "race: data_race") {
    Task *task = task_start(perform, "write");
    while (!task_done(task))
        go_yield();
    perform("read");
}

TEST(task_start_and_task_wait_order, "pass") {
    perform("write");
    task_wait(task_start(perform, "write"));
    perform("read");
}

TEST(the_detector_looks_again_after_atomically, "race: data_race") {
    play(0, "sleep read");
    for (;;)
        atomically {
            goto out;
        }
out:
    perform("write");
}
