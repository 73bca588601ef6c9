/*
 * The decoder follows the structure of the file. While events simply follow each other it passes on
 * chunks as the fast path parsed them; at anything else it takes small steps through a window.
 */
#include "formats/json/decoder.h"

#include <stdlib.h>

#include "formats/json/reading.h"
#include "formats/json/sample_times.h"

/* Whether a line is the rest of a trace whose start is lost, or has events after other text. */
static bool holds_events(tk_str line, size_t *open_braces)
{
    for (size_t at = 0; at < line.size; at++) {
        if (line.data[at] == '}' && *open_braces == 0)
            return true;
        *open_braces += (size_t)((line.data[at] == '{') - (line.data[at] == '}'));
    }
    return tk_json_has_phase_keys(line, 1);
}

/* A program's log may stand before the trace that it prints. */
static tk_json_step skip_leading_line(tk_json_reading *reading)
{
    tk_json_window *window = &reading->window;
    size_t most = TK_MIN(tk_window_left(window), (size_t)TK_LONGEST_PREAMBLE);
    const char *end = memchr(tk_window_next(window), '\n', most);
    size_t size = end ? (size_t)(end - tk_window_next(window)) : most;
    if (!end && size < TK_LONGEST_PREAMBLE && !window->text.final)
        return TK_STEP_MORE;
    reading->starts_with_text |=
        tk_window_here(window).offset == 0 && *tk_window_next(window) != '[';
    if (holds_events(tk_str_of(tk_window_next(window), size), &reading->preamble_braces) ||
        reading->documents || (!end && window->hole)) {
        reading->has_other_items |= reading->documents > 0;
        tk_json_start_skipping(reading, (tk_json_skip){0});
        return TK_STEP_DONE;
    }
    if (!end || tk_window_here(window).offset + size > TK_LONGEST_PREAMBLE)
        return tk_json_fail_format(reading);
    tk_json_diagnose_here(reading, TK_FAULT_JSON_STRAY_TEXT);
    window->text.at += size;
    return TK_STEP_DONE;
}

static tk_json_step take_bracket(tk_json_reading *reading)
{
    char next = tk_window_next(&reading->window)[1];
    if (!reading->is_trace && !reading->documents) {
        if (tk_window_left(&reading->window) == 1 && !reading->window.text.final)
            return TK_STEP_MORE;
        if (!tk_json_is_space(next) && !strchr("{[],/n", next))
            return skip_leading_line(reading);
    }
    if (++reading->opened_in_a_row > TK_JSON_MAX_DEPTH)
        return tk_json_fail_depth(reading, reading->window.text.at);
    if (reading->documents++ || reading->in_lines)
        tk_json_diagnose_here(reading, TK_FAULT_JSON_CONCATENATED);
    reading->in_lines = false;
    reading->window.text.at++;
    tk_json_start_array(reading);
    return TK_STEP_DONE;
}

static tk_json_step take_comma(tk_json_reading *reading)
{
    bool at_top = reading->state == TK_JSON_AT_TOP;
    if (reading->comma_seen || !reading->has_items || (at_top && !reading->in_lines)) {
        tk_json_diagnose_here(reading, TK_FAULT_JSON_STRAY_COMMA);
    } else if (at_top && !reading->lacks_brackets) {
        if (!reading->is_damaged)
            tk_json_diagnose_here(reading, TK_FAULT_JSON_MISSING_BRACKETS);
        reading->lacks_brackets = true;
    }
    reading->comma_seen = true;
    reading->window.text.at++;
    return TK_STEP_DONE;
}

static tk_json_step end_array(tk_json_reading *reading)
{
    if (reading->comma_seen && reading->has_items)
        tk_json_diagnose_here(reading, TK_FAULT_JSON_TRAILING_COMMA);
    reading->window.text.at++;
    reading->is_trace |= !reading->has_other_items;
    reading->in_lines = false;
    reading->opened_in_a_row = 0;
    if (reading->in_envelope)
        tk_json_resume_members(reading);
    else
        reading->state = TK_JSON_AT_TOP;
    return TK_STEP_DONE;
}

static tk_json_step take_other(tk_json_reading *reading)
{
    tk_json_window *window = &reading->window;
    size_t shared = TK_MIN(tk_window_left(window), sizeof "null" - 1);
    if (memcmp(tk_window_next(window), "null", shared) == 0) {
        if (shared < sizeof "null" - 1)
            return TK_STEP_MORE;
        tk_json_diagnose_here(reading, TK_FAULT_JSON_NULL_EVENT);
        window->text.at += shared;
        reading->has_items = true;
        reading->comma_seen = false;
        return TK_STEP_DONE;
    }
    if (!reading->is_trace)
        return skip_leading_line(reading);
    tk_json_start_skipping(reading, (tk_json_skip){0});
    return TK_STEP_DONE;
}

