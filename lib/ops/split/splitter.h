/*
 * The splitter, as its parts share it. It reads the sorted input twice:
 *
 *  1. plan.c chooses the cuts, and finds the pieces that each event belongs in.
 *  2. buckets.c hands a copy for each of those to a second sort, keyed by piece.
 *
 * piece.c then deals out that sort's events. So time and memory do not grow with the number of
 * pieces, and one file is open at a time. For a size limit, sizes.c tries the pieces on a writer,
 * and goes back to step 1 while one is too large. For a piece for each span, each.c chooses the
 * cuts beforehand.
 */
#ifndef TK_OPS_SPLIT_SPLITTER_H
#define TK_OPS_SPLIT_SPLITTER_H

#include <tracekit/split.h>

#include "base/time_text.h"
#include "model/encoder.h"
#include "model/threads.h"
#include "ops/cut/flows.h"
#include "ops/cut/member_store.h"
#include "ops/cut/samples.h"
#include "ops/filter/pattern.h"

#define TK_MOST_PIECES 100000
#define TK_LONGEST_LABEL_NAME 256
#define TK_GAP UINT32_MAX

typedef enum tk_split_mode {
    TK_SPLIT_EVERY,
    TK_SPLIT_EACH,
    TK_SPLIT_TO_SIZE,
    TK_SPLIT_BY_PROCESS,
    TK_SPLIT_BY_THREAD
} tk_split_mode;

typedef struct tk_piece {
    int64_t start;
    const char *label; /* where it is for a thread, a process or a span */
    /* These three are for a span. */
    int64_t end;
    uint32_t layer;
    uint32_t number; /* among the pieces of all layers, or TK_GAP */
    /* The rest is for a size limit. A piece's own events are those that start in it. */
    uint64_t ordinal; /* of the first of its own */
    uint64_t events;
    uint64_t bytes;
    uint64_t repeats; /* the events that it has from earlier pieces */
    uint64_t room;    /* what its own may take */
} tk_piece;

typedef TK_ARRAY(tk_piece) tk_pieces;

/* The pieces that an event is in: from `first` to `last`, and on to all that its span reaches. */
typedef struct tk_piece_range {
    uint32_t first;
    uint32_t last;
    int64_t end; /* of its span, which may reach a piece that is not yet cut when it ends */
} tk_piece_range;

#define TK_TO_LAST_PIECE UINT32_MAX

/* The data of a slice. */
typedef struct tk_placed_slice {
    uint64_t ordinal;
    uint32_t piece;
    bool follows_launch; /* and so is in no other piece */
} tk_placed_slice;

typedef struct tracekit_splitter {
    tk_source base; /* its input is the sort; it gives the events of all pieces, with their keys */
    tk_split_mode mode;
    int64_t every;
    uint64_t max_size;
    tracekit_format format;
    tk_pattern pattern;          /* these three are for a piece for each span */
    tk_paged_array launch_times; /* of GPU work, by ordinal, with the sign flipped; else 0 */
    tk_word_map streams;         /* the threads that have such work, by their hashes */
    bool clip;
    bool prepared;
    tk_pieces pieces;
    tk_pieces tried; /* those of the round before, which had one too large */
    tk_arena labels;
    tk_paged_array ranges;
    tk_marks marks;
    tk_budget budget;
    tk_timeline
        timeline; /* a thread's or process's data is its piece plus 1, where it has its own */
    uint64_t flows_cut;
    uint64_t unrepeated;     /* members and metadata that are too large to be in every piece */
    tk_member_store members; /* these skip the buckets; each piece takes what it uses */
    tk_sample_store samples;
    bool must_unpack; /* a plan has met samples in bulk, and has stopped there */
    tk_source *buckets;
    tk_batch held; /* from the buckets; those before `held_at` have been dealt out */
    size_t held_at;
    uint32_t dealt; /* how many pieces have been started */
    tk_time_text label;
} tk_splitter;

static inline bool tk_splits_in_time(const tk_splitter *splitter)
{
    return splitter->mode <= TK_SPLIT_TO_SIZE;
}

static inline tk_piece_range *tk_range_of(tk_splitter *splitter, uint64_t ordinal)
{
    return TK_PAGED_AT(&splitter->ranges, tk_piece_range, ordinal);
}

/* The last piece that a span reaches into, of those that have been cut so far. */
uint32_t tk_last_piece(const tk_splitter *splitter, uint32_t first, int64_t end);

/* Both return false after an error, or once they have seen enough. */
typedef struct tk_split_visitor {
    bool (*event)(void *context, tk_event *event, uint64_t ordinal);
    bool (*batch_end)(void *context); /* after which the events so far are gone */
    void *context;
} tk_split_visitor;

/* Shows the sorted input from its start. */
tracekit_status tk_split_visit(tk_splitter *splitter, tk_split_visitor visitor);

/* Puts the unpacking of samples and another sort after the input. */
tracekit_status tk_split_unpack(tk_splitter *splitter);

tracekit_status tk_split_plan(tk_splitter *splitter);
tracekit_status tk_split_fill_buckets(tk_splitter *splitter);

enum {
    TK_ORDINAL_BITS = 44 /* a key of the buckets is a piece, and below that an event's ordinal */
};

static inline uint32_t tk_piece_of(const tk_batch *buckets, size_t index)
{
    return (uint32_t)(buckets->keys.items[index] >> TK_ORDINAL_BITS);
}

/* The piece plus 1 of a thread or its process, where a trace is split by those. */
static inline uint32_t *tk_own_piece(const tk_splitter *splitter, tk_thread *thread)
{
    return splitter->mode == TK_SPLIT_BY_THREAD ? TK_DATA(uint32_t, thread)
                                                : TK_DATA(uint32_t, thread->process);
}

/* The next piece from the buckets, or NULL after an error. */
tk_source *tk_split_deal(tk_splitter *splitter);

/* Measures a piece's own events as they are planned. All zeros is a new one. */
typedef struct tk_size_estimator {
    tk_encoder *encoder;
    tk_options options; /* the encoder's */
    tk_buffer bytes;
    uint64_t head; /* about the bytes of the members and metadata that pieces repeat */
    size_t tried;  /* the piece of the round before that the latest event was in */
} tk_size_estimator;

/* Counts the event to the latest piece, unless that is full and `may_cut`. Tells if it did. */
bool tk_size_estimator_fit(tk_size_estimator *estimator, tk_splitter *splitter,
                           const tk_event *event, uint64_t ordinal, bool may_cut);
void tk_size_estimator_free(tk_size_estimator *estimator);

/* Counts an event that a piece repeats. False, with an error, once those cannot possibly fit. */
bool tk_count_repeat(tk_splitter *splitter, uint32_t index);

/* Plans and fills the buckets, with a piece for each span that matches the pattern. */
tracekit_status tk_split_at_spans(tk_splitter *splitter);

/* Plans and fills the buckets, so that no piece exceeds the size. */
tracekit_status tk_split_within_size(tk_splitter *splitter);

#endif
