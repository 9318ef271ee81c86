// Sets sim's `subject` to one of a loaded program's tests, or to its main.
#pragma once

#include "gotest.h"
#include "runner/options.h"

const struct chanlab_test *subject_use_test(void *program, const char *name);
void subject_use_main(void *program, const Options *options);
