// Stands in for the files of debug/ that need libdw, where there is none, as when testing for
// another processor. Every place and every type is unknown.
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

TypeId symbols_element_type(const void *channel, FrameChain chain) {
    return 0;
}

void symbols_value(TypeId id, const void *address, size_t size, MayRead *may_read, char *text,
                   size_t room) {
    text[0] = '\0';
}
