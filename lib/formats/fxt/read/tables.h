/* Providers, and what refs and indices stand for: strings, threads, ticks and shapes. */
#ifndef TK_FORMATS_FXT_READ_TABLES_H
#define TK_FORMATS_FXT_READ_TABLES_H

#include "base/wide.h"
#include "formats/fxt/read/reading.h"

bool tk_fxt_select_provider(tk_fxt_reading *reading, uint64_t id, bool afresh);
void tk_fxt_forget_providers(tk_fxt_reading *reading);
void tk_fxt_define(tk_fxt_reading *reading, tk_fxt_table *table, size_t index, tk_str bytes);
void tk_fxt_define_thread(tk_fxt_reading *reading, size_t index, uint64_t pid, uint64_t tid);
tk_str tk_fxt_other_string(tk_fxt_reading *reading, tk_fxt_record *record, unsigned ref);
tk_fxt_thread tk_fxt_undefined_thread(tk_fxt_reading *reading, tk_fxt_record *record, unsigned ref);
int64_t tk_fxt_scale_ticks(tk_fxt_reading *reading, tk_fxt_record *record, uint64_t ticks);

/* Whether the index is defined, and as something else. */
bool tk_fxt_rebinds_string(const tk_fxt_reading *reading, size_t index, tk_str text);
bool tk_fxt_rebinds_thread(const tk_fxt_reading *reading, size_t index, uint64_t pid, uint64_t tid);

/* Takes back the latest strings and threads whose records end at that offset or later. */
void tk_fxt_undefine_since(tk_fxt_reading *reading, uint64_t offset);

/* Empties the provider's strings, or its threads, if the producer is known to rebind them. */
void tk_fxt_forget_rebound(tk_fxt_reading *reading);

static inline uint64_t tk_fxt_nanoseconds(uint64_t ticks, uint64_t rate)
{
    return tk_scale(ticks, TK_FXT_NANOSECOND_RATE, rate);
}

/* The string of a ref, in the batch. */
TK_ALWAYS_INLINE tk_str tk_fxt_string(tk_fxt_reading *reading, tk_fxt_record *record, uint64_t ref)
{
    if (ref == 0)
        return TK_STR("");
    const tk_fxt_entry *entry = tk_fxt_entry_at(&reading->provider->strings, ref);
    if (TK_UNLIKELY(!entry || entry->batch != reading->batch_number))
        return tk_fxt_other_string(reading, record, (unsigned)ref);
    return (tk_str){entry->copy, entry->own.size, entry->own.hash};
}

static inline bool tk_fxt_has_thread(const tk_fxt_reading *reading, uint64_t ref)
{
    return ref < reading->provider->threads.count &&
           reading->provider->threads.items[ref].is_defined;
}

/* The thread of a ref other than 0. */
static inline tk_fxt_thread tk_fxt_indexed_thread(tk_fxt_reading *reading, tk_fxt_record *record,
                                                  uint64_t ref)
{
    return TK_LIKELY(tk_fxt_has_thread(reading, ref))
               ? reading->provider->threads.items[ref]
               : tk_fxt_undefined_thread(reading, record, (unsigned)ref);
}

TK_ALWAYS_INLINE int64_t tk_fxt_time(tk_fxt_reading *reading, tk_fxt_record *record, uint64_t ticks)
{
    if (TK_LIKELY(reading->provider->tick_rate == TK_FXT_NANOSECOND_RATE && ticks <= INT64_MAX))
        return (int64_t)ticks;
    return tk_fxt_scale_ticks(reading, record, ticks);
}

/* The shape of that index, in the batch; or NULL. */
TK_ALWAYS_INLINE const tk_shape *tk_fxt_shape_at(tk_fxt_reading *reading, uint64_t index)
{
    tk_fxt_entry *entry = tk_fxt_entry_at(&reading->shapes, index);
    if (!entry || !entry->own.data)
        return NULL;
    if (TK_UNLIKELY(entry->batch != reading->batch_number)) {
        entry->copy = tk_shape_read(entry->own, &reading->batch->arena);
        entry->batch = reading->batch_number;
    }
    return entry->copy;
}

#endif
