/* What spans are grouped by. */
#ifndef TK_ANALYSIS_STATS_KEYS_H
#define TK_ANALYSIS_STATS_KEYS_H

#include "analysis/stats/fold.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "report/thread_label.h"

enum {
    TK_MAX_KEYS = 8
};

typedef enum tk_key_kind {
    TK_KEY_NAME,
    TK_KEY_CATEGORY,
    TK_KEY_THREAD,
    TK_KEY_PROCESS,
    TK_KEY_THREAD_NAME,
    TK_KEY_PROCESS_NAME,
    TK_KEY_FILE,
    TK_KEY_FILE_NAME,
    TK_KEY_RANK,
    TK_KEY_ARG
} tk_key_kind;

typedef struct tk_key {
    tk_key_kind kind;
    const char *spelling; /* as the caller gave it */
    const char *title;    /* the same, printable */
    tk_str path;          /* of an argument */
} tk_key;

/* All zeros has no key. */
typedef struct tk_keys {
    tk_key items[TK_MAX_KEYS];
    size_t count;
    unsigned kinds; /* a bit for each that is there */
} tk_keys;

tracekit_status tk_keys_add(tk_keys *keys, const char *spelling, tk_arena *arena, tk_error *error);

bool tk_keys_equal(const tk_keys *a, const tk_keys *b);

static inline bool tk_keys_have(const tk_keys *keys, tk_key_kind kind)
{
    return keys->kinds & 1U << kind;
}

/* Sets of kinds. */
enum {
    TK_THREAD_KEYS = 1U << TK_KEY_THREAD | 1U << TK_KEY_PROCESS | 1U << TK_KEY_THREAD_NAME |
                     1U << TK_KEY_PROCESS_NAME,
    TK_FILE_KEYS = 1U << TK_KEY_FILE | 1U << TK_KEY_FILE_NAME,
    TK_PLACE_KEYS = TK_THREAD_KEYS | TK_FILE_KEYS | 1U << TK_KEY_RANK
};

/* Whether it says where a span ran, and so is the same for all spans of a thread. */
static inline bool tk_key_is_place(const tk_key *key)
{
    return TK_PLACE_KEYS & 1U << key->kind;
}

/* The event's value, folded, which lasts until the next call. An absent one is empty. */
tk_str tk_key_value(const tk_key *key, const tk_event *event, const tk_thread_label *thread,
                    tk_folding *folding, tk_buffer *scratch);

#endif
