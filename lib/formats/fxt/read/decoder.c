/* Stepping from record to record, and noticing where the framing breaks. */
#include "formats/fxt/decoder.h"

#include <stdlib.h>

#include "formats/fxt/read/indexed.h"
#include "formats/fxt/read/tables.h"

enum {
    LARGE_HEAD_SIZE = 1024 * 1024 /* holds all of a large record but its payload */
};

/* The framing holds if a valid record or the end follows. A lost definition counts as a gap. */
static void skip_broken_record(tk_fxt_reading *reading, uint64_t header, size_t size)
{
    bool is_last = !tk_fxt_fill(reading, size + 8);
    if (!is_last) {
        uint64_t next = tk_fxt_load(reading->bytes.data + reading->at + size, reading->is_swapped);
        tk_fxt_fill(reading, size + TK_MIN(tk_fxt_record_size(next), (uint64_t)LARGE_HEAD_SIZE));
    }
    bool is_alone = reading->suspects.start == tk_fxt_offset(reading) &&
                    tk_fxt_bits(header, 0, 4) > TK_FXT_THREAD;
    if (is_alone && (is_last || tk_fxt_valid_size(tk_fxt_at_hand(reading), reading->at + size))) {
        tk_fxt_diagnose(reading, TK_FXT_FAULT(BROKEN_RECORD), tk_fxt_offset(reading));
        reading->at += size;
    } else {
        tk_fxt_skip_damage(reading, TK_FXT_FAULT(BROKEN_RECORD));
    }
}

/* The encoder numbers its strings in order, so a jump shows a gap that the framing does not. */
static bool skips_strings(const tk_fxt_reading *reading, uint64_t header)
{
    return tk_fxt_bits(header, 0, 4) == TK_FXT_STRING && reading->author == TK_FXT_BY_ENCODER &&
           header != TK_ENCODER_MARK && !reading->may_skip_strings &&
           tk_fxt_bits(header, 16, 15) != reading->last_string + 1;
}

/* Reads the record that is at hand. Returns 0, or the size that it has proved to have. */
static uint64_t take_whole_record(tk_fxt_reading *reading, uint64_t header, size_t size,
                                  bool is_valid)
{
    const char *start = reading->bytes.data + reading->at;
    tk_fxt_record record = {header,
                            start,
                            start + 8,
                            start + size,
                            .is_swapped = reading->is_swapped,
                            .is_valid = is_valid};
    if (TK_UNLIKELY(size > (uint64_t)TK_FXT_MAX_WORDS * 8))
        tk_fxt_mark_fault(&record, TK_FAULT_FXT_LARGE_RECORD);
    uint64_t tick_rate = reading->provider->tick_rate;
    size_t events_before = reading->batch->events.count;
    tk_event *event = tk_fxt_read_record(reading, &record);
    size = (size_t)(record.end - start);
    if (TK_UNLIKELY(reading->error->status))
        return 0;
    if (TK_UNLIKELY(!record.is_valid || record.is_broken))
        tk_fxt_add_suspect(reading, tick_rate);
    if (TK_UNLIKELY(record.is_junk)) {
        tk_fxt_skip_damage(reading, TK_FXT_FAULT(BROKEN_RECORD));
        return 0;
    }
    if (TK_UNLIKELY(record.is_broken)) {
        if (tk_fxt_is_past_the_bytes(reading, &record))
            return size;
        skip_broken_record(reading, header, size);
        return 0;
    }
    for (uint64_t faults = record.faults; faults; faults &= faults - 1)
        tk_fxt_diagnose(reading, &tk_fxt_faults[__builtin_ctzll(faults)], tk_fxt_offset(reading));
    reading->batch->events.count += event != NULL;
    reading->at += size;
    if (!record.is_valid)
        reading->suspects.end = tk_fxt_offset(reading);
    if (reading->batch->events.count != events_before)
        reading->group_offset = tk_fxt_offset(reading);
    if (TK_UNLIKELY(reading->follows_landmark))
        tk_fxt_check_next_landmark(reading);
    return 0;
}

