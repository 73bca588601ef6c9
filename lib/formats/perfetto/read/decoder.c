/* The decoder's life, and its loop from packet to packet. */
#include "formats/perfetto/decoder.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "formats/perfetto/read/ftrace.h"
#include "formats/perfetto/read/metadata.h"
#include "formats/perfetto/read/private.h"
#include "formats/perfetto/read/samples.h"
#include "formats/perfetto/read/sequences.h"

void tk_pb_diagnose_at(tk_pb_reading *reading, const tk_fault *fault, tk_place place)
{
    if (!tk_batch_diagnose(reading->batch, fault, place))
        tk_fail_memory(reading->error);
}

void tk_pb_diagnose(tk_pb_reading *reading, const tk_fault *fault)
{
    tk_pb_diagnose_at(reading, fault, tk_pb_place(reading));
}

void tk_pb_check_text(tk_pb_reading *reading, tk_str text)
{
    if (!tk_utf8_is_valid(text))
        tk_pb_diagnose(reading, TK_PB_FAULT(INVALID_UTF8));
}

bool tk_pb_fail_count(tk_pb_reading *reading, const char *what)
{
    tk_fail_at(reading->error, TRACEKIT_ERROR_LIMIT, reading->name, tk_pb_place(reading),
               "a packet has over %d %s", TK_MOST_ARGS, what);
    return false;
}

static void take_fault(tk_pb_reading *reading, const tk_fault *fault)
{
    tk_pb_diagnose_at(reading, fault, (tk_place){.offset = reading->framer.fault_offset});
    reading->is_cut = fault == TK_FAULT(TRUNCATED);
    reading->gaps += !reading->is_cut;
}

static void start_input(tk_pb_reading *reading)
{
    tk_str start;
    reading->has_begun = true;
    bool is_reported = tk_input_lost_start(reading->stream.input, &reading->framer.offset);
    if (tk_input_peek(reading->stream.input, 1, &start, reading->error) != TRACEKIT_OK)
        return;
    start.size = TK_MIN(start.size, (uint32_t)TK_MOST_BID_BYTES);
    reading->framer.is_lost =
        is_reported || !start.size || tk_pb_bid(start, true) != TK_BID_CERTAIN;
    reading->gaps = reading->framer.is_lost;
    if (reading->framer.is_lost && !is_reported)
        tk_pb_diagnose(reading, TK_PB_FAULT(BROKEN_PACKET));
}

/* Returns false if the batch should go as it is. */
static bool take_frames(tk_pb_reading *reading)
{
    tk_pb_frame frame = tk_pb_read_packets(reading);
    if (frame == TK_PB_GOT_FAULT)
        take_fault(reading, reading->framer.fault);
    else if (frame == TK_PB_GOT_OTHER_FIELD)
        tk_pb_count_unread(reading, 0);
    reading->has_ended = frame == TK_PB_GOT_END;
    return frame != TK_PB_WOULD_WAIT && frame != TK_PB_GOT_END;
}

/* Gives what only the whole file tells. Returns false while there is more of it. */
static bool finish(tk_pb_reading *reading)
{
    if (tk_pb_end_private(reading) && !reading->is_cut)
        tk_pb_diagnose(reading, TK_FAULT(TRUNCATED));
    if (!tk_pb_give_frames(reading))
        return false;
    tk_pb_give_metadata(reading);
    tk_pb_give_task_names(reading);
    tk_pb_report_unread(reading);
    reading->decoder.end = tk_pb_place(reading);
    return true;
}

static tracekit_status decode(tk_decoder *decoder, tk_batch *batch, tk_error *error)
{
    tk_pb_reading *reading = (tk_pb_reading *)decoder;
    reading->batch = batch;
    reading->batch_number++;
    reading->error = reading->framer.error = reading->budget.error = error;
    if (!reading->has_begun)
        start_input(reading);
    for (bool goes_on = !reading->has_ended; goes_on && !error->status;)
        goes_on = take_frames(reading) && !tk_batch_is_full(batch);
    bool is_done = reading->has_ended && !error->status && finish(reading);
    if (batch->arena.failed || reading->kept.failed || reading->text.failed)
        tk_fail_memory(error);
    return error->status ? error->status : is_done ? TRACEKIT_EOF : TRACEKIT_OK;
}

static void free_decoder(tk_decoder *decoder)
{
    tk_pb_reading *reading = (tk_pb_reading *)decoder;
    tk_pb_free_private(reading);
    tk_pb_free_ftrace(reading);
    tk_pb_free_sequences(reading);
    tk_pb_free_clocks(reading);
    tk_pb_schema_free(&reading->schema);
    tk_word_map_free(&reading->tracks);
    tk_word_map_free(&reading->subjects);
    tk_word_map_free(&reading->frames);
    tk_word_map_free(&reading->unread);
    tk_map_free(&reading->names);
    tk_map_free(&reading->metadata);
    tk_spool_free(reading->frame_text);
    free(reading->later_snapshots.items);
    free(reading->args.items);
    free(reading->fields.items);
    for (size_t list = 0; list < TK_PB_EVENT_LISTS; list++)
        free(reading->lists[list].items);
    tk_buffer_free(&reading->text);
    tk_arena_free(&reading->kept);
    tk_pb_framer_free(&reading->framer);
    tk_pb_stream_free(&reading->stream);
    free(reading);
}

tracekit_status tk_pb_decoder_open(tk_input *input, const char *name, const tk_options *options,
                                   tk_decoder **decoder, tk_error *error)
{
    tk_pb_reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return tk_fail_memory(error);
    tk_budget *budget = &reading->budget;
    reading->decoder = (tk_decoder){.decode = decode, .free = free_decoder};
    reading->name = name;
    reading->options = options;
    reading->stream = (tk_pb_stream){.input = input, .options = options};
    reading->framer = (tk_pb_framer){.stream = &reading->stream, .name = name};
    reading->budget = tk_table_budget(options, NULL, name);
    reading->sequences = reading->tracks = reading->clocks = TK_WORD_MAP_WITHIN(budget, void *);
    reading->subjects = reading->frames = reading->unread = TK_WORD_MAP_WITHIN(budget, uint64_t);
    reading->metadata = TK_MAP_OF(tk_str);
    reading->kept.budget = reading->names.arena.budget = reading->metadata.arena.budget = budget;
    tk_pb_schema_init(&reading->schema, budget);
    *decoder = &reading->decoder;
    return TRACEKIT_OK;
}
