// What the tests of step 1 share.
#pragma once

#include "given.h"

static inline void check_album(int count, int64_t time, int64_t extra) {
    int sum = 0;
    atomically {
        mock_album = (struct MockAlbum){count, time, extra};
        for (int photo = 0; photo < count; photo++)
            sum += thumbnail_size(photo);
    }
    int64_t start = time_now();
    doing("calling shrink_album(%d)", count);
    expect_eq(shrink_album(count), sum, "the sum of the sizes of all the thumbnails");
    expect_time(time_now() - start, count ? time + (count - 1) * extra : 0,
                "how long the album takes, which should be as long as its slowest photo");
}
