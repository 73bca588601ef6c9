/* Reading one record by its type, and the records that only change the state of reading. */
#include "base/number_format.h"
#include "base/utf8.h"
#include "formats/fxt/read/tables.h"
#include "model/wall_clock.h"

static void end_open_notes(tk_fxt_reading *reading, tk_fxt_record *record)
{
    if (tk_fxt_drop_open_notes(reading))
        tk_fxt_mark_fault(record, TK_FAULT_FXT_BROKEN_NOTE);
}

static void start_file(tk_fxt_reading *reading, tk_fxt_record *record)
{
    end_open_notes(reading, record);
    if (tk_fxt_lacks_end(reading))
        tk_fxt_diagnose(reading, TK_FAULT(TRUNCATED), tk_fxt_offset(reading));
    reading->awaits_index = false;
    tk_fxt_forget_providers(reading);
    tk_fxt_select_provider(reading, 0, true);
    reading->author = TK_FXT_BY_OTHER;
    reading->is_damaged = reading->alternates_providers = false;
    reading->rebinds_strings = reading->rebinds_threads = reading->may_be_sealed = false;
    reading->sealed = reading->section ? reading->sealed : (tk_sealed_bytes){0};
    reading->summed_to = tk_fxt_offset(reading);
    for (size_t index = 0; index < TK_COUNT(reading->flows); index++)
        tk_word_map_free(&reading->flows[index]);
    if (reading->is_swapped)
        tk_fxt_mark_fault(record, TK_FAULT_FXT_BIG_ENDIAN);
}

/* Jane Street's tools add a tick count, and the Unix time in nanoseconds at that tick. */
static void read_clock_base(tk_fxt_reading *reading, tk_fxt_record *record)
{
    int64_t time = tk_fxt_time(reading, record, tk_fxt_word(record));
    int64_t unix_time = (int64_t)tk_fxt_word(record);
    if (unix_time <= 0)
        return;
    char text[TK_NUMBER_MAX];
    size_t size = (size_t)(tk_put_int(text, tk_subtract_clamped(unix_time, time)) - text);
    end_open_notes(reading, record);
    if (tk_batch_add_member(reading->batch, TK_STR(TK_BASE_MEMBER), tk_str_of(text, size), false))
        TK_LAST(reading->batch->events).offset = reading->group_offset;
    else
        tk_fail_memory(reading->error);
}

static void read_initialization(tk_fxt_reading *reading, tk_fxt_record *record)
{
    uint64_t rate = tk_fxt_word(record);
    tk_fxt_check_reserved(record, record->header, 0);
    if (rate == 0) {
        tk_fxt_mark_fault(record, TK_FAULT_FXT_ZERO_TICK_RATE);
        return;
    }
    reading->provider->tick_rate = reading->last_tick_rate = rate;
    if (record->end - record->at == 16)
        read_clock_base(reading, record);
}

static void note_definition(tk_fxt_reading *reading, const tk_fxt_record *record, size_t index,
                            bool is_thread)
{
    uint64_t end = tk_fxt_offset(reading) + (uint64_t)(record->end - record->start);
    reading->definitions[reading->definition_count++ % TK_FXT_RECENT_DEFINITIONS] =
        (tk_fxt_definition){end, index, is_thread};
}

static void read_string(tk_fxt_reading *reading, tk_fxt_record *record)
{
    size_t index = tk_fxt_bits(record->header, 16, 15);
    if (index == 0)
        return;
    tk_str text = tk_fxt_stream(record, tk_fxt_bits(record->header, 32, 15));
    tk_fxt_check_reserved(record, record->header, UINT64_C(0x7fff7fff0000));
    if (!tk_utf8_is_valid(text))
        tk_fxt_mark_fault(record, TK_FAULT_FXT_INVALID_UTF8);
    if (record->is_broken)
        return;
    if (record->header != TK_ENCODER_MARK) {
        reading->rebinds_strings |= record->is_valid && reading->author != TK_FXT_BY_ENCODER &&
                                    tk_fxt_rebinds_string(reading, index, text);
        reading->last_string = index;
        reading->may_skip_strings = false;
        note_definition(reading, record, index, false);
    }
    tk_fxt_define(reading, &reading->provider->strings, index, text);
    if (index == reading->note_name_ref)
        reading->note_name_ref = TK_FXT_NO_REF;
}

static void read_thread(tk_fxt_reading *reading, tk_fxt_record *record)
{
    size_t index = tk_fxt_bits(record->header, 16, 8);
    uint64_t pid = tk_fxt_word(record);
    uint64_t tid = tk_fxt_word(record);
    tk_fxt_check_reserved(record, record->header, 0xff0000);
    if (!index || record->is_broken)
        return;
    reading->rebinds_threads |= record->is_valid && reading->author != TK_FXT_BY_ENCODER &&
                                tk_fxt_rebinds_thread(reading, index, pid, tid);
    note_definition(reading, record, index, true);
    tk_fxt_define_thread(reading, index, pid, tid);
}

