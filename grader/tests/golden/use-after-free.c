#include <stdlib.h>

#include "go.h"

int main(void) {
    int *count = malloc(sizeof *count);
    free(count);
    go_yield();
    *count = 1;
}
