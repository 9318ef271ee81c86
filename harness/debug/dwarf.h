// The program's debugging information, for the files of this folder.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

// Opens it at first use. Returns nullptr if the program has none.
Dwarf *program_dwarf(void);

// Finds the scopes around a pc, innermost first, and returns how many. The caller frees them.
int program_scopes(const void *pc, Dwarf_Die **scopes);

static inline Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static inline bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

static inline Dwarf_Word size_of(Dwarf_Die *type) {
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

// The insides of locks and of library types mean nothing to the reader.
static inline bool is_opaque(Dwarf_Die *type) {
    static const char *const prefixes[] = {"chanlab_", "__", "pthread_", "sem_t", "mtx_t", "cnd_t"};
    for (Dwarf_Die layer = *type;;) {
        const char *name = dwarf_diename(&layer);
        for (size_t i = 0; name && i < sizeof prefixes / sizeof *prefixes; i++)
            if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
                return true;
        if (dwarf_tag(&layer) != DW_TAG_typedef || !type_of(&layer, &layer))
            return false;
    }
}

static inline bool is_char(Dwarf_Die *type) {
    Dwarf_Die plain;
    const char *name = dwarf_peel_type(type, &plain) == 0 ? dwarf_diename(&plain) : nullptr;
    return name && strcmp(name, "char") == 0;
}

// If a pointer type is a chan(T), finds T. See include/chanlab/macros.h for the disguise.
static inline bool element_type_of(Dwarf_Die *pointer, Dwarf_Die *element) {
    Dwarf_Die function;
    Dwarf_Die die;
    if (!type_of(pointer, &function) || dwarf_tag(&function) != DW_TAG_subroutine_type ||
        dwarf_child(&function, &die) != 0 || !type_of(&die, &die) || !type_of(&die, &die))
        return false;
    const char *takes = dwarf_diename(&die);
    return takes && strcmp(takes, "chanlab_chan") == 0 && type_of(&function, &die) &&
           type_of(&die, element);
}
