// Step 3: the two ends of a stream whose length nobody knows in advance.
#include "goroutines.h"

void send_readings(Sensor *sensor, chan(int) out) {
    int reading;
    while (sensor_read(sensor, &reading))
        chan_send(out, reading);
    chan_close(out);
}

Summary summarize(chan(int) in) {
    Summary summary = {};
    int reading;
    while (chan_recv(in, &reading)) {
        summary.count++;
        summary.sum += reading;
    }
    return summary;
}
