/* The info handle: a summary, and the lists that are made from it. */
#ifndef TK_ANALYSIS_INFO_INFO_H
#define TK_ANALYSIS_INFO_INFO_H

#include <tracekit/info.h>

#include "analysis/info/summary.h"
#include "report/page.h"

typedef enum tk_list_kind {
    TK_LIST_PROCESSES,
    TK_LIST_THREADS,
    TK_LIST_CATEGORIES, /* an event is under each member of its list, as filters see it */
    TK_LIST_NAMES,
    TK_LIST_MEMBERS,
    TK_LIST_COUNT
} tk_list_kind;

typedef struct tk_share {
    tk_tally tally;
    tk_str name;
    const tk_thread_label *label; /* of a thread or process */
    size_t arrival;
} tk_share;

typedef struct tk_share_list {
    TK_ARRAY(tk_share) shares; /* by bytes, the most first */
    tk_tally unlisted;         /* what came after the table was full */
} tk_share_list;

typedef struct tracekit_info {
    tk_error error;
    tk_str file;
    tracekit_format format;
    tracekit_compression compression;
    uint64_t size;
    uint64_t stored_size;
    bool cut;
    bool damaged;
    bool is_brief;

    tk_summary summary;
    tk_strays strays;
    tk_word_tallies categories;
    tk_share_list lists[TK_LIST_COUNT];
    tk_period_list periods;
} tk_info;

/* The limit below which the spans of a length class lie, for all but the last. */
int64_t tk_length_class_limit(size_t order);

/* As reports spell them. */
const char *tk_event_kind_name(tk_event_kind kind);
const char *tk_info_compression_name(const tk_info *info);

void tk_info_write_text(const tk_info *info, tk_page *page);
void tk_info_write_json(const tk_info *info, tk_page *page);

/* The text's last part: commands that would make this trace smaller. */
void tk_info_write_advice(const tk_info *info, tk_page *page);

#endif
