/* The event that every reader, operation and writer shares. It borrows all that it points to. */
#ifndef TK_MODEL_EVENT_H
#define TK_MODEL_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#include <tracekit/event.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/str.h"

/* An argument or a field. JSON text is always valid and compact. */
typedef struct tracekit_arg {
    tk_str key;
    union {
        int64_t integer; /* BOOL (0 or 1), INT, TIME; 0 for NULL */
        uint64_t word;   /* UINT, POINTER, KOID */
        double real;
        tk_str text; /* STRING, JSON, BLOB */
    };
    tracekit_type type;
} tk_arg;

typedef enum tk_id_kind {
    TK_ID_ABSENT,
    TK_ID_NUMBER,
    TK_ID_QUOTED,   /* "7", the same id as 7 */
    TK_ID_TEXT,     /* any other string */
    TK_ID_UNQUOTED, /* the text of a number that is not a 64-bit integer */
} tk_id_kind;

/* A pid or tid. All zeros is an absent one. */
typedef struct tk_id {
    union {
        int64_t number;
        const char *text;
    };
    uint32_t size; /* of the text */
    tk_id_kind kind;
} tk_id;

enum {
    TK_HAS_TIME = 1 << 0,
    TK_HAS_DURATION = 1 << 1, /* on complete events only; elsewhere "dur" is a field */
    TK_HAS_NAME = 1 << 2,
    TK_HAS_CATEGORY = 1 << 3,
    TK_HAS_ARGS = 1 << 4, /* set whenever there are arguments, and for an empty "args" */
    TK_QUOTED_TIME = 1 << 5,
    TK_QUOTED_DURATION = 1 << 6,
    TK_MEMBER_CONTINUES = 1 << 7, /* the next event is a further piece of this member */
    /* Of a flow event from a format in which an id can serve many flows: see sort/flow_ids.h. */
    TK_MAY_SHARE_ID = 1 << 8,
    /*
     * A sort, or a sealed file, has put the length of this begin's span in `duration`:
     * TK_NEVER_ENDS if it lasts to the end of the trace. A stage that moves or drops the end must
     * correct it.
     */
    TK_MEASURED = 1 << 9,
    TK_PASSED_OVER = 1 << 10, /* it has no end; the length is up to the end that passed it */
    TK_DISPUTED = 1 << 11,    /* the file's order would give this begin another end */
    TK_YIELDS = 1 << 12,      /* a longer span overlaps this one, and keeps the lane */
    TK_SORT_FLAGS = TK_MEASURED | TK_PASSED_OVER | TK_DISPUTED | TK_YIELDS,
    /*
     * Of a flow event that stands for an id on a slice: see sort/flow_uses.h. The next two make a
     * sort keep it beside its begin or end, since other spans may start or end at the same time.
     */
    TK_IS_FLOW_USE = 1 << 13,
    TK_FOLLOWS_ITS_BEGIN = 1 << 14,
    TK_PRECEDES_ITS_END = 1 << 15,
    TK_FLOW_FLAGS = TK_MAY_SHARE_ID | TK_IS_FLOW_USE | TK_FOLLOWS_ITS_BEGIN | TK_PRECEDES_ITS_END,
    /*
     * Of a begin or an end whose format pairs by time, so that the order of the file matters only
     * in a tie. A sort removes it. All 16 bits are taken, so it shares one that only flows use.
     */
    TK_PAIRS_BY_TIME = TK_MAY_SHARE_ID
};

#define TK_NEVER_ENDS INT64_MAX

/* The field that marks an event as one of the records that only FXT has, and names its kind. */
#define TK_KIND_FIELD "fxt"

/* The field that keeps the id of a flow which was given another: see TK_MAY_SHARE_ID. */
#define TK_OLD_ID_FIELD "fxt_id"

/*
 * What is absent is zero. A standard key with a value that does not fit, such as "name":5 or
 * "args":[], is absent here and kept among the fields. So is a copy of a time in a string that
 * tracekit would spell otherwise, such as "1.50"; it counts only while it still spells that time.
 *
 * A piece of a top-level member has the member's key as its name, and the text as its one argument.
 */
typedef struct tracekit_event {
    int64_t time;
    int64_t duration;
    tk_id pid;
    tk_id tid;
    tk_str name;
    tk_str category;
    tk_arg *args;
    tk_arg *fields;
    uint32_t arg_count;
    uint32_t field_count;
    uint64_t offset; /* position in the input: see tk_event_place */
    uint64_t column;
    uint32_t line;
    uint16_t flags;
    char phase;
    uint8_t tie; /* within a sort: see timeline/file_order.h */
} tk_event;

static inline bool tk_type_has_text(tracekit_type type)
{
    const uint64_t types =
        1U << TRACEKIT_TYPE_STRING | 1U << TRACEKIT_TYPE_JSON | 1U << TRACEKIT_TYPE_BLOB;
    return types >> type & 1;
}

static inline tk_arg tk_arg_of_int(tk_str key, int64_t value)
{
    return (tk_arg){.key = key, .integer = value, .type = TRACEKIT_TYPE_INT};
}

static inline tk_arg tk_arg_of_uint(tk_str key, uint64_t value)
{
    tracekit_type type = value > INT64_MAX ? TRACEKIT_TYPE_UINT : TRACEKIT_TYPE_INT;
    return (tk_arg){.key = key, .word = value, .type = type};
}

