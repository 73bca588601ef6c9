/* Signatures: what many events have in common, so that it is stored or worked out only once. */
#ifndef TK_MODEL_SIGNATURES_H
#define TK_MODEL_SIGNATURES_H

#include "base/array.h"
#include "model/event.h"

typedef struct tk_fingerprint {
    uint64_t head;
    uint64_t counts;
    uint64_t name_start;
    uint64_t name_end;
} tk_fingerprint;

/* An event's phase, flags, name, category, and the keys and types of its arguments and fields. */
typedef struct tk_signature {
    tk_fingerprint print;
    struct tk_signature *next;
    uint32_t number;
    bool has_texts; /* among its values */
    void *own;      /* zeroed at first, for the table's owner */
    tk_event event; /* its fields follow its arguments in one list */
} tk_signature;

enum {
    TK_SIGNATURE_BUCKETS = 8192,
    TK_LARGEST_SIGNATURE = 16 * 1024
};

/* Set the first three members and zero the rest. */
typedef struct tk_signatures {
    size_t most_bytes;
    size_t own_size;
    size_t own_item_size; /* more of `own`, for each argument and field */
    size_t bytes;
    tk_signature **buckets;
    TK_ARRAY(tk_signature *) list;
    tk_arena arena;
} tk_signatures;

/* Cheap to compute, and nearly unique to a signature. It holds names of up to 16 bytes. */
TK_ALWAYS_INLINE tk_fingerprint tk_fingerprint_of(const tk_event *event)
{
    tk_fingerprint print = {.head = (uint64_t)event->name.size << 32 |
                                    (uint64_t)(event->flags & ~TK_SORT_FLAGS) << 8 |
                                    (unsigned char)event->phase,
                            .counts = (uint64_t)event->field_count << 32 | event->arg_count};
    tk_load_ends(event->name.data, event->name.size, &print.name_start, &print.name_end);
    return print;
}

TK_ALWAYS_INLINE size_t tk_signature_bucket(const tk_event *event, tk_fingerprint print)
{
    uint64_t middle =
        event->name.size > 16 ? tk_load64(event->name.data + event->name.size / 2) : 0;
    return tk_hash_pair(print.name_start + print.head,
                        (print.name_end ^ middle * 5) + print.counts * 3 + event->category.size) %
           TK_SIGNATURE_BUCKETS;
}

TK_ALWAYS_INLINE bool tk_same_keys(const tk_arg *a, const tk_arg *b, uint32_t count)
{
    for (; count--; a++, b++) {
        if (TK_UNLIKELY(a->type != b->type || !tk_str_equal(a->key, b->key)))
            return false;
    }
    return true;
}

TK_ALWAYS_INLINE bool tk_has_signature(const tk_event *event, tk_fingerprint print,
                                       const tk_signature *signature)
{
    const tk_event *known = &signature->event;
    return TK_LIKELY(signature->print.head == print.head &&
                     signature->print.counts == print.counts &&
                     signature->print.name_start == print.name_start &&
                     signature->print.name_end == print.name_end) &&
           (event->name.size <= 16 ||
            tk_same_bytes(known->name.data, event->name.data, event->name.size)) &&
           tk_str_equal(known->category, event->category) &&
           (print.counts == 0 || (tk_same_keys(known->args, event->args, event->arg_count) &&
                                  tk_same_keys(known->fields, event->fields, event->field_count)));
}

/* Searches the whole bucket, and adds the signature if it is not there. */
tk_signature *tk_signatures_get(tk_signatures *signatures, const tk_event *event, size_t bucket);

/* The event's signature; NULL if it is new and there is no room, or no memory. */
TK_ALWAYS_INLINE tk_signature *tk_signature_of(tk_signatures *signatures, const tk_event *event)
{
    tk_fingerprint print = tk_fingerprint_of(event);
    size_t bucket = tk_signature_bucket(event, print);
    tk_signature *first = TK_LIKELY(signatures->buckets) ? signatures->buckets[bucket] : NULL;
    return TK_LIKELY(first && tk_has_signature(event, print, first))
               ? first
               : tk_signatures_get(signatures, event, bucket);
}

/* Leaves the table empty and ready for use. */
void tk_signatures_free(tk_signatures *signatures);

#endif
