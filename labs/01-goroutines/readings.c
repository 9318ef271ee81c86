// Step 3: the two ends of a stream whose length nobody knows in advance.
#include "goroutines.h"
#include "todo.h"

void send_readings(Sensor *sensor, chan(int) out) {
    // TODO
    todo("send each reading on `out`, and then say that no more are coming");
}

Summary summarize(chan(int) in) {
    // TODO
    todo("count and add up what arrives on `in`, until no more is coming");
}
