// Step 1.
#include "step1.h"

TEST(two_photos, "each photo gets one thumbnail, and their sizes are added up") {
    check_album(2, SECOND, 0);
}

TEST(side_by_side, "the thumbnails are made at the same time") {
    check_album(one_of(3, 1, 0), SECOND, 100 * MILLISECOND);
}

TEST(big_album, "a thousand photos take no longer than one", .schedules = 2) {
    check_album(MOST_PHOTOS, SECOND, 0);
}
