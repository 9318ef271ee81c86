// Names places and variables for ThreadSanitizer. Built for --race only.
//
// A sanitizer runs llvm-symbolizer, which a machine may lack, unless the program defines these
// functions. They answer in that tool's format. While they run, the sanitizer holds a lock, and
// gives malloc a heap of its own. So they share nothing with debug/symbols.c.
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/compiler.h"

typedef struct Module {
    Dwfl_Module *module; // nullptr if its file cannot be read
    struct Module *next;
    char path[];
} Module;

// Only the file itself is read. The default would also ask debuginfod servers.
static int no_separate_file(Dwfl_Module *, void **, const char *, Dwarf_Addr, const char *,
                            const char *, GElf_Word, char **) {
    return -1;
}

// Its addresses are those in the file, which is how the sanitizer gives them.
static Dwfl_Module *open_module(const char *path) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = no_separate_file};
    static Module *opened;
    for (const Module *known = opened; known; known = known->next)
        if (strcmp(known->path, path) == 0)
            return known->module;

    size_t size = strlen(path) + 1;
    Dwfl *session = dwfl_begin(&callbacks);
    Module *added = session ? malloc(sizeof *added + size) : nullptr;
    if (!added)
        return nullptr;
    *added = (Module){dwfl_report_elf(session, path, path, -1, 0, true), opened};
    dwfl_report_end(session, nullptr, nullptr);
    memcpy(added->path, path, size);
    opened = added;
    return added->module;
}

static const char *name_at(Dwfl_Module *module, uint64_t address, GElf_Sym *symbol) {
    const char *name =
        dwfl_module_addrinfo(module, address, &(GElf_Off){0}, symbol, nullptr, nullptr, nullptr);
    return name ? name : "??";
}

EXPORT bool __sanitizer_symbolize_code(const char *path, uint64_t address, char *text, int room) {
    Dwfl_Module *module = open_module(path);
    int line = 0;
    int column = 0;
    const char *file = dwfl_lineinfo(dwfl_module_getsrc(module, address), nullptr, &line, &column,
                                     nullptr, nullptr);
    return snprintf(text, room, "%s\n%s:%d:%d\n\n", name_at(module, address, &(GElf_Sym){0}),
                    file ? file : "??", line, column) < room;
}

EXPORT bool __sanitizer_symbolize_data(const char *path, uint64_t address, char *text, int room) {
    GElf_Sym symbol = {0};
    const char *name = name_at(open_module(path), address, &symbol);
    return snprintf(text, room, "%s\n%lu %lu\n\n", name, symbol.st_value, symbol.st_size) < room;
}

// The sanitizer calls these too, and C needs nothing of them.

EXPORT bool __sanitizer_symbolize_frame(const char *, uint64_t, char *, int) {
    return false;
}

EXPORT bool __sanitizer_symbolize_demangle(const char *, char *, int) {
    return false;
}

EXPORT bool __sanitizer_symbolize_set_demangle(bool) {
    return true;
}

EXPORT bool __sanitizer_symbolize_set_inline_frames(bool) {
    return true;
}

EXPORT void __sanitizer_symbolize_flush(void) {}
