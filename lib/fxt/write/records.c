#include "fxt/write/records.h"

#include <stdlib.h>

#include "fxt/note.h"

/* Below this a value goes inline until it repeats, since many never do. */
enum {
    LONGEST_INLINE_VALUE = 512
};

void tk_records_restart(tk_records *records)
{
    tk_str name = TK_STR(TK_OWN_PROVIDER);
    char *at = tk_buffer_room(records->out, 32);
    if (!at)
        return;
    at = tk_put64(at, tk_fxt_provider_header(1 + tk_fxt_words(name.size), 0, name.size));
    at = tk_put_stream(at, name.data, name.size);
    at = tk_put64(at, tk_fxt_header(TK_FXT_INITIALIZATION, 2));
    tk_buffer_commit(records->out, tk_put64(at, TK_FXT_NANOSECOND_RATE));
    tk_map_clear(&records->strings);
    tk_records_forget_addresses(records);
    records->thread_count = 0;
    records->generation++;
}

static tk_string_ref inline_ref(tk_str text)
{
    return (tk_string_ref){text.data, (uint16_t)(TK_FXT_INLINE_STRING | text.size)};
}

static TK_NEVER_INLINE tk_string_ref define_string(tk_records *records, tk_str text)
{
    size_t words = 1 + tk_fxt_words(text.size);
    uint32_t entry = tk_map_add(&records->strings, text);
    char *at = tk_buffer_room(records->out, (words + 1) * 8);
    records->out->failed |= entry == TK_MAP_ABSENT;
    if (!at || entry == TK_MAP_ABSENT)
        return (tk_string_ref){0};
    /* Without an empty string before it, Tracy gives a string the tail of a longer one. */
    at = tk_put64(at, tk_fxt_string_header(1, TK_FXT_MAX_STRING_INDEX, 0));
    at = tk_put64(at, tk_fxt_string_header(words, entry + 1, text.size));
    tk_buffer_commit(records->out, tk_put_stream(at, text.data, text.size));
    return (tk_string_ref){.ref = (uint16_t)(entry + 1)};
}

TK_ALWAYS_INLINE tk_string_ref look_up(tk_records *records, tk_str text, bool is_value)
{
    if (TK_UNLIKELY(!records->has_tables))
        return inline_ref(text);
    text.hash = tk_str_hash(text);
    uint16_t *recent = &records->recent_values[text.hash % TK_RECENT_VALUES];
    if (is_value && text.size <= LONGEST_INLINE_VALUE && *recent != text.hash >> 16) {
        *recent = (uint16_t)(text.hash >> 16);
        return inline_ref(text);
    }
    uint32_t entry = tk_map_index(&records->strings, text, text.hash);
    if (TK_UNLIKELY(entry == TK_MAP_ABSENT))
        return define_string(records, text);
    return (tk_string_ref){.ref = (uint16_t)(entry + 1)};
}

static tk_string_ref look_up_name(tk_records *records, tk_str text)
{
    tk_string_ref found = look_up(records, text, false);
    if (text.hash)
        records->known[text.hash % TK_KNOWN_STRINGS] =
            (tk_known_string){text.data, text.size, found.ref};
    return found;
}

TK_ALWAYS_INLINE tk_string_ref ready_string(tk_records *records, tk_str text, bool is_value)
{
    if (text.size == 0)
        return (tk_string_ref){0};
    if (is_value)
        return look_up(records, text, true);
    const tk_known_string *known = &records->known[text.hash % TK_KNOWN_STRINGS];
    if (TK_LIKELY(known->data == text.data && known->size == text.size))
        return (tk_string_ref){text.data, known->ref};
    return look_up_name(records, text);
}

tk_string_ref tk_ready_string(tk_records *records, tk_str text)
{
    return ready_string(records, text, false);
}

/* The narrowest type, which is also the one that viewers expect for scheduling weights. */
static inline tk_fxt_arg_type integer_type(int64_t value)
{
    if (value >= INT32_MIN && value <= INT32_MAX)
        return TK_FXT_ARG_INT32;
    return value > 0 && value <= UINT32_MAX ? TK_FXT_ARG_UINT32 : TK_FXT_ARG_INT64;
}

static inline tk_fxt_arg_type type_of(const tk_arg *arg)
{
    static const tk_fxt_arg_type types[] = {
        [TRACEKIT_TYPE_NULL] = TK_FXT_ARG_NULL,       [TRACEKIT_TYPE_BOOL] = TK_FXT_ARG_BOOL,
        [TRACEKIT_TYPE_UINT] = TK_FXT_ARG_UINT64,     [TRACEKIT_TYPE_DOUBLE] = TK_FXT_ARG_DOUBLE,
        [TRACEKIT_TYPE_STRING] = TK_FXT_ARG_STRING,   [TRACEKIT_TYPE_JSON] = TK_FXT_ARG_STRING,
        [TRACEKIT_TYPE_POINTER] = TK_FXT_ARG_POINTER, [TRACEKIT_TYPE_KOID] = TK_FXT_ARG_KOID,
        [TRACEKIT_TYPE_BLOB] = TK_FXT_ARG_BLOB,       [TRACEKIT_TYPE_TIME] = TK_FXT_ARG_INT64};
    return arg->type == TRACEKIT_TYPE_INT ? integer_type(arg->integer) : types[arg->type];
}

