// The slow devices of steps 1 to 3. Their time is virtual, and they order no goroutines.
#include "given.h"

struct MockScreen mock_screen;
struct MockCopier mock_copier;

void sort_list(List *list) {
    gauge_enter(&mock_screen.sorts);
    time_sleep(mock_screen.sort_time);
    int *v = list->values;
    for (int end = 1; end < list->count; end++)
        for (int i = end; i > 0 && v[i - 1] > v[i]; i--) {
            int larger = v[i - 1];
            v[i - 1] = v[i];
            v[i] = larger;
        }
    gauge_leave(&mock_screen.sorts);
}

void draw_window(void) {
    gauge_enter(&mock_screen.draws);
    time_sleep(mock_screen.draw_time);
    gauge_leave(&mock_screen.draws);
}

static int image_of(int number) {
    return 7 * number + 100;
}

static void check_scan(const struct MockCopier *c, int number) {
    expect(c->scans_begun < c->count, "there are %d pages, but scan_page(%d) was called after them",
           c->count, number);
    expect(c->scans_begun == c->scans_ended, "two pages are being scanned at once");
    expect_eq(number, c->scans_begun, "the number of the page scanned next");
    int in_memory = c->scans_begun + 1 - c->prints_ended;
    expect(in_memory <= c->limit,
           "the limit is %d, but scanning page %d makes %d pages in memory: the printer's page and "
           "the scanner's page count too",
           c->limit, number, in_memory);
}

Page scan_page(int number) {
    atomically {
        if (mock_copier.limit)
            check_scan(&mock_copier, number);
        mock_copier.scans_begun++;
    }
    time_sleep(mock_copier.scan_time(number));
    atomically {
        mock_copier.scans_ended++;
    }
    return (Page){number, image_of(number)};
}

void print_page(Page page) {
    expect(page.image == image_of(page.number),
           "print_page was given a page that scan_page did not return");
    atomically {
        if (mock_copier.limit) {
            expect(mock_copier.prints_begun == mock_copier.prints_ended,
                   "two pages are being printed at once");
            expect_eq(page.number, mock_copier.prints_begun, "the number of the page printed next");
        }
        mock_copier.prints_begun++;
    }
    time_sleep(mock_copier.print_time(page.number));
    atomically {
        mock_copier.prints_ended++;
    }
}

bool sensor_read(Sensor *sensor, int *reading) {
    if (sensor->interval)
        time_sleep(sensor->interval);
    if (sensor->next == sensor->count)
        return false;
    *reading = sensor->readings[sensor->next++];
    return true;
}