static uint64_t skip_damage(tk_fxt_reading *reading, uint64_t header)
{
    tk_fxt_add_suspect(reading, reading->provider->tick_rate);
    tk_fxt_skip_damage(reading, header ? TK_FXT_FAULT(BROKEN_RECORD) : TK_FXT_FAULT(ZERO_SIZE));
    return 0;
}

/*
 * Takes the next record and returns 0, or returns how many bytes must be at hand for it. A full
 * batch only has the record checked, since damage there takes back the batch's last event.
 */
static uint64_t take_record(tk_fxt_reading *reading, bool is_full)
{
    size_t left = reading->bytes.size - reading->at;
    if (TK_UNLIKELY(left < 8))
        return 8;
    uint64_t header = tk_fxt_load(reading->bytes.data + reading->at, reading->is_swapped);
    if (TK_UNLIKELY(header == __builtin_bswap64(TK_FXT_MAGIC))) {
        reading->is_swapped = !reading->is_swapped;
        return take_whole_record(reading, TK_FXT_MAGIC, 8, true);
    }
    uint64_t size = tk_fxt_record_size(header);
    if (TK_UNLIKELY(left < TK_MIN(size, (uint64_t)LARGE_HEAD_SIZE) && !reading->has_ended))
        return TK_MIN(size, (uint64_t)LARGE_HEAD_SIZE);
    /* Reading these changes no table and shows whether they are valid, so it saves the check. */
    uint64_t type = tk_fxt_bits(header, 0, 4);
    if (TK_LIKELY(size && size <= left && !is_full && type >= TK_FXT_EVENT && type != TK_FXT_BLOB &&
                  type <= TK_FXT_PROFILER))
        return take_whole_record(reading, header, (size_t)size, true);
    bool is_valid = tk_fxt_valid_size(tk_fxt_at_hand(reading), reading->at) &&
                    (!tk_fxt_is_padding(header) || reading->author == TK_FXT_BY_RECORDER);
    if (TK_UNLIKELY(size > (uint64_t)TK_FXT_MAX_WORDS * 8 && !is_valid &&
                    (size > reading->largest_record || reading->is_damaged ||
                     reading->author == TK_FXT_BY_ENCODER)))
        return skip_damage(reading, header);
    if (TK_UNLIKELY(size > reading->largest_record)) {
        tk_fail_event_size(reading->error, reading->name,
                           (tk_place){.offset = tk_fxt_offset(reading)},
                           reading->options->max_event_size);
        return 0;
    }
    if (TK_UNLIKELY(size > left))
        return size;
    if (TK_UNLIKELY(!is_valid && !tk_fxt_is_tolerable(reading, (size_t)size)))
        return skip_damage(reading, header);
    if (is_valid && is_full)
        return 0;
    if (TK_UNLIKELY(skips_strings(reading, header))) {
        tk_fxt_diagnose(reading, TK_FXT_FAULT(BROKEN_RECORD), tk_fxt_offset(reading));
        tk_fxt_cross_gap(reading, 0);
        return 0;
    }
    return take_whole_record(reading, header, (size_t)size, is_valid);
}

static void diagnose_section(tk_fxt_reading *reading, const tk_fxt_section *section)
{
    tk_buffer message = {.arena = &reading->batch->arena};
    tk_buffer_printf(&message,
                     "the file does not match its seal, so it has changed since tracekit wrote "
                     "it; any event from here to byte %llu may be wrong",
                     (unsigned long long)section->offset + section->bytes.size);
    tk_diagnostic changed = {.fault = TK_FXT_FAULT(BROKEN_SEAL),
                             .place.offset = section->offset,
                             .count = 1,
                             .events_before = reading->batch->events.count,
                             .message = tk_buffer_terminate(&message)};
    if (!TK_PUSH(reading->batch->diagnostics, changed))
        tk_fail_memory(reading->error);
}

