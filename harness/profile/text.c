// The goroutine and heap profiles as text, laid out as Go's are with debug=1.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "live/fatal.h"
#include "profile/profile.h"

static void print_heap_values(FILE *out, const double *values) {
    fprintf(out, "%lld: %lld [%lld: %lld]", llround(values[INUSE_OBJECTS]),
            llround(values[INUSE_SPACE]), llround(values[ALLOC_OBJECTS]),
            llround(values[ALLOC_SPACE]));
}

static void print_trace(FILE *out, const Trace *trace) {
    fputs(" @", out);
    for (int i = 0; i < trace->depth; i++)
        fprintf(out, " %p", trace->pc[i]);
    fputc('\n', out);
    for (int i = 0; i < trace->depth; i++) {
        SourcePlace places[MAX_INLINED];
        for (int j = 0, count = trace_places(trace->pc[i], places); j < count; j++)
            fprintf(out, "#\t%#" PRIxPTR "\t%s\t%s:%d\n", (uintptr_t)trace->pc[i] - 1,
                    places[j].function, places[j].file, places[j].line);
    }
    fputc('\n', out);
}

bool profile_print(FILE *out, const Profile *profile) {
    const Record **records = profile_sorted(profile);
    if (!records)
        return false;
    double total[MAX_VALUES] = {0};
    for (const Record **record = records; *record; record++)
        for (int i = 0; i < MAX_VALUES; i++)
            total[i] += (*record)->values[i];

    bool heap = profile->measures->count == MAX_VALUES;
    if (heap) {
        fputs("heap profile: ", out);
        print_heap_values(out, total);
        fputs(" @ heap/2\n", out); // twice a rate of 1: the figures need no more scaling
        fputs("# blocks in use: their bytes [blocks ever allocated: their bytes]\n", out);
    } else {
        fprintf(out, "goroutine profile: total %lld\n", llround(total[0]));
    }
    report_lock();
    for (const Record **record = records; *record; record++) {
        if (heap)
            print_heap_values(out, (*record)->values);
        else
            fprintf(out, "%lld", llround((*record)->values[0]));
        print_trace(out, &(*record)->trace);
    }
    report_unlock();
    free((void *)records);
    return !ferror(out);
}
