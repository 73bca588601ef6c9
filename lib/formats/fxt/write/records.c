#include "formats/fxt/write/records.h"

#include <stdlib.h>

#include "formats/fxt/note.h"

/* Up to this a value goes inline until it repeats, since many never do. */
enum {
    LONGEST_INLINE_VALUE = 512
};

void tk_records_restart(tk_records *records)
{
    tk_str name = TK_STR(TK_OWN_PROVIDER);
    char *at = tk_buffer_room(records->out, 32);
    if (!at)
        return;
    at = tk_put64(at, tk_own_provider_header());
    at = tk_put_stream(at, name.data, name.size);
    at = tk_put64(at, tk_fxt_header(TK_FXT_INITIALIZATION, 2));
    tk_buffer_commit(records->out, tk_put64(at, TK_FXT_NANOSECOND_RATE));
    tk_map_clear(&records->strings);
    memset(records->tables, 0, sizeof *records->tables);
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
    at = tk_put64(at, TK_ENCODER_MARK);
    at = tk_put64(at, tk_fxt_string_header(words, entry + 1, text.size));
    tk_buffer_commit(records->out, tk_put_stream(at, text.data, text.size));
    return (tk_string_ref){.ref = (uint16_t)(entry + 1)};
}

TK_ALWAYS_INLINE tk_string_ref look_up(tk_records *records, tk_str text, bool is_value)
{
    if (text.size == 0)
        return (tk_string_ref){0};
    if (TK_UNLIKELY(!records->tables))
        return inline_ref(text);
    text.hash = tk_str_hash(text);
    if (is_value && text.size <= LONGEST_INLINE_VALUE &&
        !tk_is_repeat(&records->tables->values, text.hash))
        return inline_ref(text);
    uint32_t entry = tk_map_index(&records->strings, text, text.hash);
    if (TK_UNLIKELY(entry == TK_MAP_ABSENT))
        return define_string(records, text);
    return (tk_string_ref){.ref = (uint16_t)(entry + 1)};
}

tk_string_ref tk_ready_string(tk_records *records, tk_str text)
{
    return look_up(records, text, false);
}

uint16_t tk_ready_text(tk_records *records, tk_str text)
{
    return look_up(records, text, true).ref;
}

size_t tk_ready_args(tk_records *records, const tk_arg *args, uint32_t count, tk_ready_arg *ready)
{
    size_t words = 0;
    for (const tk_arg *arg = args; count--; arg++, ready++)
        words += tk_ready_value(records, arg, tk_ready_string(records, arg->key), ready);
    return words;
}

/* Searches on from the thread's slot. Threads past the last index go inline. */
uint32_t tk_define_thread(tk_records *records, tk_shown_thread thread, size_t slot)
{
    tk_record_tables *tables = records->tables;
    for (; tables->threads[slot].index; slot = (slot + 1) % TK_COUNT(tables->threads)) {
        if (tables->threads[slot].thread.pid == thread.pid &&
            tables->threads[slot].thread.tid == thread.tid)
            return tables->threads[slot].index;
    }
    char *at = tk_buffer_room(records->out, 24);
    if (!at || tables->thread_count == TK_FXT_MAX_THREAD_INDEX)
        return 0;
    tables->threads[slot] = (struct tk_thread_slot){thread, ++tables->thread_count};
    at = tk_put64(at, tk_fxt_thread_header(tables->thread_count));
    tk_buffer_commit(records->out, tk_put64(tk_put64(at, thread.pid), thread.tid));
    return tables->thread_count;
}

void tk_write_note(tk_records *records, tk_buffer *note)
{
    tk_buffer_add(records->out, note->data, note->size);
    note->size = 0;
}

void tk_write_event_record(tk_records *records, const tk_event_record *event, tk_buffer *note)
{
    tk_ready_arg args[TK_FXT_MAX_ARGS];
    tk_ready_event ready = {.args = args, .arg_count = event->arg_count};
    ready.thread = records->tables ? tk_ready_thread(records, event->thread) : 0;
    ready.category = tk_ready_string(records, event->category);
    ready.name = tk_ready_string(records, event->name);
    ready.header = tk_fxt_event_header(0, event->type, event->arg_count, 0, ready.category.ref,
                                       ready.name.ref);
    ready.words = tk_inline_words(ready.category) + tk_inline_words(ready.name) +
                  tk_ready_args(records, event->args, event->arg_count, args);
    tk_write_note(records, note);
    tk_put_event_record(records, event, &ready);
}

void tk_write_name_record(tk_records *records, tk_shown_thread thread, bool of_process,
                          const tk_arg *args, uint32_t count, tk_buffer *note)
{
    tk_ready_arg ready[TK_FXT_MAX_ARGS];
    tk_arg process = tk_arg_of_word(TK_STR("process"), TRACEKIT_TYPE_KOID, thread.pid);
    uint32_t first = !of_process;
    tk_string_ref name = {args[0].text.data, tk_ready_text(records, args[0].text)};
    size_t words = 2 + tk_inline_words(name) + tk_ready_args(records, &process, first, ready);
    words += tk_ready_args(records, args + 1, count - 1, ready + first);
    tk_write_note(records, note);
    char *at = tk_buffer_room(records->out, words * 8);
    if (!at)
        return;
    unsigned type = of_process ? TK_FXT_PROCESS_OBJECT : TK_FXT_THREAD_OBJECT;
    at = tk_put64(at, tk_fxt_kernel_object_header(words, type, name.ref, first + count - 1));
    at = tk_put_inline(tk_put64(at, of_process ? thread.pid : thread.tid), name);
    tk_buffer_commit(records->out, tk_put_args(at, ready, first + count - 1));
}

void tk_records_free(tk_records *records)
{
    tk_map_free(&records->strings);
    free(records->tables);
}