static tk_json_step step_among_events(tk_json_reading *reading)
{
    if (tk_json_skip_blanks(reading) != TK_STEP_DONE)
        return TK_STEP_MORE;
    char next = *tk_window_next(&reading->window);
    if (next == '{')
        return tk_json_take_object(reading);
    if (next == '[')
        return take_bracket(reading);
    if (next == ',')
        return take_comma(reading);
    if (next == ']' && reading->state == TK_JSON_IN_ARRAY)
        return end_array(reading);
    if (next == ']' && reading->in_lines && reading->is_damaged) {
        reading->lacks_brackets = true; /* the opening ones went with the damage */
        tk_json_skip_damage(reading);
        return TK_STEP_DONE;
    }
    if (next == ']' && reading->in_lines && reading->lacks_brackets)
        return end_array(reading);
    return take_other(reading);
}

static tk_json_step step(tk_json_reading *reading)
{
    switch (reading->state) {
    case TK_JSON_IN_MEMBERS:
        return tk_json_step_members(reading);
    case TK_JSON_AFTER_MEMBERS_EVENT:
        return tk_json_step_after_members_event(reading);
    case TK_JSON_SKIPPING:
        return tk_json_step_skipping(reading);
    default:
        return step_among_events(reading);
    }
}

static tracekit_status finish(tk_json_reading *reading)
{
    tk_json_window *window = &reading->window;
    /* The format allows a bare array to stay open. */
    bool may_end = reading->state == TK_JSON_AT_TOP ||
                   (reading->state == TK_JSON_IN_ARRAY && !reading->in_envelope);
    bool is_cut = reading->is_cut || !may_end || tk_window_left(window) > 0;
    if (reading->state == TK_JSON_IN_MEMBERS) {
        /* A member that has lost its end takes in the events, and so seems to be cut short. */
        if (reading->in_member && reading->member_has_events)
            tk_json_diagnose(reading, TK_JSON_FAULT(BROKEN_EVENT), reading->member_place);
        tk_json_close_member(reading);
    }
    if (!reading->is_trace &&
        (reading->state == TK_JSON_AT_TOP || reading->other_format || reading->has_other_items))
        tk_json_fail_format(reading);
    window->text.at = window->text.size;
    reading->decoder.end = tk_window_here(window);
    if (is_cut && !reading->error->status)
        tk_json_diagnose(reading, TK_FAULT(TRUNCATED), tk_window_here(window));
    return reading->error->status ? reading->error->status : TRACEKIT_EOF;
}

static bool is_between_events(const tk_json_reading *reading)
{
    bool among_events = reading->state == TK_JSON_IN_ARRAY ||
                        (reading->state == TK_JSON_AT_TOP && reading->in_lines);
    return among_events && reading->is_trace && reading->has_items && !reading->comma_seen &&
           tk_window_left(&reading->window) == 0 && !reading->window.text.final;
}

static tracekit_status take_chunk(tk_json_reading *reading)
{
    tk_json_window *window = &reading->window;
    tk_batch *batch = reading->batch;
    tk_place start = tk_window_here(window);
    tk_json_range range;
    tracekit_status status = tk_json_chunks_next(window->chunks, batch, &range, reading->error);
    if (status != TRACEKIT_OK) {
        tk_batch_clear(batch);
        window->text.final = window->input_ended = true;
        return status == TRACEKIT_EOF ? TRACEKIT_OK : status;
    }
    if (!tk_json_accept_separators(reading, range.commas, batch)) {
        batch->events.count = 0;
        batch->diagnostics.count = 0;
        range.parsed = 0;
        range.place = start;
    }
    return tk_window_reset(window, tk_buffer_str(&batch->input), range.parsed, range.place,
                           reading->error);
}

static tracekit_status refill(tk_json_reading *reading)
{
    if (tk_window_left(&reading->window) > reading->window.most_to_hold) {
        tk_json_fail_size(reading);
        return reading->error->status;
    }
    reading->needs_more = false;
    return tk_window_refill(&reading->window, reading->error);
}