/* The event stays past the batch's count, so that the record's faults come before it. */
static tk_event *read_as_event(tk_fxt_reading *reading, tk_fxt_record *record)
{
    tk_batch *batch = reading->batch;
    if (TK_UNLIKELY(reading->member.is_open || reading->has_parts))
        end_open_notes(reading, record);
    if (!TK_RESERVE(batch->events, 1)) {
        tk_fail_memory(reading->error);
        return NULL;
    }
    tk_event *event = &batch->events.items[batch->events.count];
    tk_event_start(event, (tk_place){.offset = reading->group_offset});
    unsigned type = (unsigned)tk_fxt_bits(record->header, 16, 4);
    uint64_t last_word = 0;
    if (TK_LIKELY(tk_fxt_bits(record->header, 0, 4) == TK_FXT_EVENT && type < TK_FXT_EVENT_TYPES)) {
        last_word = tk_fxt_read_event(reading, record, event);
    } else {
        type = TK_FXT_EVENT_TYPES;
        tk_fxt_read_other(reading, record, event);
    }
    if (TK_UNLIKELY(record->is_valid &&
                    (record->is_broken || record->faults || record->at != record->end))) {
        record->is_valid = tk_fxt_valid_size(tk_fxt_at_hand(reading), reading->at);
        record->is_junk = !record->is_valid &&
                          !tk_fxt_is_tolerable(reading, (size_t)tk_fxt_record_size(record->header));
    }
    if (TK_UNLIKELY(record->is_broken || record->is_junk || batch->arena.failed)) {
        if (!tk_fxt_is_past_the_bytes(reading, record))
            reading->pending = TK_PENDING_NOTHING;
        return NULL;
    }
    return tk_fxt_apply_notes(reading, record, event, type, last_word) ? event : NULL;
}

static bool switch_provider(tk_fxt_reading *reading, uint64_t id, bool afresh)
{
    reading->alternates_providers |=
        id != reading->provider_id && !afresh && tk_word_map_find(&reading->providers, id);
    reading->author = TK_FXT_BY_OTHER;
    if (reading->pending == TK_PENDING_LOST)
        reading->pending = TK_PENDING_NOTHING;
    return tk_fxt_select_provider(reading, id, afresh);
}

static tk_event *read_metadata(tk_fxt_reading *reading, tk_fxt_record *record)
{
    uint64_t subtype = tk_fxt_bits(record->header, 16, 4);
    uint64_t id = tk_fxt_bits(record->header, 20, 32);
    if (record->header == TK_FXT_MAGIC) {
        start_file(reading, record);
        return NULL;
    }
    if (subtype == TK_FXT_PROVIDER_SECTION) {
        tk_fxt_check_reserved(record, record->header, UINT64_C(0xfffffffff0000));
        if (!switch_provider(reading, id, false))
            tk_fxt_mark_fault(record, TK_FAULT_FXT_UNDEFINED_PROVIDER);
        return NULL;
    }
    if (subtype != TK_FXT_PROVIDER_INFO)
        return read_as_event(reading, record);
    switch_provider(reading, id, true);
    tk_str name = tk_str_of(
        record->at, TK_MIN((size_t)(record->end - record->at), tk_fxt_bits(record->header, 52, 8)));
    reading->provider->is_converted = TK_STR_IS(name, TK_OWN_PROVIDER);
    if (!tk_str_starts_with(name, TK_STR(TK_OWN_PROVIDER)))
        return read_as_event(reading, record);
    reading->author = TK_STR_IS(name, TK_OWN_PROVIDER) ? TK_FXT_BY_ENCODER : TK_FXT_BY_RECORDER;
    reading->may_be_sealed |= reading->author == TK_FXT_BY_ENCODER;
    return NULL;
}

tk_event *tk_fxt_read_record(tk_fxt_reading *reading, tk_fxt_record *record)
{
    switch (tk_fxt_bits(record->header, 0, 4)) {
    case TK_FXT_METADATA:
        return read_metadata(reading, record);
    case TK_FXT_INITIALIZATION:
        read_initialization(reading, record);
        return NULL;
    case TK_FXT_STRING:
        read_string(reading, record);
        return NULL;
    case TK_FXT_THREAD:
        read_thread(reading, record);
        return NULL;
    case TK_FXT_BLOB:
        if (tk_fxt_take_note(reading, record))
            return NULL;
        break;
    default:
        break;
    }
    return read_as_event(reading, record);
}
