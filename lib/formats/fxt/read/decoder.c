/* The framing of FXT, and the records that only change the state of reading. */
#include "formats/fxt/decoder.h"

#include <stdlib.h>

#include "base/number_format.h"
#include "base/utf8.h"
#include "formats/fxt/read/tables.h"
#include "model/wall_clock.h"

enum {
    READ_SIZE = 128 * 1024
};

static void diagnose(tk_fxt_reading *reading, const tk_fault *fault, uint64_t offset)
{
    if (!tk_batch_diagnose(reading->batch, fault, (tk_place){.offset = offset}))
        tk_fail_memory(reading->error);
}

static void end_open_notes(tk_fxt_reading *reading, tk_fxt_record *record)
{
    if (tk_fxt_drop_open_notes(reading))
        tk_fxt_mark_fault(record, TK_FAULT_FXT_BROKEN_NOTE);
}

static void start_file(tk_fxt_reading *reading, tk_fxt_record *record)
{
    end_open_notes(reading, record);
    tk_fxt_forget_providers(reading);
    tk_fxt_select_provider(reading, 0, true);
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
    if (index && !record->is_broken)
        tk_fxt_define_thread(reading, index, pid, tid);
}

static bool is_past_the_bytes(const tk_fxt_reading *reading, const tk_fxt_record *record)
{
    return record->end > reading->bytes.data + reading->bytes.size;
}

/* The event stays past the batch's count, so that the record's faults come before it. */
static tk_event *read_as_event(tk_fxt_reading *reading, tk_fxt_record *record)
{
    tk_batch *batch = reading->batch;
    if (TK_UNLIKELY(reading->in_member || reading->has_parts))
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
    if (TK_UNLIKELY(record->is_broken || batch->arena.failed)) {
        if (!is_past_the_bytes(reading, record))
            reading->pending = TK_PENDING_NOTHING;
        return NULL;
    }
    return tk_fxt_apply_notes(reading, record, event, type, last_word) ? event : NULL;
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
        if (!tk_fxt_select_provider(reading, id, false))
            tk_fxt_mark_fault(record, TK_FAULT_FXT_UNDEFINED_PROVIDER);
        return NULL;
    }
    if (subtype != TK_FXT_PROVIDER_INFO)
        return read_as_event(reading, record);
    tk_fxt_select_provider(reading, id, true);
    tk_str name = tk_str_of(
        record->at, TK_MIN((size_t)(record->end - record->at), tk_fxt_bits(record->header, 52, 8)));
    return tk_str_starts_with(name, TK_STR(TK_OWN_PROVIDER)) ? NULL
                                                             : read_as_event(reading, record);
}

static tk_event *read_record(tk_fxt_reading *reading, tk_fxt_record *record)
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

static void report_faults(tk_fxt_reading *reading, const tk_fxt_record *record)
{
    uint64_t offset = reading->offset + reading->at;
    if (record->is_broken)
        diagnose(reading, TK_FXT_FAULT(BROKEN_RECORD), offset);
    for (uint64_t faults = record->is_broken ? 0 : record->faults; faults; faults &= faults - 1)
        diagnose(reading, &tk_fxt_faults[__builtin_ctzll(faults)], offset);
}

static void skip_empty_header(tk_fxt_reading *reading, uint64_t header)
{
    uint64_t offset = reading->offset + reading->at;
    if (header || offset != reading->end_of_zeros)
        diagnose(reading, header ? TK_FXT_FAULT(BROKEN_RECORD) : TK_FXT_FAULT(ZERO_SIZE), offset);
    reading->end_of_zeros = offset + 8;
    reading->at += 8;
}

/* Takes the next record and returns 0, or returns how many bytes must be at hand for it. */
static uint64_t take_record(tk_fxt_reading *reading)
{
    size_t left = reading->bytes.size - reading->at;
    if (TK_UNLIKELY(left < 8))
        return 8;
    const char *start = reading->bytes.data + reading->at;
    uint64_t header = tk_fxt_load(start, reading->is_swapped);
    if (TK_UNLIKELY(header == __builtin_bswap64(TK_FXT_MAGIC))) {
        reading->is_swapped = !reading->is_swapped;
        header = TK_FXT_MAGIC;
    }
    uint64_t size = 8 * tk_fxt_bits(header, 4, tk_fxt_bits(header, 0, 4) == TK_FXT_LARGE ? 32 : 12);
    if (TK_UNLIKELY(size > left || size > reading->largest_record))
        return size;
    if (TK_UNLIKELY(size == 0)) {
        skip_empty_header(reading, header);
        return 0;
    }
    tk_fxt_record record = {header, start, start + 8, start + size,
                            .is_swapped = reading->is_swapped};
    if (TK_UNLIKELY(size > (uint64_t)TK_FXT_MAX_WORDS * 8))
        tk_fxt_mark_fault(&record, TK_FAULT_FXT_LARGE_RECORD);
    size_t events_before = reading->batch->events.count;
    tk_event *event = read_record(reading, &record);
    if (TK_UNLIKELY(record.is_broken || record.faults)) {
        if (is_past_the_bytes(reading, &record))
            return (uint64_t)(record.end - start);
        report_faults(reading, &record);
    }
    reading->batch->events.count += event != NULL;
    reading->at += (size_t)(record.end - start);
    if (reading->batch->events.count != events_before)
        reading->group_offset = reading->offset + reading->at;
    return 0;
}

