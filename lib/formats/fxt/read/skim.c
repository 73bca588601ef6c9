/*
 * Skimming a section of which a window needs only a few events, such as begins that never end. The
 * others are counted without being decoded; the section's checksum still finds damage in them.
 */
#include "formats/fxt/read/fast_path.h"
#include "formats/fxt/read/indexed.h"

void tk_fxt_want_only(tk_decoder *decoder, uint64_t first_address, const uint64_t *wanted,
                      size_t count)
{
    ((tk_fxt_reading *)decoder)->skim = (tk_fxt_skim){true, first_address, wanted, count};
}

/* The end of an event that changes nothing but the current shape, or NULL. See take_event. */
TK_ALWAYS_INLINE const char *pass_event(tk_fxt_reading *reading, const char *at, const char *limit)
{
    uint64_t header = tk_load64(at);
    uint64_t index = TK_WITHOUT_NOTE;
    if (tk_fxt_bits(header, 0, 4) == TK_FXT_BLOB) {
        tk_note_bytes values;
        if (tk_fxt_short_size(header) > (size_t)(limit - at) ||
            !(at = tk_fxt_take_short_note(reading, at, header, &index, &values)))
            return NULL;
        header = tk_load64(at);
    }
    uint64_t type = tk_fxt_bits(header, 16, 4);
    size_t size = tk_fxt_short_size(header);
    if (tk_fxt_bits(header, 0, 4) != TK_FXT_EVENT || type >= TK_FXT_EVENT_TYPES ||
        size > (size_t)(limit - at) || size < 16)
        return NULL;
    bool has_note = index != TK_WITHOUT_NOTE;
    index = has_note ? index : reading->current_shapes[type].index;
    const tk_shape *shape = index ? tk_fxt_shape_at(reading, index) : NULL;
    /* A flow without a shape gives its labels to later ones. */
    if (index ? !shape || !shape->is_simple : type >= TK_FXT_FLOW_BEGIN)
        return NULL;
    if (has_note && (!shape || !shape->takes_values))
        tk_fxt_set_current(reading, type, index);
    return at + size;
}

void tk_fxt_pass_unwanted(tk_fxt_reading *reading)
{
    tk_fxt_skim *skim = &reading->skim;
    if (!tk_fxt_is_between_events(reading))
        return;
    const char *start = reading->bytes.data;
    const char *limit = start + reading->bytes.size - 8;
    const char *at = start + reading->at;
    uint64_t wanted = skim->count ? *skim->wanted : UINT64_MAX;
    uint64_t address = skim->address;
    if (tk_section_of(wanted) != tk_section_of(address)) {
        reading->at = reading->bytes.size; /* the rest is only read for the checksum */
        return;
    }
    for (const char *end; address < wanted && (end = pass_event(reading, at, limit)); at = end)
        address++;
    if (address == skim->address)
        return;
    skim->address = address;
    reading->at = (size_t)(at - start);
    reading->group_offset = tk_fxt_offset(reading);
}

void tk_fxt_keep_wanted(tk_fxt_reading *reading, size_t count_before)
{
    tk_fxt_skim *skim = &reading->skim;
    tk_batch *batch = reading->batch;
    size_t kept = TK_MIN(count_before, batch->events.count);
    for (size_t at = kept; at < batch->events.count; at++, skim->address++) {
        if (skim->count && *skim->wanted == skim->address)
            batch->events.items[kept++] = batch->events.items[at];
        for (; skim->count && *skim->wanted <= skim->address; skim->count--)
            skim->wanted++;
    }
    batch->events.count = kept;
}
