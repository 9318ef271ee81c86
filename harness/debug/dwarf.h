// The program's debugging information, for the files of this folder.
#pragma once

#include <elfutils/libdw.h>

// Opens it at first use. Returns NULL if the program has none.
Dwarf *program_dwarf(void);

// Finds the scopes around a pc, innermost first, and returns how many. The caller frees them.
int program_scopes(const void *pc, Dwarf_Die **scopes);
