// Where the program's code is loaded.
//
// It is apart from symbols.c, so that capturing stacks does not need libdw.
#include "debug/symbols.h"

ProgramImage program_image;
FILE *(*symbols_open_source)(const char *path, const char *mode) = fopen;
