// TCP for programs on the live scheduler (`chanlab run`). A call that has to wait parks only its
// goroutine. A call that fails returns NULL or -1 and sets errno. The manual is
// docs/learners/live.md.
#pragma once

#include "go.h"

#pragma GCC visibility push(default)

// A listener or a connection. Any number of goroutines may use one at the same time.
typedef struct chanlab_socket Socket;

// An address is "host:port" or "[IPv6 address]:port". An empty host means 127.0.0.1, so only
// "0.0.0.0:port" listens on every interface. Listening on port 0 picks a free port.
Socket *tcp_listen(const char *address) CHANLAB_NAME(tcp_listen);
Socket *tcp_accept(Socket *listener) CHANLAB_NAME(tcp_accept);
Socket *tcp_dial(const char *address) CHANLAB_NAME(tcp_dial);
Socket *tcp_dial_timeout(const char *address, int64_t duration) CHANLAB_NAME(tcp_dial_timeout);
int tcp_port(Socket *s) CHANLAB_NAME(tcp_port); // this end's

// Waits for at least one byte, and returns how many it stored: 0 once the peer has sent its last.
long tcp_read(Socket *s, void *buffer, size_t size) CHANLAB_NAME(tcp_read);

// Writes all the bytes and returns their number. Two goroutines' writes are never interleaved.
long tcp_write(Socket *s, const void *bytes, size_t size) CHANLAB_NAME(tcp_write);

// Once time_now() reaches `when`, calls fail with ETIMEDOUT, waiting ones too. 0 means never.
void tcp_set_deadline(Socket *s, int64_t when) CHANLAB_NAME(tcp_set_deadline);

// Tells the peer that no more is coming. Reading still works.
void tcp_close_write(Socket *s) CHANLAB_NAME(tcp_close_write);

// Ends both directions. Calls fail with ECANCELED, waiting ones too. Closing twice is harmless.
void tcp_close(Socket *s) CHANLAB_NAME(tcp_close);

// Closes the socket and frees it, once no goroutine will use it again. NULL is ignored.
void tcp_free(Socket *s) CHANLAB_NAME(tcp_free);

#pragma GCC visibility pop
