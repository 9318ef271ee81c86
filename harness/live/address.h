// "host:port" addresses, as gonet.h describes them. Nothing here parks a goroutine.
#pragma once

#include <netdb.h>

// Returns a list for freeaddrinfo, or nullptr with errno set.
struct addrinfo *address_resolve(const char *address);

// These return a socket that does not block, or -1 with errno set.
int address_socket(const struct addrinfo *at);
int address_listen(const char *address);

int address_port(int fd); // this end's, or -1

// Keeps errno, and keeps the race detector from taking this for a write.
void close_quietly(int fd);
