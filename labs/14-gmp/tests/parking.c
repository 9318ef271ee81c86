// Step 3.
#include "jobs.h"

static int message;

static Want park_then_read(Job *job) {
    if (turn(job) == 1)
        return WANT_PARK;
    expect_eq(message, 7, "what a G read in the turn after it parked, which needs a gmp_ready");
    return WANT_EXIT;
}

TEST(parks_and_resumes, "a parked G holds no P, and runs again after gmp_ready") {
    start(choose(1, 2));
    Job *parked = submit(2, park_then_read, nullptr, 0);
    doing("leaving two Gs parked");
    settle();
    expect_eq(seen(world.turns), 2, "turns so far");
    message = 7;
    doing("calling gmp_ready for each of two parked Gs");
    for (int i = 0; i < 2; i++)
        gmp_ready(&parked[i].g);
    stop();
}

static Want hold_then_park_twice(Job *job) {
    hold(job);
    return turn(job) < 3 ? WANT_PARK : WANT_EXIT;
}

TEST(early_ready, "a gmp_ready that comes before the G has parked counts, and counts once") {
    start(choose(1, 2));
    Job *job = submit(1, hold_then_park_twice, nullptr, 0);
    expect_busy(1);
    doing("calling gmp_ready for a G whose turn is still under way");
    gmp_ready(&job->g);
    settle();
    doing("letting a G park in every turn, after one gmp_ready during its first");
    release(job, 1);
    settle();
    expect_eq(seen(job->turns), 2, "turns that the G has had");
    gmp_ready(&job->g);
    stop();
}

static Want announce_and_park(Job *job) {
    if (turn(job) == 1)
        gate_open(&job->gate);
    return park_then_read(job);
}

TEST(ready_meets_park, "a gmp_ready at the very moment of parking is not lost") {
    start(choose(1, 2));
    Job *job = submit(1, announce_and_park, nullptr, 0);
    gate_pass(&job->gate);
    message = 7;
    gmp_ready(&job->g);
    doing("calling gmp_ready just as the G returned WANT_PARK");
    settle();
    expect_eq(seen(job->turns), 2, "turns that the G has had");
    stop();
}

static int posted, noticed;

static Want read_posts(Job *job) {
    atomically {
        noticed = posted;
    }
    return seen(noticed) < 3 ? WANT_PARK : WANT_EXIT;
}

static void post(Job *job) {
    atomically {
        posted++;
    }
    gmp_ready(&job->g);
}

TEST(two_wakers, "two calls of gmp_ready at once neither lose the G nor queue it twice") {
    start(choose(1, 2));
    Job *job = submit(1, read_posts, nullptr, 0);
    settle();
    doing("having two threads each leave a message for a parked G and call gmp_ready");
    Task *other = task_start(post, job);
    post(job);
    task_wait(other);
    settle();
    expect_eq(seen(noticed), 2, "messages that the G had seen when it last parked");
    expect_le(seen(job->turns), 3, "turns that the G has had");
    post(job);
    stop();
}

TEST(stop_waits_for_parked, "gmp_stop waits for a G that is parked") {
    start(choose(1, 2));
    Job *job = submit(1, park_once, nullptr, 0);
    Task *stopper = begin_stop();
    doing("calling gmp_stop while a G is parked");
    settle();
    stay_idle();
    gmp_ready(&job->g);
    finish_stop(stopper);
}

constexpr int RING = 100, LAPS = 5;

static Want pass_baton(Job *job) {
    if (turn(job) == 1)
        return WANT_PARK;
    expect_eq(message % RING, job->number, "the place in the ring of the G that should run");
    if (++message < RING * LAPS)
        gmp_ready(&job->other->g);
    return turn(job) <= LAPS ? WANT_PARK : WANT_EXIT;
}

TEST(ring, "a hundred Gs wake each other in a ring, five times round", .schedules = 4) {
    int procs = start(one_of(2, 4));
    Job *jobs = new_jobs(RING, pass_baton);
    for (int i = 0; i < RING; i++) {
        jobs[i].number = i;
        jobs[i].other = &jobs[(i + 1) % RING];
        gmp_submit(&jobs[i].g);
    }
    doing("leaving a hundred Gs parked");
    settle();
    expect_le(goroutines_alive(), procs + 4, "threads, of which a parked G needs none");
    doing("passing a wake-up round a ring of a hundred parked Gs");
    gmp_ready(&jobs[0].g);
    stop();
}
