#include "formats/fxt/write/encode_cache.h"

#include "formats/fxt/write/shapes.h"

enum {
    MOST_SHAPES = 4
};

typedef struct known_shape {
    const tk_shape *parsed;
    uint32_t index;
} known_shape;

/* A signature has several shapes where its threads spell their ids in several ways. */
typedef struct cache_entry {
    uint64_t header;                 /* but for the size and the thread */
    known_shape shapes[MOST_SHAPES]; /* the latest first; the rest are zeros */
    uint16_t key_refs[];
} cache_entry;

/* The shape of a record that needs no note. */
static const tk_shape plain_shape = {.is_simple = true};

void tk_encode_cache_start(tk_encode_cache *cache)
{
    cache->signatures = (tk_signatures){.most_bytes = TK_MIB(2),
                                        .own_size = sizeof(cache_entry),
                                        .own_item_size = sizeof(uint16_t)};
}

/* An item that is not needed would fit too, but could cost every later event a note. */
TK_ALWAYS_INLINE bool id_fits(const tk_shape_item *item, const tk_id *id, uint32_t shown)
{
    if (TK_LIKELY(!item))
        return id->kind == TK_ID_NUMBER && id->number == shown;
    if (id->kind == TK_ID_ABSENT)
        return item->detail != TK_SHAPE_ID_QUOTED_AS_SHOWN && item->id.kind == TK_ID_ABSENT;
    if (item->detail == TK_SHAPE_ID_QUOTED_AS_SHOWN)
        return id->kind == TK_ID_QUOTED && id->number == shown;
    return (id->kind != TK_ID_NUMBER || id->number != shown) && tk_same_spelling(item->id, *id);
}

/* Writes the values that the shape calls for, before `end`; or returns NULL. */
TK_ALWAYS_INLINE char *put_values(char *at, const char *end, const tk_shape *shape,
                                  const tk_event *event, uint64_t last_word)
{
    if (TK_UNLIKELY(shape->gives_length))
        at = tk_put_varint(at, tk_zigzag(event->duration));
    return tk_put_field_values(at, end, shape, event->fields, event->field_count, last_word);
}

/* Writes the note. Where the record needs none, its fields are checked all the same. */
TK_ALWAYS_INLINE bool write_note(tk_notes *notes, const known_shape *known, const tk_event *event,
                                 const tk_event_record *record)
{
    enum {
        LONGEST_NOTE = 2048
    };
    const tk_shape *shape = known->parsed;
    bool needs_none = notes->current[record->type] == known->index;
    if (notes->omitted || (needs_none && !event->field_count))
        return true;
    tk_buffer *out = notes->records->out;
    char *start = tk_buffer_room(out, LONGEST_NOTE);
    if (TK_UNLIKELY(!start))
        return false;
    uint64_t head = TK_NOTE_DESCRIBE | (uint64_t)known->index << TK_NOTE_INDEX_SHIFT;
    char *end = put_values(tk_put_varint(start + 8, head), start + LONGEST_NOTE, shape, event,
                           record->last_word);
    if (!end || needs_none)
        return end;
    if (!shape->takes_values)
        notes->current[record->type] = known->index;
    tk_buffer_commit(out, tk_end_blob(notes, start, start + 8, end));
    return true;
}

TK_ALWAYS_INLINE bool fits(const tk_notes *notes, const tk_shape *shape, const tk_event *event,
                           const tk_event_record *record)
{
    return notes->omitted || (shape->gives_length == tk_note_gives_length(notes, event) &&
                              id_fits(shape->simple.pid, &event->pid, record->thread.pid) &&
                              id_fits(shape->simple.tid, &event->tid, record->thread.tid));
}

TK_ALWAYS_INLINE bool write_cached(tk_notes *notes, const cache_entry *before,
                                   const tk_event *event, const tk_event_record *record)
{
    tk_records *records = notes->records;
    const known_shape *known = before->shapes;
    while (TK_UNLIKELY(!known->parsed || !fits(notes, known->parsed, event, record))) {
        if (++known == before->shapes + MOST_SHAPES)
            return false;
    }
    tk_ready_arg args[TK_FXT_MAX_ARGS];
    tk_ready_event ready = {before->header, .args = args, .arg_count = event->arg_count};
    for (uint32_t index = 0; index < ready.arg_count; index++) {
        const tk_arg *arg = &event->args[index];
        if (tk_type_has_text(arg->type) && TK_UNLIKELY(arg->text.size > TK_FXT_MAX_STRING))
            return false;
        tk_string_ref key = {.ref = before->key_refs[index]};
        ready.words += tk_ready_value(records, arg, key, &args[index]);
    }
    ready.thread = tk_ready_thread(records, record->thread);
    if (TK_UNLIKELY(!write_note(notes, known, event, record)))
        return false;
    tk_put_event_record(records, record, &ready);
    return true;
}

