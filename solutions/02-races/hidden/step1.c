// Step 1.
#include "step1.h"

TEST(second_album, "a second call starts afresh, and a photo may take no time") {
    check_album(2, 0, 0);
    check_album(3, MINUTE, 0);
}