/* The bytes end inside a record, or after one. Gives TRACEKIT_EOF unless reading goes on. */
static tracekit_status take_end(tk_fxt_reading *reading)
{
    size_t end = reading->bytes.size;
    if (tk_fxt_find_run(tk_fxt_at_hand(reading), TK_MIN(reading->at + 1, end), end) < end) {
        tk_fxt_add_suspect(reading, reading->provider->tick_rate);
        tk_fxt_skip_damage(reading, TK_FXT_FAULT(BROKEN_RECORD));
        return TRACEKIT_OK;
    }
    if (tk_input_resume(reading->input)) {
        tk_fxt_diagnose(reading, TK_FAULT(COMPRESSION_DAMAGED), tk_fxt_offset(reading));
        reading->at = end;
        reading->has_ended = false;
        tk_fxt_skip_lost_start(reading);
        return TRACEKIT_OK;
    }
    reading->decoder.end = (tk_place){.offset = reading->offset + end};
    const tk_fxt_section *section = reading->section;
    if (tk_fxt_drop_open_notes(reading) || reading->at < end || tk_fxt_lacks_end(reading))
        tk_fxt_diagnose(reading, section ? TK_FXT_FAULT(BROKEN_RECORD) : TK_FAULT(TRUNCATED),
                        tk_fxt_offset(reading));
    if (section && tk_input_ending(reading->input) != TK_ENDED_WHOLE)
        tk_fxt_diagnose(reading, TK_FAULT(COMPRESSION_DAMAGED), tk_fxt_offset(reading));
    else if (section && (reading->sealed.size != section->bytes.size ||
                         reading->sealed.crc != section->bytes.crc))
        diagnose_section(reading, section);
    return TRACEKIT_EOF;
}

static void start_input(tk_fxt_reading *reading)
{
    uint64_t zeros = 0;
    bool is_reported = tk_input_lost_start(reading->input, &zeros);
    uint64_t start = reading->section ? reading->section->offset : 0;
    reading->offset = reading->summed_to = reading->group_offset = start + zeros;
    tk_fxt_select_provider(reading, 0, true);
    if (!tk_fxt_fill(reading, 8) || reading->error->status)
        return;
    uint64_t first = tk_load64(reading->bytes.data + reading->at);
    if (start ? first == tk_own_provider_header()
              : first == TK_FXT_MAGIC || first == __builtin_bswap64(TK_FXT_MAGIC))
        return;
    if (!is_reported)
        tk_fxt_diagnose(reading, TK_FXT_FAULT(BROKEN_RECORD), start);
    reading->lacks_start = true;
    tk_fxt_skip_lost_start(reading);
}

static tracekit_status decode(tk_decoder *decoder, tk_batch *batch, tk_error *error)
{
    tk_fxt_reading *reading = (tk_fxt_reading *)decoder;
    reading->batch = batch;
    reading->batch_number++;
    reading->error = error;
    if (!reading->provider)
        start_input(reading);
    tracekit_status status = TRACEKIT_OK;
    while (!error->status && status == TRACEKIT_OK) {
        (reading->skim.is_on ? tk_fxt_pass_unwanted : tk_fxt_take_fast)(reading);
        if (error->status)
            break;
        bool is_full = tk_batch_is_full(batch);
        size_t count_before = batch->events.count;
        uint64_t wanted = take_record(reading, is_full);
        if (reading->skim.is_on)
            tk_fxt_keep_wanted(reading, count_before);
        bool has_output = batch->events.count || batch->diagnostics.count;
        if (TK_LIKELY(wanted == 0)) {
            if (is_full)
                break;
        } else if (reading->has_ended) {
            status = take_end(reading);
        } else if (has_output && !tk_input_is_seekable(reading->input)) {
            break;
        } else {
            tk_fxt_fill(reading, wanted);
        }
    }
    if (batch->arena.failed)
        tk_fail_memory(error);
    return error->status ? error->status : status;
}

static void free_decoder(tk_decoder *decoder)
{
    tk_fxt_reading *reading = (tk_fxt_reading *)decoder;
    tk_fxt_forget_providers(reading);
    tk_buffer_free(&reading->bytes);
    tk_buffer_free(&reading->note);
    tk_member_reader_free(&reading->member);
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

tracekit_status tk_fxt_open_section(tk_input *input, const tk_fxt_index *index,
                                    const tk_fxt_section *section, tk_decoder **decoder,
                                    tk_error *error)
{
    TK_TRY(tk_fxt_decoder_open(input, index->name, index->options, decoder, error));
    ((tk_fxt_reading *)*decoder)->section = section;
    return TRACEKIT_OK;
}
