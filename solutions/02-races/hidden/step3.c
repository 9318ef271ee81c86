// Step 3.
#include "step3.h"

TEST(busy_day, "the books balance after any mix of orders, and two stocks share nothing") {
    int count = one_of(5, 0);
    Stock *stock = stock_new(count), *other = stock_new(77);
    Order *orders[] = {place(buyer, stock, 4), place(supplier, stock, 3), place(buyer, stock, 3),
                       place(supplier, stock, 1)};
    doing("waiting for two sales and two deliveries");
    for (int i = 0; i < 4; i++)
        count += change_by(orders[i]);
    expect_ge(count, 0, "what there was, plus what came, less what was sold");
    expect_eq(stock_count(stock), count, "the count afterwards");
    expect_eq(stock_count(other), 77, "the count of another stock");
    stock_free(stock);
    stock_free(other);
}
