// Mock hosts, for the public and the hidden tests.
#pragma once

#include "gomock.h"
#include "survey.h"

static Gauge probes; // counts calls without ordering them, so it hides no race

// Each answer takes a second of virtual time, and the even hosts are up.
static inline bool even_hosts(int host) {
    gauge_enter(&probes);
    time_sleep(SECOND);
    gauge_leave(&probes);
    return host % 2 == 0;
}
