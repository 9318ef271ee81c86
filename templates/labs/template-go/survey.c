// Step 1: ask every host at once.
#include "survey.h"

#include "todo.h"

int count_up(int hosts, Probe probe) {
    // TODO: start a goroutine for each host, and collect their answers.
    todo("probe every host at once, and count those that are up");
}
