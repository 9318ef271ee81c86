// Marks the part of a skeleton that is left to the learner.
#pragma once

// Fails the test with a message that says what to write. Delete the call once that is written.
__attribute__((noreturn, visibility("default"))) void
todo(const char *what) __asm__("chanlab_todo");
