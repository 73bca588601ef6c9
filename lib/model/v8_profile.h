/*
 * V8's CPU profile, as a .cpuprofile file holds it whole and Chrome's events hold it in parts: a
 * call tree, and for each sample a node and a time. All text here is valid, compact JSON.
 */
#ifndef TK_MODEL_V8_PROFILE_H
#define TK_MODEL_V8_PROFILE_H

#include "base/buffer.h"
#include "base/word_map.h"
#include "model/event.h"

typedef enum tk_v8_kind {
    TK_V8_NONE,
    TK_V8_START, /* "Profile" */
    TK_V8_CHUNK, /* "ProfileChunk" */
    TK_V8_WHOLE  /* "CpuProfile" */
} tk_v8_kind;

#define TK_V8_START_NAME "Profile"
#define TK_V8_CHUNK_NAME "ProfileChunk"
#define TK_V8_WHOLE_NAME "CpuProfile"

/* What filter and split add to a chunk: the indices of the samples that follow a removed one. */
#define TK_V8_GAPS_KEY "cutBefore"

/* For events of phase P or I. */
tk_v8_kind tk_v8_kind_by_name(const tk_event *event);

TK_ALWAYS_INLINE bool tk_may_hold_samples(const tk_event *event)
{
    return event->phase == 'P' || (event->phase | 0x20) == 'i';
}

TK_ALWAYS_INLINE tk_v8_kind tk_v8_kind_of(const tk_event *event)
{
    return TK_UNLIKELY(tk_may_hold_samples(event)) ? tk_v8_kind_by_name(event) : TK_V8_NONE;
}

/* The argument "data" of such an event, if it is an object; else NULL. */
tk_arg *tk_v8_data(const tk_event *event);

/* Moves the times within such an event's data. A lack of memory shows in the arena. */
void tk_v8_shift(tk_event *event, int64_t shift, tk_arena *arena);

/* The members that matter, each empty where it is absent. */
typedef struct tk_v8_parts {
    tk_str nodes;
    tk_str head; /* the old form's nested tree */
    tk_str samples;
    tk_str deltas;
    tk_str timestamps; /* the old form's absolute times */
    tk_str start;
    tk_str end;
    tk_str gaps;
} tk_v8_parts;

/* Of a profile, or of an object that has one as its "cpuProfile" or "profile". */
tk_v8_parts tk_v8_parts_of(tk_str object);

/* In nanoseconds. False if there is none. */
bool tk_v8_start_time(const tk_v8_parts *parts, int64_t *time);

/* A node is a call path, so a function has many. */
typedef struct tk_v8_node {
    int64_t id;
    struct tk_v8_node *parent;
    struct tk_v8_node *next; /* once the tree is finished, a parent comes before its children */
    tk_str call_frame;       /* empty if the node is referred to but never defined */
    uint64_t mark;           /* these two are the caller's, and start as zeros */
    void *data;
} tk_v8_node;

/* Start with tk_v8_tree_in. Nodes live in the arena, where a lack of memory shows too. */
typedef struct tk_v8_tree {
    tk_arena *arena;
    tk_word_map by_id;
    tk_v8_node *first;
    tk_v8_node *last;
} tk_v8_tree;

tk_v8_tree tk_v8_tree_in(tk_arena *arena);

/* The node of that id, which is added if it is new; NULL if there is no memory. */
tk_v8_node *tk_v8_node_of(tk_v8_tree *tree, int64_t id);

void tk_v8_tree_add(tk_v8_tree *tree, const tk_v8_parts *parts);

/* Orders the nodes, and cuts any cycle of parents. */
void tk_v8_tree_finish(tk_v8_tree *tree);

void tk_v8_tree_free(tk_v8_tree *tree);

/* The strings are still escaped. Line and column count from 1, and are 0 where unknown. */
typedef struct tk_v8_function {
    tk_str name;
    tk_str url;
    int64_t line;
    int64_t column;
} tk_v8_function;

/* That of an undefined node is "(unknown)", or "(root)" for the id that V8 gives the root. */
tk_v8_function tk_v8_function_of(const tk_v8_node *node);

bool tk_v8_is_root(const tk_v8_node *node);

/* The root stands for no function, and nor does the dummy that Chrome runs to start a profile. */
bool tk_v8_is_placeholder(const tk_v8_node *node);

/* Steps through samples. Start with tk_v8_samples_of. */
typedef struct tk_v8_samples {
    tk_v8_parts parts;
    size_t cursors[3];
    uint64_t next_gap;
    int64_t interval; /* for samples that have no times */
    uint64_t count;   /* so far */
    bool is_uneven;   /* at the end: there are more samples than times, or the reverse */
    /* The current sample. Its time may be earlier than that of the one before. */
    int64_t node;
    int64_t time;
    bool follows_gap;
} tk_v8_samples;

/* Deltas count on from `time`. Samples of a whole profile without times are spread over it. */
tk_v8_samples tk_v8_samples_of(const tk_v8_parts *parts, int64_t time, bool is_whole);

bool tk_v8_next_sample(tk_v8_samples *samples);

/*
 * A sample lasts until the next. As they can arrive out of order, a change of node is never put
 * before the change that precedes it. Start with TK_V8_CLOCK_INIT.
 */
typedef struct tk_v8_clock {
    int64_t node;
    int64_t changed;
} tk_v8_clock;

#define TK_V8_CLOCK_INIT ((tk_v8_clock){INT64_MIN, INT64_MIN})

/* The time from which the current sample lasts. */
static inline int64_t tk_v8_clock_step(tk_v8_clock *clock, const tk_v8_samples *sample)
{
    int64_t time = TK_MAX(sample->time, clock->changed);
    if (sample->node != clock->node)
        *clock = (tk_v8_clock){sample->node, time};
    return time;
}

#endif
