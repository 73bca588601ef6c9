/* Bytes may hold text in any encoding, or compressed, so no search can clear them. */
#ifndef TK_OPS_REDACT_BINARY_H
#define TK_OPS_REDACT_BINARY_H

#include "model/event.h"

typedef struct tk_dropped_binary {
    uint64_t records;
    uint64_t args;
} tk_dropped_binary;

/* Removes such arguments. False if the event is a record that must go with its bytes. */
bool tk_drop_binary(tk_event *event, tk_dropped_binary *dropped);

#endif
