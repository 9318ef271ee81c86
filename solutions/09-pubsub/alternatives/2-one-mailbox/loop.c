// Every call is a message in one buffered mailbox and waits for its answer. The loop frees the
// server itself, so server_free has nothing to wait for.
#include <stdlib.h>

#include "containers.h"
#include "pubsub.h"

typedef struct {
    enum { SUBSCRIBE, PUBLISH, CANCEL } kind;
    chan(Event) c;
    Event e;
    chan(PubSubResult) reply;
} Message;

struct Server {
    chan(Message) mailbox;
};

static PubSubResult handle(ChannelSet *subscribers, Message m) {
    if (m.kind == SUBSCRIBE)
        return set_add(subscribers, m.c) ? PUBSUB_OK : PUBSUB_ALREADY_SUBSCRIBED;
    if (m.kind == PUBLISH) {
        for (int i = 0; i < subscribers->count; i++)
            chan_send(subscribers->channels[i], m.e);
        return PUBSUB_OK;
    }
    if (!set_remove(subscribers, m.c))
        return PUBSUB_NOT_SUBSCRIBED;
    chan_close(m.c);
    return PUBSUB_OK;
}

static void loop(Server *s) {
    ChannelSet subscribers = {};
    for (Message m; chan_recv(s->mailbox, &m);)
        chan_send(m.reply, handle(&subscribers, m));
    for (int i = 0; i < subscribers.count; i++)
        chan_close(subscribers.channels[i]);
    set_free(&subscribers);
    chan_release(s->mailbox);
    free(s);
}

Server *server_new(void) {
    Server *s = malloc(sizeof *s);
    s->mailbox = chan_make(Message, 4);
    go(loop, s);
    return s;
}

static PubSubResult call(Server *s, Message m) {
    m.reply = chan_make(PubSubResult, 1);
    defer(chan_release, m.reply);
    chan_send(s->mailbox, m);
    PubSubResult result;
    chan_recv(m.reply, &result);
    return result;
}

PubSubResult subscribe(Server *s, chan(Event) c) {
    return call(s, (Message){.kind = SUBSCRIBE, .c = c});
}

void publish(Server *s, Event e) {
    call(s, (Message){.kind = PUBLISH, .e = e});
}

PubSubResult cancel(Server *s, chan(Event) c) {
    return call(s, (Message){.kind = CANCEL, .c = c});
}

void server_free(Server *s) {
    chan_close(s->mailbox);
}