/*
 * Moves the bytes that are left so that they end on a cache line. The kernel copies five times
 * slower on AMD's Zen 3 to a place that lies 1 to 31 bytes further into its page than the source.
 */
static bool make_room(tk_fxt_reading *reading)
{
    tk_buffer *bytes = &reading->bytes;
    size_t left = bytes->size - reading->at;
    if (!tk_buffer_room(bytes, TK_CACHE_LINE + READ_SIZE))
        return false;
    size_t start = (0 - (uintptr_t)(bytes->data + left)) % TK_CACHE_LINE;
    memmove(bytes->data + start, bytes->data + reading->at, left);
    reading->offset += reading->at - start;
    reading->at = start;
    bytes->size = start + left;
    return true;
}

static tracekit_status read_more(tk_fxt_reading *reading, uint64_t wanted)
{
    if (wanted > reading->largest_record)
        return tk_fail_event_size(reading->error, reading->name,
                                  (tk_place){.offset = reading->offset + reading->at},
                                  reading->options->max_event_size);
    if (!make_room(reading))
        return tk_fail_memory(reading->error);
    wanted += reading->at;
    while (reading->bytes.size < wanted && !reading->has_ended) {
        char *at = tk_buffer_room(&reading->bytes, READ_SIZE);
        size_t got;
        if (!at)
            return tk_fail_memory(reading->error);
        TK_TRY(tk_input_read(reading->input, at, READ_SIZE, &got, reading->error));
        reading->bytes.size += got;
        reading->has_ended = got == 0;
    }
    return TRACEKIT_OK;
}

static tracekit_status finish(tk_fxt_reading *reading)
{
    reading->decoder.end = (tk_place){.offset = reading->offset + reading->bytes.size};
    bool in_group = tk_fxt_drop_open_notes(reading);
    if (in_group || reading->at < reading->bytes.size)
        diagnose(reading, TK_FAULT(TRUNCATED), reading->offset + reading->at);
    return reading->error->status ? reading->error->status : TRACEKIT_EOF;
}

static tracekit_status decode(tk_decoder *decoder, tk_batch *batch, tk_error *error)
{
    tk_fxt_reading *reading = (tk_fxt_reading *)decoder;
    reading->batch = batch;
    reading->batch_number++;
    reading->error = error;
    if (!reading->provider)
        tk_fxt_select_provider(reading, 0, true);
    while (!error->status) {
        tk_fxt_take_fast(reading);
        if (error->status || tk_batch_is_full(batch))
            break;
        uint64_t wanted = take_record(reading);
        if (TK_LIKELY(wanted == 0))
            continue;
        if (reading->has_ended && wanted <= reading->largest_record)
            return finish(reading);
        if ((batch->events.count || batch->diagnostics.count) &&
            !tk_input_is_seekable(reading->input))
            break;
        read_more(reading, wanted);
    }
    return batch->arena.failed ? tk_fail_memory(error) : error->status;
}

static void free_decoder(tk_decoder *decoder)
{
    tk_fxt_reading *reading = (tk_fxt_reading *)decoder;
    tk_fxt_forget_providers(reading);
    tk_buffer_free(&reading->bytes);
    tk_buffer_free(&reading->note);
    tk_buffer_free(&reading->member.out);
    tk_buffer_free(&reading->member_key);
    tk_buffer_free(&reading->member_text);
    tk_word_map_free(&reading->flows[0]);
    tk_word_map_free(&reading->flows[1]);
    tk_map_free(&reading->flow_labels);
    free(reading);
}

tracekit_status tk_fxt_decoder_open(tk_input *input, const char *name, const tk_options *options,
                                    tk_decoder **decoder, tk_error *error)
{
    tk_fxt_reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return tk_fail_memory(error);
    reading->decoder = (tk_decoder){.decode = decode, .free = free_decoder};
    reading->name = name;
    reading->options = options;
    reading->largest_record = TK_MAX(options->max_event_size, (size_t)TK_FXT_MAX_WORDS * 8);
    reading->input = input;
    reading->providers = TK_WORD_MAP_OF(tk_fxt_provider);
    reading->last_tick_rate = TK_FXT_NANOSECOND_RATE;
    reading->flows[0] = reading->flows[1] = TK_WORD_MAP_OF(uint64_t);
    *decoder = &reading->decoder;
    return TRACEKIT_OK;
}
