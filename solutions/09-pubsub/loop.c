// Step 2: a server whose state belongs to one goroutine. No locks in this file.
#include <stdlib.h>

#include "containers.h"
#include "pubsub.h"

typedef struct {
    chan(Event) c;
    chan(PubSubResult) reply;
} Request;

// All unbuffered: when a send returns, the loop has taken it, so calls cannot overtake each other.
struct Server {
    chan(Event) publish;
    chan(Request) subscribe;
    chan(Request) cancel;
    chan(Token) quit;
    chan(Token) done;
};

static void loop(void *arg) {
    Server *s = arg;
    ChannelSet subscribers = {};
    for (;;) {
        Event e;
        Request r;
        switch (chan_select(on_recv(s->publish, &e), on_recv(s->subscribe, &r),
                            on_recv(s->cancel, &r), on_recv(s->quit, nullptr))) {
        case 0:
            for (int i = 0; i < subscribers.count; i++)
                chan_send(subscribers.channels[i], e);
            break;
        case 1:
            chan_send(r.reply, set_add(&subscribers, r.c) ? PUBSUB_OK : PUBSUB_ALREADY_SUBSCRIBED);
            break;
        case 2: {
            bool known = set_remove(&subscribers, r.c);
            if (known)
                chan_close(r.c);
            chan_send(r.reply, known ? PUBSUB_OK : PUBSUB_NOT_SUBSCRIBED);
            break;
        }
        case 3:
            for (int i = 0; i < subscribers.count; i++)
                chan_close(subscribers.channels[i]);
            set_free(&subscribers);
            chan_close(s->done);
            return;
        }
    }
}

Server *server_new(void) {
    Server *s = malloc(sizeof *s);
    s->publish = chan_make(Event, 0);
    s->subscribe = chan_make(Request, 0);
    s->cancel = chan_make(Request, 0);
    s->quit = chan_make(Token, 0);
    s->done = chan_make(Token, 0);
    go(loop, s);
    return s;
}

static PubSubResult ask(chan(Request) requests, chan(Event) c) {
    chan(PubSubResult) reply = chan_make(PubSubResult, 0);
    chan_send(requests, (Request){c, reply});
    PubSubResult result;
    chan_recv(reply, &result);
    chan_release(reply);
    return result;
}

PubSubResult subscribe(Server *s, chan(Event) c) {
    return ask(s->subscribe, c);
}

void publish(Server *s, Event e) {
    chan_send(s->publish, e);
}

PubSubResult cancel(Server *s, chan(Event) c) {
    return ask(s->cancel, c);
}

void server_free(Server *s) {
    chan_close(s->quit);
    chan_recv(s->done, nullptr); // until then the loop may still use s and its channels
    chan_release(s->publish);
    chan_release(s->subscribe);
    chan_release(s->cancel);
    chan_release(s->quit);
    chan_release(s->done);
    free(s);
}
