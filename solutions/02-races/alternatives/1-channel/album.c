// Nothing is shared: each size comes back on a channel.
#include "races.h"

typedef struct {
    int photo;
    chan(int) sizes;
} Job;

static void shrink(Job *job) {
    chan_send(job->sizes, make_thumbnail(job->photo));
}

int shrink_album(int count) {
    chan(int) sizes = chan_make(int, 0);
    for (int i = 0; i < count; i++)
        go_copy(shrink, (Job){i, sizes});
    int total = 0;
    for (int i = 0; i < count; i++) {
        int size;
        chan_recv(sizes, &size);
        total += size;
    }
    chan_release(sizes);
    return total;
}
