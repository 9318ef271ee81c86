// /debug/pprof/, with the paths and parameters of Go's net/http/pprof. Each connection has a thread
// that the scheduler does not know, and so cannot hold up.
#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "gopprof.h"
#include "live/address.h"
#include "profile/profile.h"

#define ROOT "/debug/pprof/"
#define TEXT "text/plain; charset=utf-8"

constexpr int DEFAULT_SECONDS = 30;
constexpr int MAX_SECONDS = 3600;
constexpr int MAX_CONNECTIONS = 64;
constexpr int IDLE_SECONDS = 60;

static const char INDEX[] =
    "<!doctype html>\n<html lang=en><meta charset=utf-8><title>" ROOT "</title>\n"
    "<style>body { font: 16px/1.6 system-ui; margin: 2em } td { padding-right: 2em }</style>\n"
    "<h1>" ROOT "</h1>\n<table>\n"
    "<tr><td><a href='" ROOT "goroutine?debug=1'>goroutine</a>"
    "<td>How many goroutines have each stack, the most frequent first\n"
    "<tr><td><a href='" ROOT "goroutine?debug=2'>goroutine dump</a>"
    "<td>What each goroutine waits for, as Ctrl-\\ prints it\n"
    "<tr><td><a href='" ROOT "heap?debug=1'>heap</a><td>Which calls allocated the memory in use\n"
    "<tr><td><a href='" ROOT "allocs?debug=1'>allocs</a><td>The same, with freed memory too\n"
    "<tr><td><a href='" ROOT "profile?seconds=5'>profile</a>"
    "<td>Where the processor's time goes in the next 5 seconds, as a file\n</table>\n"
    "<p>For a table or a flame graph, give an address without <code>?debug</code> to "
    "<code>chanlab profile</code> or <code>go tool pprof</code>.\n";

typedef struct {
    struct MHD_Connection *connection;
    long debug, seconds; // 0 if not given
    FILE *body;
    const char *type;
} Exchange;

static int refuse(Exchange *exchange, int status, const char *why) {
    fseek(exchange->body, 0, SEEK_SET);
    fprintf(exchange->body, "%s\n", why);
    exchange->type = TEXT;
    return status;
}

static int fail(Exchange *exchange) {
    return refuse(exchange, MHD_HTTP_INTERNAL_SERVER_ERROR,
                  errno == EBUSY ? "A CPU profile is being taken already. Try again after it."
                                 : strerror(errno));
}

static bool read_number(Exchange *exchange, const char *name, long least, long most, long *into) {
    const char *text =
        MHD_lookup_connection_value(exchange->connection, MHD_GET_ARGUMENT_KIND, name);
    if (!text)
        return true;
    char *end = nullptr;
    *into = strtol(text, &end, 10);
    return end != text && !*end && *into >= least && *into <= most;
}

// It ends early if the client goes away, so that a profile nobody wants is not in the next's way.
static void wait_seconds(const Exchange *exchange, long seconds) {
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    struct pollfd client = {.fd = info->connect_fd, .events = POLLRDHUP};
    poll(&client, 1, (int)seconds * 1000);
}

// Frees the profile.
static int send_profile(Exchange *exchange, Profile profile) {
    exchange->type = exchange->debug ? TEXT : "application/octet-stream";
    bool written = (exchange->debug ? profile_print : profile_encode)(exchange->body, &profile);
    profile_free(&profile);
    return written ? MHD_HTTP_OK : fail(exchange);
}

static int send_cpu(Exchange *exchange) {
    if (!cpu_start())
        return fail(exchange);
    wait_seconds(exchange, exchange->seconds ? exchange->seconds : DEFAULT_SECONDS);
    exchange->debug = 0;
    return send_profile(exchange, cpu_stop());
}

// With `seconds`, it sends what changed in that time.
static int send_state(Exchange *exchange, Profile (*take)(void)) {
    Profile first = take();
    if (!exchange->seconds)
        return send_profile(exchange, first);
    wait_seconds(exchange, exchange->seconds);
    Profile change = take();
    profile_merge(&change, &first, -1);
    change.duration = change.time - first.time;
    change.time = first.time;
    profile_free(&first);
    return send_profile(exchange, change);
}

// Writes the body, and returns the status.
static int route(Exchange *exchange, const char *method, const char *path) {
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "Profiles are fetched with GET.");
    if (!read_number(exchange, "debug", 0, 2, &exchange->debug))
        return refuse(exchange, MHD_HTTP_BAD_REQUEST, "debug must be 0, 1 or 2.");
    if (!read_number(exchange, "seconds", 1, MAX_SECONDS, &exchange->seconds))
        return refuse(exchange, MHD_HTTP_BAD_REQUEST,
                      "seconds must be a whole number from 1 to 3600.");

    if (strcmp(path, ROOT "profile") == 0)
        return send_cpu(exchange);
    if (strcmp(path, ROOT "heap") == 0)
        return send_state(exchange, heap_profile);
    if (strcmp(path, ROOT "allocs") == 0)
        return send_state(exchange, allocs_profile);
    if (strcmp(path, ROOT "goroutine") == 0 && exchange->debug < 2)
        return send_state(exchange, goroutines_profile);
    if (strcmp(path, ROOT "goroutine") == 0)
        return goroutines_dump(exchange->body) ? MHD_HTTP_OK : fail(exchange);
    if (strcmp(path, ROOT) == 0 || strcmp(path, "/debug/pprof") == 0 || strcmp(path, "/") == 0) {
        exchange->type = "text/html; charset=utf-8";
        fputs(INDEX, exchange->body);
        return MHD_HTTP_OK;
    }
    return refuse(exchange, MHD_HTTP_NOT_FOUND,
                  "Unknown profile. Under " ROOT " are goroutine, profile, heap and allocs.");
}

static enum MHD_Result respond(struct MHD_Connection *connection, const char *method,
                               const char *path) {
    char *bytes = nullptr;
    size_t size = 0;
    Exchange exchange = {connection, .body = open_memstream(&bytes, &size), .type = TEXT};
    if (!exchange.body)
        return MHD_NO;
    int status = route(&exchange, method, path);
    struct MHD_Response *response =
        fclose(exchange.body) == 0
            ? MHD_create_response_from_buffer(size, bytes, MHD_RESPMEM_MUST_COPY)
            : nullptr;
    free(bytes);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", exchange.type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Allow", "GET, HEAD");
    MHD_add_response_header(response, "X-Go-Pprof", "1"); // so that pprof shows an error's text
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result on_request(void *, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state) {
    int64_t entered = profiler_enter();
    enum MHD_Result result = respond(connection, method, path);
    profiler_leave(entered);
    return result;
}

// Its threads inherit a mask that keeps the program's signals away from them.
static bool start_server(int listener) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    struct MHD_Daemon *server = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD, 0, nullptr, nullptr,
        on_request, nullptr, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
        MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return server != nullptr;
}

int pprof_serve(const char *address) {
    int64_t entered = profiler_enter();
    int listener = address_listen(address);
    int port = listener < 0 ? -1 : address_port(listener);
    if (listener >= 0 && !start_server(listener)) {
        errno = EAGAIN; // it has no thread or no memory
        port = -1;
    }
    profiler_leave(entered);
    return port;
}
