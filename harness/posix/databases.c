// Users, groups and the network's names. Each look-up returns the library's one record, and each
// database has one position for those who list it.
#include <grp.h>
#include <netdb.h>
#include <pwd.h>
#include <utmpx.h>

#include "posix/unsafe.h"

#define LOOK_UP(record, name, parameters, ...)                                                     \
    UNSAFE_RESULT(OWN_STATE, #name "_r", struct record, RECORD, name, parameters, name(__VA_ARGS__))

LOOK_UP(passwd, getpwnam, (const char *name), name)
LOOK_UP(passwd, getpwuid, (uid_t id), id)
LOOK_UP(group, getgrnam, (const char *name), name)
LOOK_UP(group, getgrgid, (gid_t id), id)
LOOK_UP(servent, getservbyname, (const char *name, const char *protocol), name, protocol)
LOOK_UP(servent, getservbyport, (int port, const char *protocol), port, protocol)
LOOK_UP(protoent, getprotobyname, (const char *name), name)
LOOK_UP(protoent, getprotobynumber, (int number), number)
LOOK_UP(netent, getnetbyname, (const char *name), name)
LOOK_UP(netent, getnetbyaddr, (uint32_t network, int type), network, type)

// The _r forms share the position too, so they are no alternative.
#define LISTING(record, suffix, parameters, ...)                                                   \
    static HiddenState suffix;                                                                     \
    UNSAFE_RESULT(reset_by(end##suffix, &(suffix)), nullptr, struct record, RECORD, get##suffix,   \
                  (void), get##suffix())                                                           \
    UNSAFE_VOID(&(suffix), nullptr, set##suffix, parameters, set##suffix(__VA_ARGS__))             \
    UNSAFE_VOID(&(suffix), nullptr, end##suffix, (void), end##suffix())

LISTING(passwd, pwent, (void))
LISTING(group, grent, (void))
LISTING(hostent, hostent, (int stay_open), stay_open)
LISTING(netent, netent, (int stay_open), stay_open)
LISTING(protoent, protoent, (int stay_open), stay_open)
LISTING(servent, servent, (int stay_open), stay_open)
LISTING(utmpx, utxent, (void))

#define LOGIN_RECORD(name)                                                                         \
    UNSAFE_RESULT(reset_by(endutxent, &utxent), nullptr, struct utmpx, RECORD, name,               \
                  (const struct utmpx *like), name(like))

LOGIN_RECORD(getutxid)
LOGIN_RECORD(getutxline)
LOGIN_RECORD(pututxline)
