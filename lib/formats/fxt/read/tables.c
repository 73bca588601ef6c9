#include "formats/fxt/read/tables.h"

#include <stdlib.h>

#include "base/number_format.h"
#include "base/utf8.h"

#define MOST_TABLE_BYTES TK_MIB(256)
#define PAGE_BYTES (TK_FXT_PAGE_ENTRIES * sizeof(tk_fxt_entry))

static bool charge(tk_fxt_reading *reading, size_t bytes)
{
    reading->table_bytes += bytes;
    if (reading->table_bytes <= MOST_TABLE_BYTES)
        return true;
    tk_fail_at(reading->error, TRACEKIT_ERROR_LIMIT, reading->name,
               (tk_place){.offset = tk_fxt_offset(reading)},
               "the providers' tables are larger than the limit of 256 MiB");
    return false;
}

static void undefine(tk_fxt_reading *reading, tk_fxt_entry *entry)
{
    reading->table_bytes -= entry->own.size;
    free((void *)(uintptr_t)entry->own.data);
    *entry = (tk_fxt_entry){0};
}

static void clear_table(tk_fxt_reading *reading, tk_fxt_table *table)
{
    for (tk_fxt_entry **page = table->pages; table->page_count; page++) {
        if (!*page)
            continue;
        for (size_t index = 0; index < TK_FXT_PAGE_ENTRIES; index++) {
            if ((*page)[index].own.data)
                undefine(reading, &(*page)[index]);
        }
        free(*page);
        *page = NULL;
        table->page_count--;
        reading->table_bytes -= PAGE_BYTES;
    }
}

void tk_fxt_define(tk_fxt_reading *reading, tk_fxt_table *table, size_t index, tk_str bytes)
{
    tk_fxt_entry **page = &table->pages[index / TK_FXT_PAGE_ENTRIES];
    if (!*page && (*page = calloc(1, PAGE_BYTES))) {
        table->page_count++;
        charge(reading, PAGE_BYTES);
    }
    tk_fxt_entry *entry = tk_fxt_entry_at(table, index);
    if (entry && entry->own.data && tk_str_equal(entry->own, bytes))
        return;
    char *own = entry ? malloc((size_t)bytes.size + 1) : NULL;
    if (!own) {
        tk_fail_memory(reading->error);
        return;
    }
    undefine(reading, entry);
    tk_put_bytes(own, bytes.data, bytes.size);
    entry->own = (tk_str){own, bytes.size, tk_str_hash(bytes)};
    charge(reading, bytes.size);
}

void tk_fxt_define_thread(tk_fxt_reading *reading, size_t index, uint64_t pid, uint64_t tid)
{
    tk_fxt_provider *provider = reading->provider;
    while (provider->threads.count <= index) {
        if (!TK_PUSH(provider->threads, (tk_fxt_thread){0})) {
            tk_fail_memory(reading->error);
            return;
        }
        charge(reading, sizeof(tk_fxt_thread));
    }
    provider->threads.items[index] = reading->last_threads[index] = (tk_fxt_thread){pid, tid, true};
}

bool tk_fxt_rebinds_string(const tk_fxt_reading *reading, size_t index, tk_str text)
{
    const tk_fxt_entry *entry = tk_fxt_entry_at(&reading->provider->strings, index);
    return entry && entry->own.data && !tk_str_equal(entry->own, text);
}

bool tk_fxt_rebinds_thread(const tk_fxt_reading *reading, size_t index, uint64_t pid, uint64_t tid)
{
    const tk_fxt_thread *threads = reading->provider->threads.items;
    return tk_fxt_has_thread(reading, index) &&
           (threads[index].pid != pid || threads[index].tid != tid);
}

void tk_fxt_undefine_since(tk_fxt_reading *reading, uint64_t offset)
{
    for (size_t at = 0; at < TK_COUNT(reading->definitions); at++) {
        tk_fxt_definition made = reading->definitions[at];
        if (made.end < offset)
            continue;
        tk_fxt_entry *entry = tk_fxt_entry_at(&reading->provider->strings, made.index);
        if (!made.is_thread && entry)
            undefine(reading, entry);
        else if (made.is_thread && tk_fxt_has_thread(reading, made.index))
            reading->provider->threads.items[made.index].is_defined = false;
    }
}

void tk_fxt_forget_rebound(tk_fxt_reading *reading)
{
    if (reading->rebinds_strings) {
        clear_table(reading, &reading->provider->strings);
        reading->note_name_ref = TK_FXT_NO_REF;
    }
    for (size_t index = 0; reading->rebinds_threads && index < reading->provider->threads.count;
         index++)
        reading->provider->threads.items[index].is_defined = false;
}

