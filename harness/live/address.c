#include "live/address.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sanitizer/race.h"

void close_quietly(int fd) {
    int before = errno;
    race_look_away();
    close(fd);
    race_look_back();
    errno = before;
}

struct addrinfo *address_resolve(const char *address) {
    const char *colon = address ? strrchr(address, ':') : nullptr;
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    char host[NI_MAXHOST] = "127.0.0.1";
    if (!digits || colon[1 + digits] || strtoul(colon + 1, nullptr, 10) > UINT16_MAX ||
        colon - address >= NI_MAXHOST) {
        errno = EINVAL;
        return nullptr;
    }
    size_t length = colon - address;
    if (length > 2 && address[0] == '[' && colon[-1] == ']') {
        address++;
        length -= 2;
    }
    if (length > 0)
        *(char *)mempcpy(host, address, length) = '\0';

    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = nullptr;
    int problem = getaddrinfo(host, colon + 1, &wanted, &found);
    if (problem && problem != EAI_SYSTEM)
        errno = problem == EAI_MEMORY ? ENOMEM : EHOSTUNREACH;
    return problem ? nullptr : found;
}

int address_socket(const struct addrinfo *at) {
    return socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int listen_at(const struct addrinfo *at) {
    int fd = address_socket(at);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, at->ai_addr, at->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    close_quietly(fd);
    return -1;
}

int address_listen(const char *address) {
    struct addrinfo *found = address_resolve(address);
    int fd = -1;
    for (const struct addrinfo *at = found; at && fd < 0; at = at->ai_next)
        fd = listen_at(at);
    if (found)
        freeaddrinfo(found);
    return fd;
}

int address_port(int fd) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } own = {0};
    if (getsockname(fd, &own.any, &(socklen_t){sizeof own}) != 0)
        return -1;
    return ntohs(own.any.sa_family == AF_INET6 ? own.v6.sin6_port : own.v4.sin_port);
}