size_t tk_ready_args(tk_records *records, const tk_arg *args, uint32_t count, tk_ready_arg *ready)
{
    const unsigned types_with_a_word = 1U << TK_FXT_ARG_INT64 | 1U << TK_FXT_ARG_UINT64 |
                                       1U << TK_FXT_ARG_DOUBLE | 1U << TK_FXT_ARG_POINTER |
                                       1U << TK_FXT_ARG_KOID;
    size_t total = 0;
    for (const tk_arg *arg = args; count--; arg++, ready++) {
        tk_fxt_arg_type type = type_of(arg);
        ready->key = ready_string(records, arg->key, false);
        ready->word = arg->word;
        ready->has_word = types_with_a_word >> type & 1;
        ready->stream.size = 0;
        uint32_t value = ready->has_word ? 0 : (uint32_t)arg->word;
        if (type == TK_FXT_ARG_STRING)
            value = ready_string(records, arg->text, true).ref;
        else if (type == TK_FXT_ARG_BLOB)
            value = arg->text.size;
        if (type == TK_FXT_ARG_BLOB || (type == TK_FXT_ARG_STRING && value & TK_FXT_INLINE_STRING))
            ready->stream = arg->text;
        size_t words =
            1 + tk_inline_words(ready->key) + ready->has_word + tk_fxt_words(ready->stream.size);
        ready->header = tk_fxt_arg_header(type, words, ready->key.ref, value);
        total += words;
    }
    return total;
}

char *tk_put_args(char *at, const tk_ready_arg *ready, uint32_t count)
{
    for (; count--; ready++) {
        at = tk_put_inline(tk_put64(at, ready->header), ready->key);
        if (ready->has_word)
            at = tk_put64(at, ready->word);
        else if (ready->stream.size)
            at = tk_put_stream(at, ready->stream.data, ready->stream.size);
    }
    return at;
}

static TK_NEVER_INLINE void define_thread(tk_records *records, tk_shown_thread *thread)
{
    thread->generation = records->generation;
    thread->index = 0;
    char *at = tk_buffer_room(records->out, 24);
    if (!at || records->thread_count == TK_FXT_MAX_THREAD_INDEX)
        return;
    thread->index = (uint8_t)++records->thread_count;
    at = tk_put64(at, tk_fxt_thread_header(thread->index));
    tk_buffer_commit(records->out, tk_put64(tk_put64(at, thread->pid), thread->tid));
}

/* Where a record of so many words goes, after its note; or NULL. */
TK_ALWAYS_INLINE char *start_record(tk_records *records, size_t words, tk_buffer *note)
{
    char *at = tk_buffer_room(records->out, note->size + words * 8);
    if (note->size && at)
        at = tk_put_bytes(at, note->data, note->size);
    note->size = 0;
    return at;
}

void tk_write_event_record(tk_records *records, const tk_event_record *event, tk_buffer *note)
{
    tk_shown_thread *thread = event->thread;
    if (TK_UNLIKELY(thread->generation != records->generation))
        define_thread(records, thread);
    tk_string_ref category = ready_string(records, event->category, false);
    tk_string_ref name = ready_string(records, event->name, false);
    tk_ready_arg args[TK_FXT_MAX_ARGS];
    bool has_last_word = event->type == TK_FXT_COUNTER || event->type >= TK_FXT_COMPLETE;
    size_t words = (thread->index ? 2U : 4U) + tk_inline_words(category) + tk_inline_words(name) +
                   has_last_word;
    if (event->arg_count)
        words += tk_ready_args(records, event->args, event->arg_count, args);

    char *at = start_record(records, words, note);
    if (TK_UNLIKELY(!at))
        return;
    at = tk_put64(at, tk_fxt_event_header(words, event->type, event->arg_count, thread->index,
                                          category.ref, name.ref));
    at = tk_put64(at, event->time);
    if (TK_UNLIKELY(!thread->index))
        at = tk_put64(tk_put64(at, thread->pid), thread->tid);
    at = tk_put_inline(tk_put_inline(at, category), name);
    if (event->arg_count)
        at = tk_put_args(at, args, event->arg_count);
    tk_buffer_commit(records->out, has_last_word ? tk_put64(at, event->last_word) : at);
}

void tk_write_name_record(tk_records *records, const tk_shown_thread *thread, bool of_process,
                          const tk_arg *args, uint32_t count, tk_buffer *note)
{
    tk_ready_arg ready[TK_FXT_MAX_ARGS];
    tk_arg process = tk_arg_of_word(TK_STR("process"), TRACEKIT_TYPE_KOID, thread->pid);
    uint32_t first = !of_process;
    tk_string_ref name = ready_string(records, args[0].text, true);
    size_t words = 2 + tk_inline_words(name) + tk_ready_args(records, &process, first, ready);
    words += tk_ready_args(records, args + 1, count - 1, ready + first);
    char *at = start_record(records, words, note);
    if (!at)
        return;
    unsigned type = of_process ? TK_FXT_PROCESS_OBJECT : TK_FXT_THREAD_OBJECT;
    at = tk_put64(at, tk_fxt_kernel_object_header(words, type, name.ref, first + count - 1));
    at = tk_put_inline(tk_put64(at, of_process ? thread->pid : thread->tid), name);
    tk_buffer_commit(records->out, tk_put_args(at, ready, first + count - 1));
}

void tk_records_free(tk_records *records)
{
    tk_map_free(&records->strings);
    free(records->recent_values);
}
