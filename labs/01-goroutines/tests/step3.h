// What the tests of step 3 share.
#pragma once

#include "given.h"

typedef struct {
    Sensor sensor;
    chan(int) c;
} Sender;

typedef struct {
    chan(int) c;
    Summary summary;
} Receiver;

static inline void run_sender(Sender *s) {
    send_readings(&s->sensor, s->c);
}

static inline void run_receiver(Receiver *r) {
    r->summary = summarize(r->c);
}

static inline void expect_summary(Summary got, const int *readings, int count) {
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += readings[i];
    expect_eq(got.count, count, "the count of readings");
    expect_eq(got.sum, sum, "the sum of the readings");
}

// The solution's sender feeds up to three of its receivers.
static inline void check_together(Sensor sensor, int capacity, int receivers) {
    static Sender sender;
    static Receiver all[3];
    Task *tasks[3];
    sender = (Sender){sensor, chan_make(int, capacity)};
    for (int i = 0; i < receivers; i++) {
        all[i].c = sender.c;
        tasks[i] = task_start(run_receiver, &all[i]);
    }
    doing("sending %d readings to %d of summarize, and waiting for all to return", sensor.count,
          receivers);
    run_sender(&sender);
    Summary total = {};
    for (int i = 0; i < receivers; i++) {
        task_wait(tasks[i]);
        total.count += all[i].summary.count;
        total.sum += all[i].summary.sum;
    }
    doing("adding up what each summarize returned");
    expect_summary(total, sensor.readings, sensor.count);
    chan_release(sender.c);
}
