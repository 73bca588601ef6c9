/* One request of the page for figures or a piece, apart from HTTP. */
#ifndef CLI_VIEW_REQUEST_H
#define CLI_VIEW_REQUEST_H

#include <stdio.h>

#include <tracekit/filter.h>

#include "view/trace.h"

enum {
    VIEW_LONGEST_MESSAGE = 1024
};

typedef struct view_request {
    view_trace *trace;
    bool (*is_wanted)(void *client); /* false once the client has left, or the server stops */
    void *client;

    /* From the parameters. */
    tracekit_selection *selection;
    int64_t start; /* INT64_MIN and INT64_MAX without a window */
    int64_t end;
    tracekit_format format;
    tracekit_compression compression;

    /* While it is answered. */
    tracekit_options *options;
    int descriptor;
    FILE *body;

    /* The rest of the answer. */
    tracekit_status status;
    char message[VIEW_LONGEST_MESSAGE]; /* the error, else the first warning */
    bool selects_nothing;
    bool hides;          /* viewers of the format will not show all of the piece */
    char time_range[48]; /* of a piece: "START END" in nanoseconds */
} view_request;

typedef struct view_route {
    const char *name; /* NULL ends the table */
    const char *content_type;
    void (*answer)(view_request *request);
    bool is_attachment;
} view_route;

extern const view_route view_routes[];

/* The caller has set the first three members, and the rest to zero. */
void view_start_request(view_request *request);

/* The parameters are filter's options, each with one value. `value` may be NULL. */
void view_take_parameter(view_request *request, const char *key, const char *value);

/* Returns a descriptor of the body, which the caller closes, or -1 after an error. */
int view_answer(view_request *request, const view_route *route);

void view_free_request(view_request *request);

/* For the routes. */

/* Keeps the first error. */
void view_report(view_request *request, tracekit_status status, const char *message);

/* False after an error, which it also is that the client has left. */
bool view_goes_on(view_request *request);

/* The whole trace, and the selected events. A request has one source at a time. */
tracekit_source *view_read(const view_request *request);
tracekit_source *view_read_selection(const view_request *request);

/* Whether percent-encoding, for a header or a JSON string, leaves this byte as it is. */
static inline bool view_is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '%' && byte != '"' && byte != '\\';
}

#endif
