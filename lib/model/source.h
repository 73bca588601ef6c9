/* The pull interface that readers and operations implement. */
#ifndef TK_MODEL_SOURCE_H
#define TK_MODEL_SOURCE_H

#include <sys/stat.h>

#include <tracekit/source.h>

#include "base/error.h"
#include "model/index.h"

typedef struct tracekit_source tk_source;

/* A method that fails first records why in `source->error`. */
typedef struct tk_source_class {
    /* Fills an empty batch. TRACEKIT_OK may leave it empty; TRACEKIT_EOF must. */
    tracekit_status (*pull)(tk_source *source, tk_batch *batch);
    /* Starts over. NULL if the source cannot. */
    tracekit_status (*rewind)(tk_source *source);
    /* Releases what the source holds, apart from `input` and the source itself. May be NULL. */
    void (*release)(tk_source *source);
    /* NULL for the format of `input`. */
    tracekit_format (*format)(tk_source *source);
    /* For tk_trust_seal; only readers have it. */
    void (*trust_seal)(tk_source *source);
} tk_source_class;

/* What a reader has learned of its input. */
typedef struct tk_read_facts {
    tracekit_compression compression;
    uint64_t stored_size; /* the sizes are set at the end */
    uint64_t size;
    bool cut;
    bool damaged; /* an event was skipped */
    bool partial; /* for that or another reason, the events do not hold all that the input does */
    bool broke_order;     /* it was damaged while it stood in for a sort, so may be unsorted */
    bool left_out;        /* see tk_fault */
    bool is_other_format; /* it is not a trace, yet looks intact: some other JSON, say */
} tk_read_facts;

/* The first member of each kind of source. */
struct tracekit_source {
    const tk_source_class *class;
    tk_source *input; /* owned; may be NULL */
    const char *name; /* of the input file, for messages */
    bool sorted;      /* it gives events as tracekit_sort does, measured begins included */
    bool live;        /* a pull may wait for a producer, so output should not sit in a buffer */
    bool clipped;     /* spans were cut at a window, which makes many start together */
    bool ended;
    tk_options options;
    tk_error error;
    tk_read_facts read;
    tk_index *index;             /* of a reader, once tk_trust_seal has found one */
    TK_ARRAY(struct stat) files; /* that it has opened or inherited */
    tk_batch cursor;             /* what tracekit_source_next steps through */
    size_t cursor_at;
};

/* A zeroed source of `size` bytes, or NULL. */
void *tk_source_new(const tk_source_class *class, size_t size, const tk_options *options);

/*
 * An operation that owns `input` and has its options, name and liveness, but is not `sorted`.
 * Where it returns NULL it has freed the input, which may be NULL itself.
 */
void *tk_stage_new(const tk_source_class *class, size_t size, tk_source *input);

/*
 * For a source whose events come from `origin`, which is not its `input`: takes over the files that
 * were read, and whether they were cut or damaged.
 */
tracekit_status tk_source_inherit(tk_source *source, const tk_source *origin);
void tk_source_inherit_faults(tk_source *source, const tk_source *origin); /* only the latter */

/*
 * Replaces what the batch holds by at least one event, or gives TRACEKIT_EOF or an error.
 * Notices and progress reach their handlers from within this call.
 */
tracekit_status tk_pull(tk_source *source, tk_batch *batch);

/* Whether the source is a reader of a file or of memory that has given nothing yet. It opens it. */
static inline bool tk_is_unread_file(tk_source *source)
{
    return source && !source->input && source->class->rewind && !source->ended &&
           source->cursor.events.count == 0 &&
           tracekit_source_format(source) != TRACEKIT_FORMAT_AUTO && !source->live;
}

/*
 * Makes an unread reader of a sealed file `sorted`, so that it stands in for a sort; false for
 * any other source. It opens the file and reads its index, and an error in that is the source's.
 */
static inline bool tk_trust_seal(tk_source *source)
{
    if (!source || !source->class->trust_seal)
        return false;
    source->class->trust_seal(source);
    return source->sorted;
}

static inline bool tk_broke_order(const tk_source *source)
{
    return source && (source->read.broke_order || tk_broke_order(source->input));
}

/* The same calls on a stage's input, whose error becomes the stage's. */
tracekit_status tk_pull_input(tk_source *stage, tk_batch *batch);
tracekit_status tk_rewind_input(tk_source *stage);

#endif
