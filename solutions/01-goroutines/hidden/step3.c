// Step 3.
#include <limits.h>

#include "step3.h"

TEST(any_int, "no value is special, and the sum may be larger than an int") {
    static const int extremes[] = {INT_MAX, INT_MAX, -999, INT_MIN, INT_MAX};
    check_together((Sensor){extremes, 5}, one_of(1, 0), one_of(1, 3));
}