static tracekit_status decode_text(tk_decoder *decoder, tk_batch *batch, tk_error *error)
{
    tk_json_reading *reading = (tk_json_reading *)decoder;
    reading->batch = batch;
    reading->error = error;
    if (reading->has_byte_order_mark)
        tk_json_diagnose(reading, TK_JSON_FAULT(BYTE_ORDER_MARK),
                         (tk_place){.line = 1, .column = 1});
    reading->has_byte_order_mark = false;
    while (!error->status && !tk_batch_is_full(batch)) {
        /* Give nothing until the input has proved to be a trace. */
        bool has_output = reading->is_trace && (batch->events.count || batch->diagnostics.count);
        if (is_between_events(reading)) {
            reading->needs_more = false;
            return has_output ? TRACEKIT_OK : take_chunk(reading);
        }
        if (!reading->needs_more)
            reading->needs_more = step(reading) == TK_STEP_MORE;
        else if (reading->window.text.final && !reading->window.hole)
            return finish(reading);
        else if (has_output)
            break;
        else if (reading->window.hole)
            tk_json_cross_hole(reading);
        else
            refill(reading);
    }
    return error->status;
}

static tracekit_status decode(tk_decoder *decoder, tk_batch *batch, tk_error *error)
{
    tk_json_reading *reading = (tk_json_reading *)decoder;
    tracekit_status status = decode_text(decoder, batch, error);
    if (reading->time_unit != TRACEKIT_TIME_UNIT_US && status != TRACEKIT_ERROR_MEMORY) {
        tk_error own = {0};
        if (tk_json_scale_samples(&reading->samples, batch, reading->options, &own)) {
            batch->events.count = 0;
            return tk_fail_like(error, &own);
        }
    }
    if (TK_LIKELY(!reading->has_system_text) || status == TRACEKIT_ERROR_MEMORY)
        return status;
    if (!reading->system)
        reading->system =
            tk_systrace_reader_new(reading->options, reading->name, TK_JSON_FAULT(SYSTEM_LINES));
    TK_TRY(reading->system ? tk_systrace_read(reading->system, batch, error)
                           : tk_fail_memory(error));
    return status;
}

static void free_decoder(tk_decoder *decoder)
{
    tk_json_reading *reading = (tk_json_reading *)decoder;
    tk_window_free(&reading->window);
    tk_buffer_free(&reading->event_recovery.out);
    tk_buffer_free(&reading->member_recovery.out);
    tk_buffer_free(&reading->member_key);
    tk_batch_free(&reading->parsed);
    tk_sample_mover_free(&reading->samples);
    tk_systrace_reader_free(reading->system);
    free(reading);
}

static tracekit_status find_form(tk_json_reading *reading)
{
    tk_json_window *window = &reading->window;
    tk_json_object kind = TK_OBJECT_OTHER;
    do {
        TK_TRY(refill(reading));
        while (tk_window_left(window) && tk_json_is_space(*tk_window_next(window)))
            window->text.at++;
    } while (!window->text.final &&
             (tk_window_left(window) == 0 ||
              (*tk_window_next(window) == '{' && tk_json_probe(reading, &kind) == TK_STEP_MORE)));
    if (window->text.final && *tk_window_next(window) == '{')
        tk_json_probe(reading, &kind);
    reading->decoder.format =
        kind == TK_OBJECT_EVENT ? TRACEKIT_FORMAT_JSON_LINES : TRACEKIT_FORMAT_JSON;
    return reading->error->status;
}

tracekit_status tk_json_decoder_open(tk_input *input, const char *name, const tk_options *options,
                                     tk_decoder **decoder, tk_error *error)
{
    tk_json_reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return tk_fail_memory(error);
    reading->decoder = (tk_decoder){.decode = decode, .free = free_decoder, .has_threads = true};
    reading->has_byte_order_mark = tk_input_was_marked(input);
    const tk_json_tokenizer *tokenizer = tk_json_best_tokenizer();
    reading->name = name;
    reading->options = options;
    reading->max_event_size = options->max_event_size;
    reading->time_unit = options->time_unit;
    reading->error = error;
    tk_place start = {.line = 1};
    bool lost_start = tk_input_lost_start(input, &start.offset);
    start.column = start.offset + 1;
    reading->window =
        (tk_json_window){.chunks = tk_json_chunks_new(input, tokenizer, options, start),
                         .tokenizer = tokenizer,
                         .most_to_hold = TK_MAX(options->max_event_size, TK_MIB(2)),
                         .place = start};
    tracekit_status status = reading->window.chunks ? find_form(reading) : tk_fail_memory(error);
    if (lost_start)
        tk_json_skip_damage(reading);
    if (status == TRACEKIT_OK)
        *decoder = &reading->decoder;
    else
        free_decoder(&reading->decoder);
    return status;
}
