// Thread-safe functions that would not look so on the simulator. Some keep their result in the real
// thread, which all goroutines share. Others allocate under a lock that the race detector cannot
// see.
#include <arpa/inet.h>

#include "posix/unsafe.h"

// Copies the text to a buffer that the current thread has for this function.
static char *own_copy(const void *function, const char *text) {
    constexpr int ROOM = 256;
    char *copy = thread_storage(function, ROOM);
    UNWATCHED(snprintf(copy, ROOM, "%s", text));
    return copy;
}

EXPORT char *WRAP(inet_ntoa)(struct in_addr address) {
    return own_copy((const void *)inet_ntoa, UNWATCHED(inet_ntoa(address)));
}

// Only the text for an unknown number is made afresh.
EXPORT char *WRAP(strerror)(int number) {
    char *text = UNWATCHED(strerror(number));
    return strerrordesc_np(number) ? text : own_copy((const void *)strerror, text);
}

// These load the time zone, and some do so again at every call.

EXPORT void WRAP(tzset)(void) {
    race_look_away();
    tzset();
    race_look_back();
}

#define FROM_DATE(name)                                                                            \
    EXPORT time_t WRAP(name)(struct tm * date) {                                                   \
        sim_access(date, sizeof *date, true, CALLER);                                              \
        return UNWATCHED(name(date));                                                              \
    }

FROM_DATE(mktime)
FROM_DATE(timelocal)
FROM_DATE(timegm)

#define FROM_TIME(type, name, size)                                                                \
    EXPORT type *WRAP(name)(const time_t *time, type *result) {                                    \
        sim_access(time, sizeof *time, false, CALLER);                                             \
        sim_access(result, size, true, CALLER);                                                    \
        return UNWATCHED(name(time, result));                                                      \
    }

FROM_TIME(struct tm, localtime_r, sizeof(struct tm))
FROM_TIME(struct tm, gmtime_r, sizeof(struct tm))
FROM_TIME(char, ctime_r, sizeof "Sat Jan  1 00:00:00 2000\n")

EXPORT size_t WRAP(strftime)(char *text, size_t room, const char *format, const struct tm *date) {
    sim_access(date, sizeof *date, false, CALLER);
    size_t length = UNWATCHED(strftime(text, room, format, date));
    if (length > 0)
        sim_access(text, length + 1, true, CALLER);
    return length;
}
