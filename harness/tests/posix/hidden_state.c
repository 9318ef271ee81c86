// Functions of the C library that are not thread-safe, and their twins that are.
#include <arpa/inet.h>
#include <dirent.h>
#include <langinfo.h>
#include <libgen.h>
#include <locale.h>
#include <math.h>
#include <pwd.h>
#include <search.h>
#include <wchar.h>

#include "case.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const time_t noon = 12 * 3600;

// Defines a thread that evaluates the expression.
#define THREAD_CALLING(name, ...)                                                                  \
    static void *call_##name(void *) {                                                             \
        (void)(__VA_ARGS__);                                                                       \
        return nullptr;                                                                            \
    }

THREAD_CALLING(strtok, strtok((char[]){"a,b"}, ","))
THREAD_CALLING(localtime, localtime(&noon))
THREAD_CALLING(ctime, ctime(&noon))
THREAD_CALLING(drand48, drand48())
THREAD_CALLING(lgamma, lgamma(0.5))
THREAD_CALLING(getpwuid, getpwuid(0))
THREAD_CALLING(getpwent, getpwent())
THREAD_CALLING(mbrtowc, mbrtowc(nullptr, "a", 1, nullptr))
THREAD_CALLING(putchar_unlocked, putchar_unlocked('a'))
THREAD_CALLING(getenv, getenv("PATH"))

CASE(strtok, "race: library_race | function=strtok | alternative=strtok_r") {
    run(call_strtok, 2);
}

CASE(localtime, "race: library_race | alternative=localtime_r") {
    run(call_localtime, 2);
}

CASE(ctime_shares_with_localtime, "race: library_race") {
    pthread_t other = start(call_ctime, 0);
    call_localtime(nullptr);
    join(other);
}

CASE(drand48, "race: library_race | alternative=drand48_r") {
    run(call_drand48, 2);
}

CASE(lgamma, "race: library_race | alternative=lgamma_r") {
    run(call_lgamma, 2);
}

CASE(getpwuid, "race: library_race | alternative=getpwuid_r") {
    run(call_getpwuid, 2);
}

CASE(getpwent, "race: library_race_needs_lock | function=getpwent") {
    run(call_getpwent, 2);
}

CASE(mbrtowc_without_a_state, "race: library_race | function=mbrtowc") {
    run(call_mbrtowc, 2);
}

CASE(putchar_unlocked, "race: library_race | alternative=putchar") {
    run(call_putchar_unlocked, 2);
}

CASE(setenv_beside_getenv, "race: library_race_needs_lock | function=setenv") {
    pthread_t reader = start(call_getenv, 0);
    setenv("SET_BY_A_CASE", "1", true);
    join(reader);
}

static void *read_after_unlocking(void *) {
    OK(pthread_mutex_lock(&mutex));
    struct tm *date = gmtime(&noon);
    OK(pthread_mutex_unlock(&mutex));
    return (void *)(intptr_t)date->tm_hour;
}

CASE(the_result_is_shared_too, "race: library_race | alternative=gmtime_r") {
    run(read_after_unlocking, 2);
}

static void *print_after_unlocking(void *) {
    OK(pthread_mutex_lock(&mutex));
    const char *text = ctime(&noon);
    OK(pthread_mutex_unlock(&mutex));
    printf("It is %s", text);
    return nullptr;
}

CASE(printing_a_result_reads_it, "race: library_race | function=ctime") {
    run(print_after_unlocking, 2);
}

static char *locked_strtok(char *text) {
    OK(pthread_mutex_lock(&mutex));
    char *token = strtok(text, ",");
    OK(pthread_mutex_unlock(&mutex));
    return token;
}

static void *lock_each_call(void *index) {
    static char texts[2][4] = {"a,b", "c,d"};
    char *text = texts[(intptr_t)index];
    locked_strtok(text);
    assert(locked_strtok(nullptr) == text + 2);
    return nullptr;
}

CASE(a_lock_for_each_call_is_not_enough, "wrong: assertion") {
    run(lock_each_call, 2);
}

CASE(strtok_checks_its_text, "memory: use_after_free") {
    char *text = strdup("a,b");
    strtok(text, ",");
    free(text);
    strtok(nullptr, ",");
}

static void *use_under_a_lock(void *) {
    char text[] = ",a,,b";
    OK(pthread_mutex_lock(&mutex));
    assert(strtok(text, ",") == text + 1 && *strtok(nullptr, ",") == 'b' && !strtok(nullptr, ","));
    assert(strcmp(asctime(gmtime(&noon)), "Thu Jan  1 12:00:00 1970\n") == 0);
    assert(strlen(ctime(&noon)) == 25 && drand48() < 1 && lgamma(-0.5) > 0 && signgam == -1);
    OK(pthread_mutex_unlock(&mutex));
    flockfile(stdout);
    putchar_unlocked('a');
    funlockfile(stdout);
    return nullptr;
}

CASE(a_lock_around_the_whole_use, "pass: aa") {
    run(use_under_a_lock, 2);
}

CASE(different_functions_share_nothing, "pass") {
    pthread_t others[] = {start(call_strtok, 0), start(call_localtime, 0)};
    call_drand48(nullptr);
    join(others[0]);
    join(others[1]);
}

static void *use_safe_functions(void *argument) {
    int index = (int)(intptr_t)argument;
    char text[1024] = "a/b";
    char *rest = nullptr;
    struct tm date;
    struct passwd user, *found = nullptr;
    const char *address = inet_ntoa((struct in_addr){htonl(index)});
    const char *unknown = strerror(1000 + index);
    sched_yield();
    assert(address[6] == '0' + index && unknown[strlen(unknown) - 1] == '0' + index);
    assert(*basename(text) == 'b' && *dirname(text) == 'a' && strtok_r(text, "/", &rest));
    assert(*strerror(EINVAL) && getenv("PATH") && rand() >= 0 && *nl_langinfo(CODESET));
    assert(*setlocale(LC_ALL, nullptr) == 'C' && erand48((unsigned short[]){1, 2, 3}) < 1);
    assert(mbrtowc(nullptr, "a", 1, &(mbstate_t){0}) == 1);
    tzset();
    assert(mktime(localtime_r(&noon, &date)) == noon && timegm(gmtime_r(&noon, &date)) == noon);
    assert(strftime(text, sizeof text, "%c %Z %s", &date) && ctime_r(&noon, text));
    assert(asctime_r(&date, text) && lgamma_r(3, &index) > 0);
    getpwuid_r(0, &user, text, sizeof text, &found);
    DIR *folder = opendir(".");
    assert(readdir(folder) && closedir(folder) == 0);
    return nullptr;
}

CASE(thread_safe_functions, "pass") {
    run(use_safe_functions, 2);
}

static void *yield(void *) {
    sched_yield();
    return nullptr;
}

CASE(each_schedule_starts_afresh, "pass") {
    ENTRY item = {"key", nullptr};
    assert(signgam == 0 && lgamma(-0.5) > 0);
    assert(hcreate(8) && !hsearch(item, FIND) && hsearch(item, ENTER));
    assert(strcmp(setlocale(LC_ALL, nullptr), "C") == 0 && setlocale(LC_ALL, "C.UTF-8"));
    assert(mbrtowc(nullptr, "\xc3", 1, nullptr) == (size_t)-2);
    assert(strcmp(getpwent()->pw_name, "root") == 0);
    pthread_t other = start(yield, 0);
    pthread_t locker = start(read_after_unlocking, 0);
    OK(pthread_mutex_lock(&mutex) || pthread_mutex_unlock(&mutex));
    join(other);
    join(locker);
}
