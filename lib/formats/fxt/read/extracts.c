#include "formats/fxt/read/extracts.h"

enum {
    MOST_BYTES = 4 << 20
};

typedef struct range {
    size_t start;
    size_t end;
} range;

void tk_extract_start(tk_extracts *extracts)
{
    extracts->events.events.count = extracts->start;
    extracts->is_spoiled = false;
}

/* A section with faults is read again, so that each pass meets them. */
void tk_extract_add(tk_extracts *extracts, const tk_batch *batch)
{
    tk_batch *all = &extracts->events;
    extracts->is_spoiled |= batch->diagnostics.count > 0;
    for (size_t at = 0; at < batch->events.count && !extracts->is_spoiled; at++)
        extracts->is_spoiled =
            all->events.count - extracts->start == TK_BATCH_EVENTS ||
            all->events.count * sizeof(tk_event) + all->arena.size > MOST_BYTES ||
            !tk_batch_add_copy(all, &batch->events.items[at]);
}

void tk_extract_finish(tk_extracts *extracts, uint32_t section)
{
    if (!extracts->sections.slot_words)
        extracts->sections = TK_WORD_MAP_OF(range);
    range *own = extracts->is_spoiled ? NULL : tk_word_map_get(&extracts->sections, section, NULL);
    if (!own)
        return;
    *own = (range){extracts->start, extracts->events.events.count};
    extracts->start = own->end;
}

bool tk_has_extract(const tk_extracts *extracts, uint32_t section)
{
    return extracts->sections.count && tk_word_map_find(&extracts->sections, section);
}

bool tk_extract_give(const tk_extracts *extracts, uint32_t section, tk_batch *batch)
{
    const range *own = tk_word_map_find(&extracts->sections, section);
    for (size_t at = own->start; at < own->end; at++) {
        if (!tk_batch_add_copy(batch, &extracts->events.events.items[at]))
            return false;
    }
    return true;
}

void tk_extracts_free(tk_extracts *extracts)
{
    tk_batch_free(&extracts->events);
    tk_word_map_free(&extracts->sections);
    *extracts = (tk_extracts){0};
}
