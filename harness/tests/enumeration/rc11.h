// Small random programs of atomics, and the outcomes that the axioms of RC11 allow them.
#pragma once

#include <stdint.h>

enum { LITMUS_THREADS = 4, LITMUS_CELLS = 2, LITMUS_LENGTH = 10 };

// A SWAP is a compare-exchange from 0. Instruction i writes i + 1, so a value names its store.
typedef enum { LOAD, STORE, EXCHANGE, SWAP, FENCE } LitmusKind;

typedef struct {
    int thread, cell, order;
    LitmusKind kind;
} LitmusInstruction;

typedef struct {
    int length;
    LitmusInstruction code[LITMUS_LENGTH]; // each thread's in its own order
} Litmus;

// An outcome has four bits for what each instruction read, then four for each cell's last value.
static inline uint64_t outcome_part(int index, uint64_t value) {
    return value << 4 * index;
}

// Calls `allow` for each consistent execution, found by trying every one.
void rc11_outcomes(const Litmus *litmus, void (*allow)(uint64_t outcome));
