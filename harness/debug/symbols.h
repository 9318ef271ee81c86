// From addresses to the program's source, by its DWARF. These allocate and are not for use in a
// signal handler, except symbols_in_program.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "debug/stack.h"

typedef struct {
    const char *path;
    const char *base; // what the file's addresses are relative to
    const char *code, *code_end;
} ProgramImage;

extern ProgramImage program_image; // whoever loads the program fills this in

// How source files are read: fopen, except in a process that may not open files.
extern FILE *(*symbols_open_source)(const char *path, const char *mode);

static inline bool symbols_in_program(const void *pc) {
    return (const char *)pc >= program_image.code && (const char *)pc < program_image.code_end;
}

typedef struct {
    const char *function, *file; // "?" if unknown
    int line, column;
} SourcePlace;

// The call that a return address follows.
SourcePlace symbols_place(const void *return_address);
const char *symbols_function(const void *entry);

// That call, and then those that the optimiser has folded into the same frame. Returns how many.
constexpr int MAX_INLINED = 12;
int symbols_places(const void *return_address, SourcePlace places[MAX_INLINED]);

// Writes an expression for the address, such as "bank.accounts[1].balance" or "s->count", from the
// globals and from the variables in these frames. `block` is the start of the allocation that holds
// the address, or nullptr. Returns false if no variable leads there.
bool symbols_variable(const void *address, const void *block, const FrameChain *chains, int count,
                      char *name, size_t size);

// Writes what the line at `made_at` assigns its new channel or timer to, or "" if it does not.
void symbols_assigned_name(const void *made_at, char *name, size_t size);

typedef uint64_t TypeId; // 0 if unknown

// The type that a channel carries, as told by a global or a variable in these frames that holds it.
TypeId symbols_element_type(const void *channel, FrameChain chain);

// Writes the value at an address as text, cut short to fit. It follows a pointer only to bytes that
// `may_read` allows.
typedef bool MayRead(const void *address);
void symbols_value(TypeId id, const void *address, size_t size, MayRead *may_read, char *text,
                   size_t room);
