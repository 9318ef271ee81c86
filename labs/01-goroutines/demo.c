// Runs the four steps against devices that take real time, and prints what each one gained.
#include <stdio.h>
#include <stdlib.h>

#include "goroutines.h"

static int ms_since(int64_t start) {
    return (int)((time_now() - start) / MILLISECOND);
}

static void require(bool right, const char *what) {
    if (!right)
        panic("the demo went wrong: %s", what);
}

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

void sort_list(List *list) {
    time_sleep(120 * MILLISECOND);
    qsort(list->values, list->count, sizeof(int), compare);
}

void draw_window(void) {
    time_sleep(80 * MILLISECOND);
}

static void show_background(void) {
    int v[] = {3, 1, 2};
    int64_t start = time_now();
    sort_and_draw(&(List){v, 3});
    printf("1. A sort of 120 ms and a drawing of 80 ms took %d ms together.\n", ms_since(start));
    require(v[0] == 1 && v[1] == 2 && v[2] == 3, "the list is not sorted");
}

constexpr int PAGES = 20;
static int printed;

Page scan_page(int number) {
    time_sleep(10 * MILLISECOND);
    return (Page){.number = number};
}

void print_page(Page page) {
    require(page.number == printed++, "a page is out of order");
    time_sleep((page.number % 5 == 0 ? 45 : 1) * MILLISECOND);
}

static void show_copier(void) {
    printf("2. Copying %d pages, on a printer that is slow at every fifth:\n", PAGES);
    for (int limit = 2; limit <= 16; limit *= 2) {
        printed = 0;
        int64_t start = time_now();
        copy_pages(PAGES, limit);
        printf("   with room for %2d pages, %d ms\n", limit, ms_since(start));
        require(printed == PAGES, "a page is missing");
    }
}

struct Sensor {
    int degrees;
    chan(int) readings;
};

bool sensor_read(Sensor *sensor, int *reading) {
    *reading = sensor->degrees--;
    return *reading >= -3;
}

static void run_sensor(Sensor *sensor) {
    send_readings(sensor, sensor->readings);
}

static void show_readings(void) {
    Sensor sensor = {9, chan_make(int, 0)};
    go_copy(run_sensor, sensor);
    Summary s = summarize(sensor.readings);
    chan_release(sensor.readings);
    require(s.count == 13 && s.sum == 39, "the summary is wrong");
    printf("3. As it cooled from 9 to -3 degrees, %d readings averaged %.1f.\n", s.count,
           (double)s.sum / s.count);
}

constexpr int SHOPS = 4;

typedef struct {
    int price, delay_ms;
    chan(int) quotes;
    WaitGroup *asking;
} Shop;

static void ask(Shop *shop) {
    time_sleep(shop->delay_ms * MILLISECOND);
    require(offer(shop->quotes, shop->price), "an offer failed though there was room");
    wg_done(shop->asking);
}

static void show_quotes(void) {
    chan(int) quotes = chan_make(int, SHOPS);
    WaitGroup asking = {};
    wg_add(&asking, SHOPS);
    for (int i = 0; i < SHOPS; i++)
        go_copy(ask, (Shop){50 - 3 * i, 20 + 60 * i, quotes, &asking});
    int prices[SHOPS];
    int count = collect(quotes, prices, SHOPS, 110 * MILLISECOND);
    printf("4. Of %d shops, %d answered within 110 ms:", SHOPS, count);
    for (int i = 0; i < count; i++)
        printf(" $%d", prices[i]);
    printf("\n");
    wg_wait(&asking);
    require(count + chan_len(quotes) == SHOPS, "a price was lost");
    chan_release(quotes);
}

int main(void) {
    show_background();
    show_copier();
    show_readings();
    show_quotes();
}
