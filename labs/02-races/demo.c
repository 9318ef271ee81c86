// Puts the three repaired programs under load, and checks their books.
#include <stdio.h>

#include "races.h"

constexpr int PHOTOS = 200, FANS = 40, TILLS = 4, ROUNDS = 500;

static void require(bool right, const char *what) {
    if (!right)
        panic("the demo went wrong: %s", what);
}

int make_thumbnail(int photo) {
    time_sleep(20 * MILLISECOND);
    return photo + 1;
}

static void show_album(void) {
    int64_t start = time_now();
    int bytes = shrink_album(PHOTOS);
    printf("1. %d thumbnails of 20 ms each took %d ms, and add up to %d bytes.\n", PHOTOS,
           (int)((time_now() - start) / MILLISECOND), bytes);
    require(bytes == PHOTOS * (PHOTOS + 1) / 2, "the sizes do not add up");
}

static WaitGroup running;
static Hall *hall;

void print_ticket(int seat, int customer) {
    time_sleep(50 * MILLISECOND);
}

static void rush(const int *fan) {
    for (int seat = 0; seat < SEATS && book_seat(hall, seat, *fan) != SEAT_OK;)
        seat++;
    wg_done(&running);
}

static void show_hall(void) {
    hall = hall_new();
    wg_add(&running, FANS);
    for (int fan = 1; fan <= FANS; fan++)
        go_copy(rush, fan);
    wg_wait(&running);
    printf("2. %d fans rushed for %d seats. The lucky ones:", FANS, SEATS);
    int seated = 0;
    for (int fan = 1; fan <= FANS; fan++)
        if (find_seat(hall, fan) >= 0) {
            printf(" %d", fan);
            seated++;
        }
    printf("\n");
    require(seated == SEATS, "a seat is empty");
    hall_free(hall);
}

static Stock *stock;

static void run_till(int *sold) {
    for (int round = 0; round < ROUNDS; round++) {
        restock(stock, 2);
        *sold += sell(stock, 3) ? 3 : 0;
    }
    wg_done(&running);
}

static void show_stock(void) {
    stock = stock_new(0);
    int sold_at[TILLS] = {}, sold = 0, delivered = 2 * TILLS * ROUNDS;
    wg_add(&running, TILLS);
    for (int till = 0; till < TILLS; till++)
        go(run_till, &sold_at[till]);
    wg_wait(&running);
    for (int till = 0; till < TILLS; till++)
        sold += sold_at[till];
    int left = stock_count(stock);
    printf("3. %d tills took in %d items and sold %d, which leaves %d.\n", TILLS, delivered, sold,
           left);
    require(left >= 0 && sold + left == delivered, "the books do not balance");
    stock_free(stock);
}

int main(void) {
    show_album();
    show_hall();
    show_stock();
}