static void clear_provider(tk_fxt_reading *reading, tk_fxt_provider *provider)
{
    clear_table(reading, &provider->strings);
    reading->table_bytes -= provider->threads.count * sizeof(tk_fxt_thread);
    free(provider->threads.items);
    *provider = (tk_fxt_provider){0};
}

/* Returns whether the provider was known. */
bool tk_fxt_select_provider(tk_fxt_reading *reading, uint64_t id, bool afresh)
{
    bool added = false;
    tk_fxt_provider *provider = tk_word_map_get(&reading->providers, id, &added);
    if (!provider) {
        tk_fail_memory(reading->error);
        return true;
    }
    reading->provider = provider;
    reading->provider_id = id;
    reading->last_string = 0;
    reading->landmark = 0;
    if (added)
        charge(reading, 4 * sizeof *provider);
    if (afresh)
        clear_provider(reading, provider);
    reading->note_name_ref = TK_FXT_NO_REF;
    clear_table(reading, &reading->shapes);
    memset(reading->current_shapes, 0, sizeof reading->current_shapes);
    return !added;
}

void tk_fxt_forget_providers(tk_fxt_reading *reading)
{
    size_t cursor = 0;
    for (tk_fxt_provider *each; (each = tk_word_map_next(&reading->providers, &cursor, NULL));)
        clear_provider(reading, each);
    tk_word_map_free(&reading->providers);
    clear_table(reading, &reading->shapes);
    reading->provider = NULL;
    reading->table_bytes = 0;
    reading->last_tick_rate = TK_FXT_NANOSECOND_RATE;
    memset(reading->last_threads, 0, sizeof reading->last_threads);
}

tk_str tk_fxt_other_string(tk_fxt_reading *reading, tk_fxt_record *record, unsigned ref)
{
    tk_arena *arena = &reading->batch->arena;
    if (ref & TK_FXT_INLINE_STRING) {
        tk_str text = tk_fxt_stream(record, ref - TK_FXT_INLINE_STRING);
        if (!tk_utf8_is_valid(text))
            tk_fxt_mark_fault(record, TK_FAULT_FXT_INVALID_UTF8);
        return tk_arena_copy(arena, text);
    }
    tk_fxt_entry *entry = tk_fxt_entry_at(&reading->provider->strings, ref);
    if (!entry || !entry->own.data) {
        char text[2 * TK_NUMBER_MAX];
        char *end = tk_put_uint(TK_PUT_LITERAL(text, "<undefined string "), ref);
        *end++ = '>';
        tk_fxt_mark_fault(record, TK_FAULT_FXT_UNDEFINED_STRING);
        return tk_arena_copy(arena, tk_str_of(text, (size_t)(end - text)));
    }

    tk_str copy = tk_arena_copy(arena, entry->own);
    entry->copy = copy.data;
    entry->batch = arena->failed ? 0 : reading->batch_number;
    return copy;
}

tk_fxt_thread tk_fxt_undefined_thread(tk_fxt_reading *reading, tk_fxt_record *record, unsigned ref)
{
    tk_fxt_mark_fault(record, TK_FAULT_FXT_UNDEFINED_THREAD);
    tk_fxt_thread earlier = reading->last_threads[ref];
    return earlier.is_defined ? earlier : (tk_fxt_thread){.tid = ref};
}

int64_t tk_fxt_scale_ticks(tk_fxt_reading *reading, tk_fxt_record *record, uint64_t ticks)
{
    tk_fxt_provider *provider = reading->provider;
    if (provider->tick_rate == 0) {
        provider->tick_rate = reading->last_tick_rate;
        if (provider->tick_rate != TK_FXT_NANOSECOND_RATE)
            tk_fxt_mark_fault(record, TK_FAULT_FXT_EARLY_TICK_RATE);
        else if (reading->is_damaged && reading->author != TK_FXT_BY_ENCODER)
            tk_fxt_diagnose(reading, TK_FXT_FAULT(LOST_TICK_RATE), tk_fxt_offset(reading));
    }
    uint64_t rate = provider->tick_rate;
    uint64_t time = tk_fxt_nanoseconds(ticks, rate);
    if (TK_LIKELY(time <= INT64_MAX))
        return (int64_t)time;
    tk_fxt_mark_fault(record, TK_FAULT_FXT_TIME_OVERFLOW);
    return rate == TK_FXT_NANOSECOND_RATE ? (int64_t)ticks : INT64_MAX;
}
