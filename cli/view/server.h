/* The HTTP server, and all that guards it. Calls that return an int give an exit status. */
#ifndef CLI_VIEW_SERVER_H
#define CLI_VIEW_SERVER_H

#include <stdatomic.h>

#include "view/trace.h"

enum {
    VIEW_SECRET_LENGTH = 32
};

/* All zeros at first. */
typedef struct view_server {
    int port;
    int socket;
    char token[VIEW_SECRET_LENGTH + 1]; /* the first part of every path */
    /* Leads to the token, once. Other users can see the command line that starts a browser. */
    char ticket[VIEW_SECRET_LENGTH + 1];
    atomic_bool has_ticket;
    atomic_bool is_stopping;
    view_trace *trace;
    struct MHD_Daemon *daemon;
} view_server;

/* Takes the port of 127.0.0.1, or any free one for 0. It fails early, before a long conversion. */
int view_listen(view_server *server, int port);

/* Answers on threads of its own, which inherit the signal mask, until it is stopped. */
int view_serve(view_server *server, view_trace *trace);
void view_stop(view_server *server);

#endif
