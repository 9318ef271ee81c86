// A thermostat calls its observers with its lock held. One observer reads the thermostat back, but
// only when it sees the same alarm a second time with no reset in between.
// Kind: double lock
// Verdict: deadlock
#include <assert.h>
#include <stdatomic.h>

#include "go.h"

enum { READINGS = 40, ALARM_EVERY = 16 };

static Mutex mu;
static int temperature;
static atomic_bool alarmed;
static chan(Token) alarms;

static int current_temperature(void) {
    mutex_lock(&mu);
    defer_unlock(&mu);
    return temperature;
}

static void observe(int reading) {
    if (reading % ALARM_EVERY != 0)
        return;
    if (atomic_exchange(&alarmed, true))
        assert(current_temperature() == reading);
    else
        chan_send(alarms, (Token){});
}

static void reset_alarms(void *) {
    while (chan_recv(alarms, nullptr))
        atomic_store(&alarmed, false);
}

int main(void) {
    alarms = chan_make(Token, 1);
    go(reset_alarms, nullptr);
    for (int reading = 1; reading <= READINGS; reading++) {
        mutex_lock(&mu);
        temperature = reading;
#ifdef FIXED
        mutex_unlock(&mu);
        observe(reading);
#else
        observe(reading);
        mutex_unlock(&mu);
#endif
    }
    chan_close(alarms);
}
