// Step 3.
#include "step3.h"

TEST(one_at_a_time, "calls that do not overlap count rightly") {
    Stock *stock = stock_new(3);
    doing("adding 2 to a stock of 3, and then selling 6 and 5");
    restock(stock, 2);
    expect(!sell(stock, 6), "there are only 5, but 6 were sold");
    expect_eq(stock_count(stock), 5, "the count after a sale was refused");
    expect(sell(stock, 5), "there are 5, but a sale of 5 was refused");
    expect_eq(stock_count(stock), 0, "the count after all were sold");
    stock_free(stock);
}

TEST(two_deliveries, "two deliveries at once are both counted") {
    Stock *stock = stock_new(10);
    doing("adding 1 and 2 to a stock of 10, at the same time");
    Order *other = place(supplier, stock, 2);
    restock(stock, 1);
    task_wait(other->task);
    expect_eq(stock_count(stock), 13, "the count after both deliveries");
    stock_free(stock);
}

TEST(last_item, "the last item is sold once") {
    Stock *stock = stock_new(1);
    doing("selling the last item to two buyers at the same time");
    Order *a = place(buyer, stock, 1), *b = place(buyer, stock, 1);
    expect_eq(-change_by(a) - change_by(b), 1, "how many buyers got the last item");
    expect_eq(stock_count(stock), 0, "the count afterwards");
    stock_free(stock);
}

TEST(sale_and_delivery, "a sale and a delivery at once are both counted") {
    Stock *stock = stock_new(10);
    doing("selling 3 from a stock of 10 and adding 5, while reading the count");
    Order *sale = place(buyer, stock, 3), *delivery = place(supplier, stock, 5);
    int seen = stock_count(stock);
    expect(seen == 10 || seen == 7 || seen == 15 || seen == 12,
           "the count can only be 10, 7, 15 or 12, but stock_count returned %d", seen);
    expect(change_by(sale) != 0, "there were always enough, but the sale was refused");
    task_wait(delivery->task);
    expect_eq(stock_count(stock), 12, "the count after both");
    stock_free(stock);
}

TEST(refused_sale, "a sale that is refused leaves no trace, even for a moment") {
    Stock *stock = stock_new(4);
    doing("selling 9, 1 and 2 from a stock of 4 at the same time, while reading the count");
    Order *big = place(buyer, stock, 9), *a = place(buyer, stock, 1), *b = place(buyer, stock, 2);
    expect_ge(stock_count(stock), 1, "the count meanwhile");
    expect(change_by(big) == 0, "there were never 9, but 9 were sold");
    expect(change_by(a) && change_by(b), "there were enough for 1 and 2, but one was refused");
    expect_eq(stock_count(stock), 1, "the count afterwards");
    stock_free(stock);
}
