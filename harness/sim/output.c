// The program's stdout and stderr. Each schedule's output replaces the last, and orders nothing.
#include <err.h>
#include <string.h>

#include "sim/outcome.h"

void output_write(const char *bytes, size_t size) {
    sim_charge(4 + size / 64);
    if (sim.current)
        sched_changed();
    for (size_t done = 0; done < size;) {
        size_t at = outcome->output_size % KEPT_OUTPUT;
        size_t part = size - done < KEPT_OUTPUT - at ? size - done : KEPT_OUTPUT - at;
        memcpy(outcome->output + at, bytes + done, part);
        outcome->output_size += part;
        done += part;
    }
    if (outcome->output_size > MAX_OUTPUT && sim.current)
        sched_fail(failure_too_much_output(MAX_OUTPUT >> 20));
}

static ssize_t write_stream(void *cookie, const char *bytes, size_t size) {
    output_write(bytes, size);
    return (ssize_t)size;
}

void output_capture(void) {
    FILE *stream = fopencookie(nullptr, "w", (cookie_io_functions_t){.write = write_stream});
    if (!stream || setvbuf(stream, nullptr, _IONBF, 0) != 0)
        err(EXIT_HARNESS, "cannot capture output");
    stdout = stderr = stream;
}