static inline tk_arg tk_arg_of_word(tk_str key, tracekit_type type, uint64_t word)
{
    return (tk_arg){.key = key, .word = word, .type = type};
}

static inline tk_arg tk_arg_of_text(tk_str key, tracekit_type type, tk_str text)
{
    return (tk_arg){.key = key, .text = text, .type = type};
}

static inline tk_arg tk_arg_of_string(tk_str key, tk_str text)
{
    return tk_arg_of_text(key, TRACEKIT_TYPE_STRING, text);
}

static inline tk_id tk_id_of(int64_t number)
{
    return (tk_id){.number = number, .kind = TK_ID_NUMBER};
}

static inline bool tk_id_is_text(tk_id id)
{
    return id.kind >= TK_ID_TEXT;
}

static inline tk_str tk_id_text(tk_id id)
{
    return tk_str_of(id.text, id.size);
}

static inline bool tk_same_spelling(tk_id a, tk_id b)
{
    if (a.kind != b.kind)
        return false;
    return tk_id_is_text(a) ? tk_str_equal(tk_id_text(a), tk_id_text(b)) : a.number == b.number;
}

/* The id that a JSON string stands for. */
tk_id tk_id_of_string(tk_str text);

/* The last of that key, as in JSON, or NULL. */
TK_ALWAYS_INLINE tk_arg *tk_find(tk_arg *list, uint32_t count, tk_str key)
{
    while (count--) {
        if (tk_str_equal(key, list[count].key))
            return &list[count];
    }
    return NULL;
}

#define TK_ARG(event, key) tk_find((event)->args, (event)->arg_count, TK_STR(key))
#define TK_FIELD(event, key) tk_find((event)->fields, (event)->field_count, TK_STR(key))

/* These accept NULL. */
static inline bool tk_arg_is_string(const tk_arg *arg, tk_str text)
{
    return arg && arg->type == TRACEKIT_TYPE_STRING && tk_str_equal(text, arg->text);
}

static inline tk_str tk_arg_string_or_empty(const tk_arg *arg)
{
    return arg && arg->type == TRACEKIT_TYPE_STRING ? arg->text : TK_STR("");
}

/* The value as a counter plots it: a number, a bool, or a number in a string. */
bool tk_arg_number(const tk_arg *arg, double *value);

/* Whether the same key follows this argument closely, so that only the later one counts. */
bool tk_arg_is_replaced(const tk_event *event, uint32_t index);

/* Whether it is sorted by time. Metadata is not, even where it has a time. */
static inline bool tk_event_is_timed(const tk_event *event)
{
    return (event->flags & TK_HAS_TIME) && event->phase != TRACEKIT_PHASE_METADATA;
}

static inline bool tk_event_is_metadata(const tk_event *event, tk_str name)
{
    return event->phase == TRACEKIT_PHASE_METADATA && tk_str_equal(name, event->name);
}

/* The end of a complete event or a measured begin, never before its start. Else the time. */
static inline int64_t tk_event_end(const tk_event *event)
{
    if (event->duration == TK_NEVER_ENDS)
        return INT64_MAX;
    return tk_add_clamped(event->time, TK_MAX(event->duration, 0));
}

/* The latest time that a timed event tells of, as far as the end of the trace goes. */
static inline int64_t tk_event_known_end(const tk_event *event)
{
    bool has_end = (event->flags & TK_HAS_DURATION) && event->duration != TK_NEVER_ENDS;
    return has_end ? tk_event_end(event) : event->time;
}

/* The end of a span as the timeline sees it: a complete event without a duration never ends. */
static inline int64_t tk_span_end(const tk_event *span)
{
    return span->flags & (TK_HAS_DURATION | TK_MEASURED) ? tk_event_end(span) : TK_NEVER_ENDS;
}

static inline void tk_event_forget_length(tk_event *event)
{
    if (event->flags & TK_MEASURED) {
        event->flags &= (uint16_t)~TK_SORT_FLAGS;
        event->duration = 0;
    }
}

static inline void tk_event_set_place(tk_event *event, tk_place place)
{
    event->offset = place.offset;
    event->column = place.column;
    event->line = place.line;
}

/* Zeroes an event but for its place. The halves keep compilers from using a slow string store. */
TK_ALWAYS_INLINE void tk_event_start(tk_event *event, tk_place place)
{
    memset(event, 0, sizeof *event / 2);
    memset((char *)event + sizeof *event / 2, 0, sizeof *event / 2);
    tk_event_set_place(event, place);
}

static inline tk_place tk_event_place(const tk_event *event)
{
    return (tk_place){event->offset, event->column, event->line};
}

static inline tk_str tk_member_text(const tk_event *piece)
{
    return piece->args[0].text;
}

/* Each of these returns false if the arena has no memory. */

/* Makes `event` point into the arena alone, so that it outlives its batch. */
bool tk_event_detach(tk_event *event, tk_arena *arena);

/* Replaces the value of that key, or adds it. The strings of `arg` stay borrowed. */
bool tk_event_set_arg(tk_event *event, tk_arg arg, tk_arena *arena);
bool tk_event_set_field(tk_event *event, tk_arg field, tk_arena *arena);

void tk_event_remove_field(tk_event *event, tk_str key);

/* Whether two events hold the same data, in the same order, wherever they came from. */
bool tk_event_equal(const tk_event *a, const tk_event *b);

#endif
