/* Finding paths and URLs in free text. Where it is in doubt, it takes too much. */
#ifndef TK_OPS_REDACT_LOCATIONS_H
#define TK_OPS_REDACT_LOCATIONS_H

#include "base/str.h"

typedef struct tk_location {
    size_t start;
    size_t end;
    bool is_path; /* a "file:" URL is both */
    bool is_url;
} tk_location;

/* Finds the first at or after `from`, which is 0 or the end of the one before. */
bool tk_next_location(tk_str text, size_t from, bool wants_paths, bool wants_urls,
                      tk_location *found);

#endif