/* Whether the record shows the event as it is, which a counter's record may not. */
TK_ALWAYS_INLINE bool shows_event(const tk_event_record *record, const tk_event *event)
{
    return event->time == (int64_t)record->time && record->name.size == event->name.size &&
           record->category.size == event->category.size &&
           (!(event->flags & TK_HAS_DURATION) ||
            (int64_t)(record->last_word - record->time) == event->duration) &&
           record->type != TK_FXT_COUNTER;
}

TK_ALWAYS_INLINE bool is_same_place(tk_str a, tk_str b)
{
    return a.data == b.data && a.size == b.size;
}

TK_ALWAYS_INLINE bool share_keys(const tk_arg *a, const tk_arg *b, uint32_t count)
{
    for (; count--; a++, b++) {
        if (!is_same_place(a->key, b->key) || a->type != b->type)
            return false;
    }
    return true;
}

TK_ALWAYS_INLINE bool share_signature(const tk_event *a, const tk_event *b)
{
    return is_same_place(a->name, b->name) && is_same_place(a->category, b->category) &&
           a->phase == b->phase && a->flags == b->flags && a->arg_count == b->arg_count &&
           a->field_count == b->field_count &&
           ((a->arg_count | a->field_count) == 0 ||
            (share_keys(a->args, b->args, a->arg_count) &&
             share_keys(a->fields, b->fields, a->field_count)));
}

/* Events from a sort or from FXT share their strings, so addresses mostly tell their signature. */
TK_ALWAYS_INLINE const tk_signature *signature_of(tk_encode_cache *cache, const tk_event *event)
{
    size_t slot = ((uintptr_t)event->name.data / 8 + (size_t)event->phase) % TK_RECENT_EVENTS;
    struct tk_recent_event *recent = &cache->recent[slot];
    bool is_from_table = event->name.hash;
    if (is_from_table && recent->event && share_signature(recent->event, event))
        return recent->signature;
    const tk_signature *signature = tk_signature_of(&cache->signatures, event);
    if (is_from_table)
        *recent = (struct tk_recent_event){event, signature};
    return signature;
}

bool tk_encode_from_cache(tk_encode_cache *cache, tk_notes *notes, const tk_event *event,
                          const tk_event_record *record)
{
    tk_records *records = notes->records;
    cache->missed = NULL;
    if (TK_UNLIKELY(!records->tables || !shows_event(record, event)))
        return false;
    if (TK_UNLIKELY(cache->generation != records->generation)) {
        cache->generation = records->generation;
        tk_encode_cache_forget_events(cache);
        tk_signatures_free(&cache->signatures);
    }
    const tk_signature *signature = signature_of(cache, event);
    if (TK_LIKELY(signature && write_cached(notes, signature->own, event, record)))
        return true;
    cache->missed = signature;
    records->out->failed |= cache->signatures.arena.failed;
    return false;
}

static void put_first(known_shape *shapes, known_shape latest)
{
    size_t passed = 0;
    while (passed < MOST_SHAPES - 1 && shapes[passed].parsed != latest.parsed)
        passed++;
    memmove(shapes + 1, shapes, passed * sizeof *shapes);
    shapes[0] = latest;
}

void tk_encode_cache_store(tk_encode_cache *cache, tk_notes *notes, const tk_event_record *record,
                           uint32_t shape_index)
{
    if (!cache->missed)
        return;
    const tk_event *signature = &cache->missed->event;
    const tk_shape *shape = shape_index ? tk_noted_shape(notes, shape_index) : &plain_shape;
    if (!shape || !shape->is_simple || !tk_args_fit_record(signature, UINT32_MAX) ||
        (shape->field_count != signature->field_count && !notes->omitted))
        return;
    tk_records *records = notes->records;
    cache_entry *next = cache->missed->own;
    bool has_refs = next->shapes[0].parsed;
    put_first(next->shapes, (known_shape){shape, shape_index});
    if (has_refs)
        return;
    next->header = tk_fxt_event_header(0, record->type, signature->arg_count, 0,
                                       tk_ready_string(records, record->category).ref,
                                       tk_ready_string(records, record->name).ref);
    for (uint32_t index = 0; index < signature->arg_count; index++) {
        tk_str key = signature->args[index].key;
        next->key_refs[index] = tk_ready_string(records, key).ref;
    }
}

void tk_encode_cache_free(tk_encode_cache *cache)
{
    tk_signatures_free(&cache->signatures);
}
