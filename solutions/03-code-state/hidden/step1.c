// Step 1.
#include "step1.h"

static void read_digits(void *) {
    check_read((Source){"\"\\x39\\8\"", 8, .yields = true}, 8, "98", 2);
}

TEST(two_readers, "two goroutines may each read a string at once") {
    Task *other = task_start(read_digits, nullptr);
    check_read((Source){"\"\\xC3\\\\\"z", 9, .yields = true}, 8, "\xc3\\", 2);
    task_wait(other);
}

TEST(every_byte, "each of the 256 bytes can be written as an escape") {
    for (int value = 0; value < 256; value++) {
        char input[8], byte = (char)value;
        snprintf(input, sizeof input, value % 2 ? "\"\\x%02x\"" : "\"\\x%02X\"", value);
        check_read((Source){input, 6}, 6, &byte, 1);
        if (byte != 'x')
            check_read((Source){(char[]){'"', '\\', byte, '"'}, 4}, 4, &byte, 1);
    }
}
