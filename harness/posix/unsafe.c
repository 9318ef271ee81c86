// Functions that keep a position or a result between calls, and that glibc's manual marks as
// MT-Unsafe. The system's databases are in databases.c, and the process's settings in settings.c.
#include "posix/unsafe.h"

#include <locale.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

// ---- strtok ----

static char *rest_of_text;

static void forget_text(void) {
    rest_of_text = nullptr;
}

EXPORT char *WRAP(strtok)(char *text, const char *delimiters) {
    hidden_state_access(reset_by(forget_text, OWN_STATE), true, "strtok", "strtok_r", CALLER);
    char *start = text ? text : rest_of_text;
    char *token = UNWATCHED(strtok_r(text, delimiters, &rest_of_text));
    char *end = token ? token + UNWATCHED(strlen(token)) : rest_of_text;
    sim_access(start, end + 1 - start, false, CALLER);
    if (end != rest_of_text) // a delimiter was overwritten
        sim_access(end, 1, true, CALLER);
    return token;
}

// ---- Dates. ctime is asctime of localtime. ----

static HiddenState date, date_text;

static struct tm *split_time(struct tm *(*split)(const time_t *), const time_t *time,
                             const char *function, const char *alternative, const void *site) {
    hidden_state_access(&date, true, function, alternative, site);
    sim_access(time, sizeof *time, false, site);
    struct tm *parts = UNWATCHED(split(time));
    hidden_state_result(&date, parts, sizeof *parts, site);
    return parts;
}

static char *spell_date(const struct tm *parts, const char *function, const char *alternative,
                        const void *site) {
    hidden_state_access(&date_text, true, function, alternative, site);
    if (parts)
        sim_access(parts, sizeof *parts, false, site);
    char *text = UNWATCHED(asctime(parts)); // NOLINT(bugprone-unsafe-functions)
    hidden_state_result(&date_text, text, UNWATCHED(TEXT(text)), site);
    return text;
}

EXPORT struct tm *WRAP(localtime)(const time_t *time) {
    return split_time(localtime, time, "localtime", "localtime_r", CALLER);
}

EXPORT struct tm *WRAP(gmtime)(const time_t *time) {
    return split_time(gmtime, time, "gmtime", "gmtime_r", CALLER);
}

EXPORT char *WRAP(asctime)(const struct tm *parts) {
    return spell_date(parts, "asctime", "asctime_r", CALLER);
}

EXPORT char *WRAP(ctime)(const time_t *time) {
    const struct tm *parts = split_time(localtime, time, "ctime", "ctime_r", CALLER);
    return spell_date(parts, "ctime", "ctime_r", CALLER);
}

UNSAFE_RESULT(OWN_STATE, "getdate_r", struct tm, RECORD, getdate, (const char *text), getdate(text))

// ---- The one hash table ----

static HiddenState table;

UNSAFE(reset_by(hdestroy, &table), "hcreate_r", int, hcreate, (size_t size), hcreate(size))
UNSAFE(&table, "hsearch_r", ENTRY *, hsearch, (ENTRY item, ACTION action), hsearch(item, action))
UNSAFE_VOID(&table, "hdestroy_r", hdestroy, (void), hdestroy())

// ---- Numbers ----

#define DIGITS(name, type)                                                                         \
    UNSAFE_RESULT(OWN_STATE, #name "_r", char, TEXT, name,                                         \
                  (type value, int digits, int *point, int *sign),                                 \
                  name(value, digits, point, sign))

DIGITS(ecvt, double)
DIGITS(fcvt, double)
DIGITS(qecvt, long double)
DIGITS(qfcvt, long double)
UNSAFE_RESULT(OWN_STATE, nullptr, char, TEXT, l64a, (long value), l64a(value))

static HiddenState gamma_sign;

static void forget_sign(void) {
    signgam = 0;
}

