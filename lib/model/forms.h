/* Forms: what many events have in common, so that it is stored or worked out only once. */
#ifndef TK_MODEL_FORMS_H
#define TK_MODEL_FORMS_H

#include "base/array.h"
#include "model/event.h"

/* An event's phase, flags, name, category, and the keys and types of its arguments and fields. */
typedef struct tk_form {
    struct tk_form *next;
    uint32_t number;
    void *own;      /* zeroed at first, for the table's owner */
    tk_event event; /* its fields follow its arguments in one list */
} tk_form;

enum {
    TK_FORM_BUCKETS = 8192,
    TK_LARGEST_FORM = 16 * 1024
};

/* Set the first three members and zero the rest. */
typedef struct tk_forms {
    size_t most_bytes;
    size_t own_size;
    size_t own_item_size; /* more of `own`, for each argument and field */
    size_t bytes;
    tk_form **buckets;
    TK_ARRAY(tk_form *) list;
    tk_arena arena;
} tk_forms;

/* Adds the event's form to its bucket, unless there is no room or no memory: then NULL. */
tk_form *tk_forms_add(tk_forms *forms, const tk_event *event, size_t bucket);

/* The start, middle and end of the name are enough to spread forms, and cost little. */
TK_ALWAYS_INLINE size_t tk_form_bucket(const tk_event *event)
{
    tk_str name = event->name;
    uint64_t seed = (uint64_t)event->arg_count << 40 ^ (uint64_t)event->field_count << 24 ^
                    (uint64_t)event->category.size << 8 ^ (unsigned char)event->phase;
    if (name.size < 8)
        return tk_hash_bytes(name.data, name.size, seed) % TK_FORM_BUCKETS;
    uint64_t ends = tk_load64(name.data) + 3 * tk_load64(name.data + name.size - 8);
    return tk_hash_pair(ends + name.size, tk_load64(name.data + name.size / 2 - 4) + seed) %
           TK_FORM_BUCKETS;
}

TK_ALWAYS_INLINE bool tk_same_keys(const tk_arg *a, const tk_arg *b, uint32_t count)
{
    for (; count--; a++, b++) {
        if (TK_UNLIKELY(a->type != b->type || !tk_str_equal(a->key, b->key)))
            return false;
    }
    return true;
}

/* The event's form, or NULL if it has none and gets none. */
TK_ALWAYS_INLINE tk_form *tk_form_of(tk_forms *forms, const tk_event *event)
{
    size_t bucket = tk_form_bucket(event);
    for (tk_form *form = forms->buckets ? forms->buckets[bucket] : NULL; form; form = form->next) {
        const tk_event *known = &form->event;
        if (TK_LIKELY(
                known->phase == event->phase && known->flags == (event->flags & ~TK_MEASURED) &&
                known->arg_count == event->arg_count && known->field_count == event->field_count &&
                tk_str_equal(known->name, event->name) &&
                tk_str_equal(known->category, event->category) &&
                tk_same_keys(known->args, event->args, event->arg_count) &&
                tk_same_keys(known->fields, event->fields, event->field_count)))
            return form;
    }
    return tk_forms_add(forms, event, bucket);
}

/* Leaves the table empty and ready for use. */
void tk_forms_free(tk_forms *forms);

#endif
