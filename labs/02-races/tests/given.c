// The slow work of steps 1 and 2. Its time is virtual, and it orders no goroutines.
#include "given.h"

struct MockAlbum mock_album;
EventLog mock_tickets;

int make_thumbnail(int photo) {
    // The checks come last, so that a race on the photo's number is reported as the race that it
    // is.
    time_sleep(mock_album.time + (photo % MOST_PHOTOS) * mock_album.extra);
    atomically {
        expect(photo >= 0 && photo < mock_album.count,
               "make_thumbnail(%d) was called, but the album has %d photos, numbered from 0", photo,
               mock_album.count);
        expect(!mock_album.made[photo], "make_thumbnail(%d) was called twice", photo);
        mock_album.made[photo] = true;
    }
    return thumbnail_size(photo);
}

void print_ticket(int seat, int customer) {
    log_add(&mock_tickets, seat, customer);
    time_sleep(TICKET_TIME);
}
