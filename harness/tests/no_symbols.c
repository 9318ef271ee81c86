// Stands in for debug/symbols.c and debug/variables.c where there is no libdw, as when testing for
// another processor. Every place is unknown.
#include "debug/symbols.h"

SourcePlace symbols_place(const void *return_address) {
    return (SourcePlace){.function = "?", .file = "?"};
}

int symbols_places(const void *return_address, SourcePlace places[MAX_INLINED]) {
    places[0] = symbols_place(return_address);
    return 1;
}

const char *symbols_function(const void *entry) {
    return "?";
}

bool symbols_variable(const void *address, const void *block, const FrameChain *chains, int count,
                      char *name, size_t size) {
    return false;
}

void symbols_assigned_name(const void *made_at, char *name, size_t size) {
    name[0] = '\0';
}
