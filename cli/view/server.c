#include "view/server.h"

#include "frame/messages.h"

#ifndef VIEW_MICROHTTPD

int view_listen(view_server *server, int port)
{
    (void)server, (void)port;
    return cli_error(CLI_TROUBLE, "view needs libmicrohttpd, and this tracekit was built without "
                                  "it; install it (on Debian, libmicrohttpd-dev) and build again");
}

int view_serve(view_server *server, view_trace *trace)
{
    (void)server, (void)trace;
    return CLI_TROUBLE;
}

void view_stop(view_server *server)
{
    (void)server;
}

#else

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <poll.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "view/page_files.h"
#include "view/request.h"

enum {
    MOST_CONNECTIONS = 32,
    REQUEST_BYTES = 512 * 1024, /* which holds the ticks of many thousand threads */
    PATIENCE_SECONDS = 10,      /* for a request to arrive */
    STACK_BYTES = 8 << 20,
    UNPROCESSABLE = 422
};

/* view.cmake says why the library is not linked. */
#define FOR_EACH_CALL(X)                                                                           \
    X(add_response_header)                                                                         \
    X(create_response_from_buffer)                                                                 \
    X(create_response_from_fd64)                                                                   \
    X(destroy_response)                                                                            \
    X(get_connection_info)                                                                         \
    X(get_connection_values)                                                                       \
    X(lookup_connection_value)                                                                     \
    X(queue_response)                                                                              \
    X(set_connection_option)                                                                       \
    X(start_daemon)                                                                                \
    X(stop_daemon)

static struct {
#define DECLARE(name) __typeof__(MHD_##name) *(name);
    FOR_EACH_CALL(DECLARE)
} mhd;

static bool load_library(void)
{
    void *library = dlopen(VIEW_MICROHTTPD, RTLD_NOW);
#define LOAD(name) &&(*(void **)&mhd.name = dlsym(library, "MHD_" #name))
    return library FOR_EACH_CALL(LOAD);
}

typedef struct client {
    view_server *server;
    struct MHD_Connection *connection;
} client;

/* No other origin may read, frame or embed an answer, or learn the address. */
static const char *const fixed_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
    {"Connection", "close"}};

/* These two take NULL for a response that could not be made, and pass that on. */
static struct MHD_Response *with_header(struct MHD_Response *response, const char *key,
                                        const char *value)
{
    if (!response || !*value || mhd.add_response_header(response, key, value) == MHD_YES)
        return response;
    mhd.destroy_response(response);
    return NULL;
}

static enum MHD_Result respond(client to, unsigned code, struct MHD_Response *response)
{
    for (size_t index = 0; index < sizeof fixed_headers / sizeof *fixed_headers; index++)
        response = with_header(response, fixed_headers[index][0], fixed_headers[index][1]);
    if (!response)
        return MHD_NO;
    enum MHD_Result result = mhd.queue_response(to.connection, code, response);
    mhd.destroy_response(response);
    return result;
}

static struct MHD_Response *copy_of(const void *data, size_t size, const char *content_type)
{
    return with_header(
        mhd.create_response_from_buffer(size, (void *)(uintptr_t)data, MHD_RESPMEM_MUST_COPY),
        "Content-Type", content_type);
}

static enum MHD_Result refuse(client to, unsigned code, const char *reason)
{
    return respond(to, code, copy_of(reason, strlen(reason), "text/plain; charset=utf-8"));
}

