/* Watching that events come as a sort gives them, as far as their times tell. */
#ifndef TK_MODEL_ORDER_H
#define TK_MODEL_ORDER_H

#include "model/event.h"

/* All zeros at first. */
typedef struct tk_order_watch {
    bool has_time;
    int64_t time;
    bool is_broken;
    tk_place place; /* of the first event out of order */
} tk_order_watch;

void tk_watch_order(tk_order_watch *watch, const tk_event *events, size_t count);

#endif
