// Step 2: a copier whose scanner runs ahead of its printer, but not too far.
#include "goroutines.h"

typedef struct {
    int count;
    chan(Page) pages;
} Scan;

static void scan_all(Scan *scan) {
    for (int number = 0; number < scan->count; number++)
        chan_send(scan->pages, scan_page(number));
}

void copy_pages(int count, int limit) {
    // Besides those in the buffer, the scanner holds one page and the printer holds one.
    Scan scan = {.count = count, .pages = chan_make(Page, limit - 2)};
    go_copy(scan_all, scan); // a copy, as the scanner may look at `count` after we have returned
    for (int printed = 0; printed < count; printed++) {
        Page page;
        chan_recv(scan.pages, &page);
        print_page(page);
    }
    chan_release(scan.pages);
}
