#include "formats/perfetto/read/sequences.h"

#include <stdlib.h>

/* With the room that its array may have to spare. */
#define DENSE_ENTRY_SIZE (2 * sizeof(tk_pb_interned))

static tk_pb_sequence *find_sequence(tk_pb_reading *reading, uint64_t key)
{
    tk_pb_sequence **slot = tk_pb_check(reading, tk_word_map_get(&reading->sequences, key, NULL));
    if (slot && !*slot &&
        (*slot = tk_pb_check(reading, tk_arena_take(&reading->kept, sizeof **slot)))) {
        tk_budget *budget = &reading->budget;
        **slot = (tk_pb_sequence){.key = key,
                                  .interned = TK_WORD_MAP_WITHIN(budget, tk_pb_interned),
                                  .arena.budget = budget,
                                  .totals = TK_WORD_MAP_WITHIN(budget, tk_arg)};
    }
    return reading->last_sequence = slot ? *slot : NULL;
}

static void forget_defaults(tk_pb_reading *reading, tk_pb_sequence *sequence)
{
    sequence->default_clock = 0;
    sequence->default_track = 0;
    for (size_t kind = 0; kind < TK_COUNT(sequence->extra_tracks); kind++) {
        tk_pb_words *tracks = &sequence->extra_tracks[kind];
        tk_budget_free(&reading->budget, tracks->items, tracks->count * sizeof(uint64_t));
        *tracks = (tk_pb_words){0};
    }
}

static void forget_interned(tk_pb_sequence *sequence)
{
    for (size_t table = 0; table < TK_COUNT(sequence->dense); table++) {
        tk_pb_entries *entries = &sequence->dense[table];
        tk_budget_return(sequence->arena.budget, entries->count * DENSE_ENTRY_SIZE);
        free(entries->items);
        *entries = (tk_pb_entries){0};
    }
    tk_word_map_free(&sequence->interned);
    tk_arena_free(&sequence->arena);
}

static void forget_state(tk_pb_reading *reading, tk_pb_sequence *sequence)
{
    forget_interned(sequence);
    tk_word_map_free(&sequence->totals);
    sequence->last_total = NULL;
    sequence->bases.is_known = false;
    forget_defaults(reading, sequence);
}

static void lose_state(tk_pb_sequence *sequence)
{
    forget_interned(sequence);
    sequence->is_valid = sequence->bases.is_known = false;
}

/*
 * Any sequence may have had packets in a gap. Its steps are then wrong from there on. What it has
 * interned still holds, unless the gap hides a clear.
 */
static void cross_gap(tk_pb_reading *reading, tk_pb_sequence *sequence)
{
    sequence->gaps = reading->gaps;
    sequence->may_lack_values = true;
    sequence->bases.is_known = false;
    tk_pb_lose_steps(&sequence->clocks);
    if (reading->clears_repeatedly)
        lose_state(sequence);
}

static void read_extra_tracks(tk_pb_reading *reading, tk_pb_words *tracks, tk_str defaults,
                              uint32_t number)
{
    tk_pb_list uuids = tk_pb_open_list(defaults, TK_PB_VARINT(number));
    size_t count = 0;
    uint64_t uuid;
    for (tk_pb_list counted = uuids; tk_pb_next_in_list(&counted, &uuid);)
        count++;
    if (count)
        tracks->items =
            tk_pb_check(reading, tk_budget_alloc(&reading->budget, count * sizeof uuid));
    while (tracks->items && tk_pb_next_in_list(&uuids, &uuid))
        tracks->items[tracks->count++] = uuid;
}

static void read_defaults(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str defaults)
{
    tk_str of_events = tk_pb_find_bytes(defaults, TK_PB_DEFAULTS_TRACK_EVENT);
    reading->is_broken |= !tk_pb_is_message(defaults) || !tk_pb_is_message(of_events);
    forget_defaults(reading, sequence);
    sequence->default_clock = (uint32_t)tk_pb_find_varint(defaults, TK_PB_DEFAULTS_CLOCK_ID);
    sequence->default_track = tk_pb_find_varint(of_events, TK_PB_EVENT_DEFAULTS_TRACK_UUID);
    read_extra_tracks(reading, &sequence->extra_tracks[0], of_events,
                      TK_PB_EVENT_DEFAULTS_EXTRA_TRACKS);
    read_extra_tracks(reading, &sequence->extra_tracks[1], of_events,
                      TK_PB_EVENT_DEFAULTS_EXTRA_DOUBLE_TRACKS);
}

typedef enum entry_kind {
    UNUSED,
    TEXT,
    MESSAGE
} entry_kind;

