/*
 * Lets a cut judge samples one by one, though V8's events and the member "samples" hold them in
 * bulk:
 *
 *     input -> unpack -> [ sort -> filter or split ] -> pack
 *
 * Unpacking moves those events and that member to a store. After the input's last event it gives
 * one of phase P for each sample, with its time, its thread and a key. Packing takes out those
 * that are left, and writes the store's content again with only them.
 */
#ifndef TK_OPS_CUT_SAMPLES_H
#define TK_OPS_CUT_SAMPLES_H

#include "model/samples.h"
#include "timeline/profiles.h"

/* It must not move. Its errors are those of its owner. */
typedef struct tk_sample_store {
    tk_v8_profiles profiles;
    tk_spool *items; /* of the member, each after its size; NULL unless there is one */
    uint64_t unpacked;
    uint64_t cuts; /* so far */
} tk_sample_store;

static inline void tk_sample_store_init(tk_sample_store *store, tk_source *owner)
{
    *store = (tk_sample_store){0};
    tk_v8_profiles_init(&store->profiles, owner, &owner->error);
}

/* Leaves it empty and ready for use. */
void tk_sample_store_free(tk_sample_store *store);

/* Reads an item into `text`, and sets `*offset` to that of the next. */
tracekit_status tk_sample_store_read(const tk_sample_store *store, uint64_t *offset,
                                     tk_buffer *text);

/* Whether unpacking would take the event. For a member it must be the first piece. */
static inline bool tk_holds_samples(const tk_event *event)
{
    return event->phase == TRACEKIT_PHASE_MEMBER ? tk_starts_samples(event) : tk_v8_kind_of(event);
}

/*
 * The fields of an unpacked sample: its key, and about the bytes that it takes once packed. A key
 * is TK_ITEM_KEY and an offset among the items; or the index of a record and, in the low 32 bits,
 * that of a sample. A profile's first record stands for itself if it has no sample.
 */
#define TK_SAMPLE_KEY_FIELD "\0sample"
#define TK_SAMPLE_SIZE_FIELD "\0size"
#define TK_ITEM_KEY (UINT64_C(1) << 62)

static inline const tk_arg *tk_sample_key(const tk_sample_store *store, const tk_event *event)
{
    return event->phase == 'P' && store->unpacked ? TK_FIELD(event, TK_SAMPLE_KEY_FIELD) : NULL;
}

/*
 * Both stages take over the input, as tk_stage_new does, and borrow the rest. The timeline must
 * know the input's threads by the time that it ends.
 */
tk_source *tk_unpack_samples(tk_source *input, tk_sample_store *store, tk_timeline *timeline,
                             bool takes_profiles);

typedef struct tk_packing {
    tk_sample_store *store;
    bool moves_chunks; /* see tk_profile_cut */
    /* Sees each batch that packing makes, and then an empty one that `is_last`. May be NULL. */
    tracekit_status (*finish)(void *context, tk_batch *batch, bool is_last);
    void *context;
} tk_packing;

/* It is sorted if its input is. */
tk_source *tk_pack_samples(tk_source *input, tk_packing packing);

/* The input of such a stage, or any other source itself. */
const tk_source *tk_before_packing(const tk_source *source);

#endif
