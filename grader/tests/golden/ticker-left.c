#include "go.h"

int main(void) {
    Ticker *beat = ticker_new(SECOND);
    chan_recv(beat->c, nullptr);
}
