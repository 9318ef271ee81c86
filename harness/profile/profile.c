// Adding values up by trace.
#include "profile/profile.h"

#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>

Profile profile_make(const Measures *measures, int64_t period) {
    return (Profile){.measures = measures, .period = period, .time = os_clock(CLOCK_REALTIME)};
}

static int compare_traces(const void *a, const void *b) {
    const Trace *first = a;
    const Trace *second = b;
    for (int i = 0; i < first->depth && i < second->depth; i++)
        if (first->pc[i] != second->pc[i])
            return (uintptr_t)first->pc[i] < (uintptr_t)second->pc[i] ? -1 : 1;
    return first->depth - second->depth;
}

static Record *record_of(Profile *profile, const Trace *trace) {
    Record **found = (Record **)tfind(trace, &profile->index, compare_traces);
    if (found)
        return *found;
    Record *record = malloc(sizeof *record);
    if (!record)
        return nullptr;
    *record = (Record){.trace = *trace, .next = profile->records};
    profile->records = record;
    return tsearch(record, &profile->index, compare_traces) ? record : nullptr;
}

Record *profile_add(Profile *profile, const Trace *trace, const double values[MAX_VALUES]) {
    Record *record = record_of(profile, trace);
    profile->incomplete |= !record;
    for (int i = 0; record && i < MAX_VALUES; i++)
        record->values[i] += values[i];
    return record;
}

void profile_merge(Profile *into, const Profile *from, int sign) {
    into->incomplete |= from->incomplete;
    for (const Record *record = from->records; record; record = record->next) {
        double values[MAX_VALUES];
        for (int i = 0; i < MAX_VALUES; i++)
            values[i] = sign * record->values[i];
        profile_add(into, &record->trace, values);
    }
}

static void keep(void *record) {}

void profile_free(Profile *profile) {
    tdestroy(profile->index, keep);
    profile->index = nullptr;
    for (Record *record; (record = profile->records);) {
        profile->records = record->next;
        free(record);
    }
}

static bool all_zero(const Record *record) {
    for (int i = 0; i < MAX_VALUES; i++)
        if (llround(record->values[i]))
            return false;
    return true;
}

static int largest_first(const void *a, const void *b, void *measures) {
    const Record *first = *(const Record *const *)a;
    const Record *second = *(const Record *const *)b;
    int by = ((const Measures *)measures)->preferred;
    int order = (first->values[by] < second->values[by]) - (first->values[by] > second->values[by]);
    return order ? order : compare_traces(first, second);
}

const Record **profile_sorted(const Profile *profile) {
    size_t count = 0;
    for (const Record *record = profile->records; record; record = record->next)
        count++;
    const Record **list =
        profile->incomplete ? nullptr : (const Record **)calloc(count + 1, sizeof *list);
    if (!list) {
        errno = ENOMEM;
        return nullptr;
    }
    count = 0;
    for (const Record *record = profile->records; record; record = record->next)
        if (!all_zero(record))
            list[count++] = record;
    qsort_r((void *)list, count, sizeof *list, largest_first, (void *)profile->measures);
    return list;
}

int64_t profiler_enter(void) {
    race_look_away();
    int64_t entered = bytes_until_sample;
    bytes_until_sample = INT64_MAX;
    return entered;
}

void profiler_leave(int64_t entered) {
    bytes_until_sample = entered;
    race_look_back();
}
