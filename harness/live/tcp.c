// TCP sockets. Each call tries the system call, and waits in the poller if that would block.
//
// The descriptor is closed only by tcp_free, so a call that is under way never finds its number in
// use for another file.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "gonet.h"
#include "live/address.h"
#include "live/include/errno.h"
#include "live/poller.h"

struct chanlab_socket {
    Pollable pollable;
    int fd; // -1 once it is freed
    bool closed;
    int64_t deadline;
    Mutex reading, writing; // accepting counts as reading
    bool drained;           // the last read emptied it, so the next waits for an event first
    Socket *next_free;
};

// Sockets are used again, oldest first so that a use after tcp_free is likely to be noticed.
static unsigned lock;
static Socket *oldest_free, *newest_free;

static void check(const Socket *s) {
    if (!s)
        sched_fail(failure_null_socket());
    if (PEEK(s->fd) < 0)
        sched_fail(failure_freed_socket());
}

// Takes the descriptor over, even if it fails.
static Socket *wrap(int fd) {
    os_lock(&lock);
    Socket *s = oldest_free != newest_free ? oldest_free : nullptr;
    if (s)
        oldest_free = s->next_free;
    os_unlock(&lock);
    race_look_away();
    s = s ? s : calloc(1, sizeof *s);
    race_look_back();
    if (!s) {
        close_quietly(fd);
        return nullptr;
    }
    s->fd = fd;
    s->closed = s->drained = false;
    s->deadline = NEVER;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (poller_add(fd, &s->pollable))
        return s;
    tcp_free(s);
    return nullptr;
}

// Returns false, with errno set, if calls on s must now fail.
static bool usable(const Socket *s) {
    int64_t deadline = PEEK(s->deadline);
    if (PEEK(s->closed))
        errno = ECANCELED;
    else if (deadline != NEVER && deadline <= sched_now())
        errno = ETIMEDOUT;
    else
        return true;
    return false;
}

// After a system call has failed: waits if that may help, and returns whether to try again.
static bool retry(Socket *s, Readiness *side) {
    if (errno == EAGAIN)
        readiness_wait(side, PEEK(s->deadline));
    else if (errno != EINTR && !PEEK(s->closed))
        return false;
    return usable(s);
}

// Asking again says how the first attempt is getting on.
static bool try_connect(int fd, const struct addrinfo *at) {
    if (connect(fd, at->ai_addr, at->ai_addrlen) == 0 || errno == EISCONN)
        return true;
    if (errno == EINPROGRESS || errno == EALREADY)
        errno = EAGAIN;
    return false;
}

static Socket *connect_to(int fd, const struct addrinfo *at, int64_t deadline) {
    // Before it is watched, because a socket that is not connecting counts as hung up.
    if (!try_connect(fd, at) && errno != EAGAIN) {
        close_quietly(fd);
        return nullptr;
    }
    Socket *s = wrap(fd);
    if (!s)
        return nullptr;
    s->deadline = deadline;
    while (!try_connect(fd, at)) {
        if (!retry(s, &s->pollable.write)) {
            tcp_free(s);
            return nullptr;
        }
    }
    s->deadline = NEVER;
    return s;
}

// Tries each of the host's addresses.
static Socket *dial(const char *address, int64_t deadline) {
    struct addrinfo *found = address_resolve(address);
    Socket *s = nullptr;
    for (const struct addrinfo *at = found; at && !s; at = at->ai_next) {
        int fd = address_socket(at);
        s = fd < 0 ? nullptr : connect_to(fd, at, deadline);
    }
    if (found)
        freeaddrinfo(found);
    return s;
}

Socket *tcp_listen(const char *address) {
    int fd = address_listen(address);
    return fd < 0 ? nullptr : wrap(fd);
}

Socket *tcp_dial(const char *address) {
    return dial(address, NEVER);
}

Socket *tcp_dial_timeout(const char *address, int64_t duration) {
    return dial(address, deadline_after(duration));
}

Socket *tcp_accept(Socket *listener) {
    check(listener);
    mutex_lock(&listener->reading);
    int fd = -1;
    for (bool go_on = usable(listener); go_on;) {
        fd = accept4(listener->fd, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
        go_on = fd < 0 && (errno == ECONNABORTED || retry(listener, &listener->pollable.read));
    }
    mutex_unlock(&listener->reading);
    return fd < 0 ? nullptr : wrap(fd);
}

int tcp_port(Socket *s) {
    check(s);
    return address_port(s->fd);
}

long tcp_read(Socket *s, void *buffer, size_t size) {
    check(s);
    mutex_lock(&s->reading);
    if (s->drained && size > 0 && usable(s) && !PEEK(s->pollable.hung_up))
        readiness_wait(&s->pollable.read, PEEK(s->deadline));
    long count = -1;
    for (bool go_on = usable(s); go_on;) {
        count = size ? recv(s->fd, buffer, size, 0) : 0;
        go_on = count < 0 && retry(s, &s->pollable.read);
    }
    if (count == 0 && PEEK(s->closed)) { // our own shutdown, and not the peer's
        count = -1;
        errno = ECANCELED;
    }
    s->drained = count > 0 && (size_t)count < size;
    mutex_unlock(&s->reading);
    return count;
}

long tcp_write(Socket *s, const void *bytes, size_t size) {
    check(s);
    mutex_lock(&s->writing);
    bool ok = usable(s);
    for (size_t done = 0; ok && done < size;) {
        long count = send(s->fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (count >= 0)
            done += count;
        else
            ok = retry(s, &s->pollable.write);
    }
    mutex_unlock(&s->writing);
    return ok ? (long)size : -1;
}

static void notify_both(Socket *s) {
    readiness_notify(&s->pollable.read);
    readiness_notify(&s->pollable.write);
}

void tcp_set_deadline(Socket *s, int64_t when) {
    check(s);
    POKE(s->deadline, when ? when : NEVER);
    notify_both(s);
}

void tcp_close_write(Socket *s) {
    check(s);
    shutdown(s->fd, SHUT_WR);
}

void tcp_close(Socket *s) {
    check(s);
    int before = errno;
    if (!__atomic_exchange_n(&s->closed, true, __ATOMIC_SEQ_CST)) {
        shutdown(s->fd, SHUT_RDWR);
        notify_both(s);
    }
    errno = before;
}

void tcp_free(Socket *s) {
    if (!s)
        return;
    tcp_close(s);
    mutex_lock(&s->reading); // lets the calls that were waiting leave
    mutex_lock(&s->writing);
    close_quietly(s->fd);
    POKE(s->fd, -1);
    mutex_unlock(&s->writing);
    mutex_unlock(&s->reading);

    os_lock(&lock);
    *(oldest_free ? &newest_free->next_free : &oldest_free) = s;
    newest_free = s;
    os_unlock(&lock);
}