/* A client sends nothing after its request, so a socket that can be read has been closed. */
static bool is_wanted(void *context)
{
    const client *asker = context;
    struct pollfd socket = {
        mhd.get_connection_info(asker->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        POLLIN, 0};
    return !asker->server->is_stopping && poll(&socket, 1, 0) <= 0;
}

static enum MHD_Result take_parameter(void *request, enum MHD_ValueKind kind, const char *key,
                                      const char *value)
{
    (void)kind;
    view_take_parameter(request, key, value);
    return MHD_YES;
}

static unsigned code_of(tracekit_status status)
{
    return status == TRACEKIT_ERROR_USAGE     ? MHD_HTTP_BAD_REQUEST
           : status == TRACEKIT_ERROR_MISSING ? UNPROCESSABLE
                                              : MHD_HTTP_INTERNAL_SERVER_ERROR;
}

static enum MHD_Result serve_route(client to, const view_route *route)
{
    view_request request = {.trace = to.server->trace, .is_wanted = is_wanted, .client = &to};
    view_start_request(&request);
    mhd.get_connection_values(to.connection, MHD_GET_ARGUMENT_KIND, take_parameter, &request);
    int body = view_answer(&request, route);
    view_free_request(&request);
    if (body < 0)
        return refuse(to, code_of(request.status), request.message);
    struct MHD_Response *response =
        mhd.create_response_from_fd64((uint64_t)lseek(body, 0, SEEK_END), body);
    if (!response)
        close(body);
    char warning[3 * VIEW_LONGEST_MESSAGE] = "";
    for (char *from = request.message, *end = warning; *from; from++)
        end += snprintf(end, sizeof "%00", view_is_plain(*from) ? "%c" : "%%%02X",
                        (unsigned char)*from);
    response = with_header(response, "Content-Type", route->content_type);
    response =
        with_header(response, "Content-Disposition", route->is_attachment ? "attachment" : "");
    response = with_header(response, "Tracekit-Time-Range", request.time_range);
    return respond(to, MHD_HTTP_OK, with_header(response, "Tracekit-Warning", warning));
}

static const char *content_type_of(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return strcmp(suffix, ".js") == 0    ? "text/javascript; charset=utf-8"
           : strcmp(suffix, ".css") == 0 ? "text/css; charset=utf-8"
           : strcmp(suffix, ".svg") == 0 ? "image/svg+xml"
                                         : "text/html; charset=utf-8";
}

static enum MHD_Result serve(client to, const char *name)
{
    /* Work may take long, and a download may be paused. */
    mhd.set_connection_option(to.connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    for (const view_route *route = view_routes; route->name; route++) {
        if (strcmp(name, route->name) == 0)
            return serve_route(to, route);
    }
    for (const view_page_file *file = view_page_files; file->name; file++) {
        if (strcmp(*name ? name : "index.html", file->name) == 0)
            return respond(to, MHD_HTTP_OK,
                           copy_of(file->data, *file->size, content_type_of(file->name)));
    }
    return refuse(to, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
}

/* Any port will do, as a tunnel may change it. Another name would let a site rebind its DNS. */
static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t index = 0; host && index < sizeof names / sizeof *names; index++) {
        size_t length = strlen(names[index]);
        if (strncasecmp(host, names[index], length) != 0)
            continue;
        const char *port = host + length;
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

/* What follows "/SECRET" in the path, or NULL. Its time does not tell how much was right. */
static const char *after_secret(const char *path, const char *secret)
{
    if (*path++ != '/' || strlen(path) < VIEW_SECRET_LENGTH)
        return NULL;
    int difference = 0;
    for (size_t at = 0; at < VIEW_SECRET_LENGTH; at++)
        difference |= path[at] ^ secret[at];
    return difference ? NULL : path + VIEW_SECRET_LENGTH;
}

static enum MHD_Result lead_to_page(client to)
{
    char path[sizeof to.server->token + 2];
    (void)snprintf(path, sizeof path, "/%s/", to.server->token);
    return respond(to, MHD_HTTP_SEE_OTHER, with_header(copy_of("", 0, ""), "Location", path));
}

/* It answers as soon as the headers are there, so no body is ever read. */
static enum MHD_Result
on_request(void *server, struct MHD_Connection *connection, const char *path, const char *method,
           const char *version, const char *upload,
           size_t *upload_size, /* NOLINT(readability-non-const-parameter): the library's type */
           void **state)
{
    (void)version, (void)upload, (void)upload_size, (void)state;
    client to = {server, connection};
    if (!is_loopback(mhd.lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
        return refuse(to, MHD_HTTP_FORBIDDEN, "Use 127.0.0.1 or localhost in the address.\n");
    const char *rest = after_secret(path, to.server->token);
    if (!rest && after_secret(path, to.server->ticket) &&
        atomic_exchange(&to.server->has_ticket, false))
        return lead_to_page(to);
    if (!rest)
        return refuse(to, MHD_HTTP_FORBIDDEN, "Use the address that tracekit view has printed.\n");
    if (strcmp(method, "GET") != 0)
        return respond(to, MHD_HTTP_METHOD_NOT_ALLOWED,
                       with_header(copy_of("", 0, ""), "Allow", "GET"));
    return *rest == '/' ? serve(to, rest + 1) : lead_to_page(to);
}

static bool make_secret(char secret[VIEW_SECRET_LENGTH + 1])
{
    unsigned char bytes[VIEW_SECRET_LENGTH / 2];
    int fd = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    bool is_read = fd >= 0 && read(fd, bytes, sizeof bytes) == sizeof bytes;
    for (size_t at = 0; is_read && at < sizeof bytes; at++)
        (void)snprintf(secret + 2 * at, sizeof "00", "%02x", bytes[at]);
    if (fd >= 0)
        close(fd);
    return is_read;
}

int view_listen(view_server *server, int port)
{
    if (!load_library())
        return cli_error(CLI_TROUBLE,
                         "view needs libmicrohttpd (on Debian, the package libmicrohttpd12): %s",
                         dlerror());
    if (!make_secret(server->token) || !make_secret(server->ticket))
        return cli_error(CLI_TROUBLE, "cannot read /dev/urandom: %s", strerror(errno));
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = server->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || fcntl(fd, F_SETFD, FD_CLOEXEC) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, (struct sockaddr *)&address, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0)
        return cli_error(CLI_TROUBLE, "cannot listen on port %d of 127.0.0.1: %s%s", port,
                         strerror(errno), port ? "; choose another --port" : "");
    server->port = ntohs(address.sin_port);
    return CLI_DONE;
}

int view_serve(view_server *server, view_trace *trace)
{
    server->trace = trace;
    struct MHD_OptionItem options[] = {{MHD_OPTION_LISTEN_SOCKET, server->socket, NULL},
                                       {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL},
                                       {MHD_OPTION_CONNECTION_MEMORY_LIMIT, REQUEST_BYTES, NULL},
                                       {MHD_OPTION_CONNECTION_TIMEOUT, PATIENCE_SECONDS, NULL},
                                       {MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES, NULL},
                                       {MHD_OPTION_END, 0, NULL}};
    server->daemon = mhd.start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    return server->daemon ? CLI_DONE : cli_error(CLI_TROUBLE, "cannot start the server");
}

void view_stop(view_server *server)
{
    server->is_stopping = true;
    mhd.stop_daemon(server->daemon);
}

#endif
