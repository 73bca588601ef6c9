/* The lines of a .ninja_log, and the builds that they belong to. */
#ifndef TK_FORMATS_NINJA_LOG_H
#define TK_FORMATS_NINJA_LOG_H

#include "formats/whole_input.h"

#define TK_NINJA_HEADER "# ninja log v"

/* One output of a command. Times are in milliseconds. */
typedef struct tk_ninja_entry {
    int64_t start; /* these two count from the start of its build */
    int64_t end;
    int64_t mtime; /* a Unix time, or 0 where the log has none */
    tk_str output;
    tk_str hash;
    tk_place place;
    uint32_t previous; /* the index plus 1 of the entry before with this output, or 0 */
    bool follows_header;
    bool has_coarse_mtime; /* in whole seconds */
    bool has_own_mtime;    /* it is when the command started, and not that of a file */
} tk_ninja_entry;

typedef struct tk_ninja_build {
    size_t first; /* its entries */
    size_t end;
    bool is_mixed; /* from several builds */
} tk_ninja_build;

/* Start with all zeros. It points into the input. */
typedef struct tk_ninja_log {
    TK_ARRAY(tk_ninja_entry) entries;
    TK_ARRAY(tk_ninja_build) builds;
} tk_ninja_log;

/* Fills `entries`, and diagnoses the lines that it skips. */
tracekit_status tk_ninja_read_entries(tk_ninja_log *log, tk_whole_input *whole, tk_budget *budget,
                                      tk_batch *batch, tk_error *error);

/* Fills `builds`. False if there is no memory. */
bool tk_ninja_find_builds(tk_ninja_log *log);

/* Different edges can share a command, but hardly their times too. */
static inline bool tk_ninja_same_edge(const tk_ninja_entry *a, const tk_ninja_entry *b)
{
    return a->start == b->start && a->end == b->end && tk_str_equal(a->hash, b->hash);
}

#endif