static const unsigned char entry_kinds[] = {
    [TK_PB_INTERNED_CATEGORIES] = TEXT,       [TK_PB_INTERNED_EVENT_NAMES] = TEXT,
    [TK_PB_INTERNED_ANNOTATION_NAMES] = TEXT, [TK_PB_INTERNED_SOURCE_LOCATIONS] = MESSAGE,
    [TK_PB_INTERNED_FUNCTION_NAMES] = TEXT,   [TK_PB_INTERNED_FRAMES] = MESSAGE,
    [TK_PB_INTERNED_CALLSTACKS] = MESSAGE,    [TK_PB_INTERNED_MAPPING_PATHS] = TEXT,
    [TK_PB_INTERNED_SOURCE_PATHS] = TEXT,     [TK_PB_INTERNED_MAPPINGS] = MESSAGE,
    [TK_PB_INTERNED_LOG_BODIES] = TEXT,       [TK_PB_INTERNED_HISTOGRAM_NAMES] = TEXT,
    [TK_PB_INTERNED_TYPE_NAMES] = TEXT,       [TK_PB_INTERNED_STRING_VALUES] = TEXT,
    [TK_PB_INTERNED_CORRELATION_IDS] = TEXT,  [TK_PB_INTERNED_KERNEL_SYMBOLS] = TEXT};

static tk_pb_interned *add_entry(tk_pb_sequence *sequence, uint32_t table, uint64_t iid)
{
    int dense = tk_pb_dense_table(table);
    if (dense < 0 || iid != sequence->dense[dense].count + 1)
        return tk_word_map_get(&sequence->interned, tk_pb_interned_key(table, iid), NULL);
    tk_pb_entries *entries = &sequence->dense[dense];
    if (!TK_RESERVE(*entries, 1) || !tk_budget_take(sequence->arena.budget, DENSE_ENTRY_SIZE))
        return NULL;
    entries->items[entries->count] = (tk_pb_interned){0};
    return &entries->items[entries->count++];
}

static void intern(tk_pb_reading *reading, tk_pb_sequence *sequence, uint32_t table, tk_str bytes)
{
    uint64_t iid = 0;
    tk_str value = entry_kinds[table] == TEXT ? TK_STR("") : bytes;
    tk_pb_cursor fields = tk_pb_open(bytes);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_VARINT(TK_PB_ENTRY_IID))
            iid = field.value;
        else if (field.tag == TK_PB_BYTES(TK_PB_ENTRY_TEXT) && entry_kinds[table] == TEXT)
            value = tk_pb_bytes(field);
    }
    tk_pb_close(reading, fields);
    if (!tk_pb_at_end(fields))
        return;
    tk_pb_interned *entry = tk_pb_find_interned(sequence, table, iid);
    if (!entry) {
        if (!(entry = tk_pb_check(reading, add_entry(sequence, table, iid))))
            return;
        value.hash = tk_str_hash(value);
        entry->value = tk_arena_copy(&sequence->arena, value);
        if (sequence->arena.failed)
            tk_fail_memory(reading->error);
    } else if (!tk_str_equal(entry->value, value)) {
        /* After a gap, this shows that it did hide a clear. */
        if (sequence->may_lack_values)
            lose_state(sequence);
        else
            tk_pb_diagnose(reading, TK_PB_FAULT(REDEFINED_ID));
    }
}

static void read_interned(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str interned)
{
    tk_pb_cursor fields = tk_pb_open(interned);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        uint32_t table = tk_pb_number(field);
        if (tk_pb_wire_type_of(field) == TK_PB_WIRE_BYTES && table < TK_COUNT(entry_kinds) &&
            entry_kinds[table] != UNUSED && sequence->is_valid)
            intern(reading, sequence, table, tk_pb_bytes(field));
    }
    tk_pb_close(reading, fields);
    sequence->may_lack_values |= reading->is_broken;
}

static void change_state(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_sequence *sequence = packet->sequence;
    if (sequence->gaps != reading->gaps)
        cross_gap(reading, sequence);
    /* The service sets this on each sequence's first packet too. */
    if (packet->follows_loss && sequence->has_packets && !packet->is_first)
        tk_pb_diagnose(reading, TK_PB_FAULT(PACKET_LOSS));
    if (packet->flags & TK_PB_SEQUENCE_CLEARED) {
        forget_state(reading, sequence);
        reading->clears_repeatedly |= sequence->has_been_cleared;
        sequence->is_valid = sequence->has_been_cleared = true;
        sequence->may_lack_values = false;
    } else if (packet->follows_loss) {
        lose_state(sequence);
    }
    if (packet->defaults.data)
        read_defaults(reading, sequence, packet->defaults);
}

bool tk_pb_update_sequence(tk_pb_reading *reading, tk_pb_packet *packet, uint64_t key)
{
    if ((!packet->sequence || packet->sequence->key != key) &&
        !(packet->sequence = find_sequence(reading, key)))
        return false;
    change_state(reading, packet);
    packet->sequence->has_packets = true;
    if (packet->interned.data)
        read_interned(reading, packet->sequence, packet->interned);
    if (packet->snapshot.data)
        tk_pb_read_snapshot(reading, packet);
    return true;
}

void tk_pb_free_sequences(tk_pb_reading *reading)
{
    size_t cursor = 0;
    for (tk_pb_sequence **slot; (slot = tk_word_map_next(&reading->sequences, &cursor, NULL));) {
        if (*slot) {
            forget_state(reading, *slot);
            free((*slot)->clocks.items);
        }
    }
    tk_word_map_free(&reading->sequences);
}
