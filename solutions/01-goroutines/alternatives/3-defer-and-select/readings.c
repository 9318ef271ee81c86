// The close is deferred, and the receive is a select with one case.
#include "goroutines.h"

void send_readings(Sensor *sensor, chan(int) out) {
    defer(chan_close, out);
    for (;;) {
        int reading;
        if (!sensor_read(sensor, &reading))
            return;
        chan_send(out, reading);
    }
}

Summary summarize(chan(int) in) {
    Summary summary = {};
    for (;;) {
        int reading;
        bool ok;
        chan_select(on_recv_ok(in, &reading, &ok));
        if (!ok)
            return summary;
        summary = (Summary){summary.count + 1, summary.sum + reading};
    }
}