#define LOG_GAMMA(name, type)                                                                      \
    EXPORT type WRAP(name)(type x) {                                                               \
        hidden_state_access(reset_by(forget_sign, &gamma_sign), true, #name, #name "_r", CALLER);  \
        hidden_state_result(&gamma_sign, &signgam, sizeof signgam, CALLER);                        \
        return UNWATCHED(name(x));                                                                 \
    }

LOG_GAMMA(lgamma, double)
LOG_GAMMA(lgammaf, float)
LOG_GAMMA(lgammal, long double)

// ---- Multibyte characters ----

static void forget_partial_character(void) {
    (void)mbtowc(nullptr, nullptr, 0);
}

UNSAFE(OWN_STATE, "mbrlen", int, mblen, (const char *text, size_t size), mblen(text, size))
UNSAFE(reset_by(forget_partial_character, OWN_STATE), "mbrtowc", int, mbtowc,
       (wchar_t * to, const char *text, size_t size), mbtowc(to, text, size))
UNSAFE(OWN_STATE, "wcrtomb", int, wctomb, (char *to, wchar_t c), wctomb(to, c))
UNSAFE_RESULT(OWN_STATE, "nl_langinfo", struct lconv, RECORD, localeconv, (void), localeconv())

// These use a state of their own only when they are given none.
#define CONVERSION(name, parameters, ...)                                                          \
    static mbstate_t shift_of_##name;                                                              \
    static void forget_shift_of_##name(void) {                                                     \
        shift_of_##name = (mbstate_t){0};                                                          \
    }                                                                                              \
    EXPORT size_t WRAP(name) parameters {                                                          \
        if (!shift)                                                                                \
            hidden_state_access(reset_by(forget_shift_of_##name, OWN_STATE), true, #name,          \
                                "it with an mbstate_t of each thread's own", CALLER);              \
        return name(__VA_ARGS__, shift ? shift : &shift_of_##name);                                \
    }

CONVERSION(mbrlen, (const char *text, size_t size, mbstate_t *shift), text, size)
CONVERSION(mbrtowc, (wchar_t * to, const char *text, size_t size, mbstate_t *shift), to, text, size)
CONVERSION(wcrtomb, (char *to, wchar_t c, mbstate_t *shift), to, c)
CONVERSION(mbsrtowcs, (wchar_t * to, const char **from, size_t room, mbstate_t *shift), to, from,
           room)
CONVERSION(wcsrtombs, (char *to, const wchar_t **from, size_t room, mbstate_t *shift), to, from,
           room)
CONVERSION(mbsnrtowcs,
           (wchar_t * to, const char **from, size_t size, size_t room, mbstate_t *shift), to, from,
           size, room)
CONVERSION(wcsnrtombs, (char *to, const wchar_t **from, size_t size, size_t room, mbstate_t *shift),
           to, from, size, room)

// ---- Names ----

UNSAFE_RESULT(OWN_STATE, "ttyname_r", char, TEXT, ttyname, (int fd), ttyname(fd))
UNSAFE_RESULT(OWN_STATE, "ptsname_r", char, TEXT, ptsname, (int fd), ptsname(fd))
UNSAFE_RESULT(OWN_STATE, "getlogin_r", char, TEXT, getlogin, (void), getlogin())
UNSAFE(OWN_STATE, "sigdescr_np", char *, strsignal, (int number), strsignal(number))

EXPORT char *WRAP(tmpnam)(char *name) {
    static HiddenState state;
    static char own_name[L_tmpnam];
    if (!name) {
        hidden_state_access(&state, true, "tmpnam", "mkstemp", CALLER);
        hidden_state_result(&state, own_name, sizeof own_name, CALLER);
    }
    return tmpnam_r(name ? name : own_name);
}

// ---- Standard streams without their locks ----

UNSAFE(OWN_STATE, "putchar", int, putchar_unlocked, (int c), putchar(c))

EXPORT int WRAP(getchar_unlocked)(void) {
    stream_about_to_read(stdin, CALLER);
    hidden_state_access(OWN_STATE, true, "getchar_unlocked", "getchar", CALLER);
    return getchar();
}
