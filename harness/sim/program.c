// The program under test: a shared object whose globals are put back before each schedule.
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "debug/symbols.h"
#include "sim/sim.h"

static char *globals, *pristine;
static size_t globals_size;

static int find_segments(struct dl_phdr_info *info, size_t size, void *base) {
    if (info->dlpi_addr != (uintptr_t)base)
        return 0;
    char *read_only_until = nullptr;
    char *end = nullptr;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        char *start = (char *)base + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO) {
            read_only_until = start + segment->p_memsz;
        } else if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            program_image.code = start;
            program_image.code_end = start + segment->p_memsz;
        } else if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W)) {
            globals = start;
            end = start + segment->p_memsz;
        }
    }
    if (read_only_until > globals)
        globals = read_only_until;
    globals_size = end > globals ? end - globals : 0;
    return 1;
}

void *program_load(const char *path) {
    void *handle = dlopen(path, RTLD_NOW);
    struct link_map *map = nullptr;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return nullptr;
    program_image.path = path;
    program_image.base = (const char *)map->l_addr;
    dl_iterate_phdr(find_segments, (void *)map->l_addr);
    unwind_tables_init();
    pristine = malloc(globals_size + 1);
    if (!pristine)
        return nullptr;
    memcpy(pristine, globals, globals_size);
    return handle;
}

void program_restore(void) {
    memcpy(globals, pristine, globals_size);
    sim_charge(globals_size / 512);
}
