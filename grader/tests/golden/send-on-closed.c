#include "go.h"

int main(void) {
    chan(int) results = chan_make(int, 1);
    chan_close(results);
    chan_send(results, 1);
}
