// The scanner shares the caller's struct, so the caller waits for it as in step 1.
#include "goroutines.h"

typedef struct {
    int count;
    chan(Page) pages;
    chan(bool) done;
} Scan;

static void scan_all(Scan *scan) {
    for (int number = 0; number < scan->count; number++)
        chan_send(scan->pages, scan_page(number));
    chan_send(scan->done, true);
}

void copy_pages(int count, int limit) {
    Scan scan = {count, chan_make(Page, limit - 2), chan_make(bool, 0)};
    go(scan_all, &scan);
    for (int printed = 0; printed < count; printed++) {
        Page page;
        chan_recv(scan.pages, &page);
        print_page(page);
    }
    chan_recv(scan.done, nullptr);
    chan_release(scan.pages);
    chan_release(scan.done);
}
