#include "support/traces.h"

#include <inttypes.h>
#include <stdlib.h>

#include <tracekit/writer.h>

tk_options unit_options(void)
{
    return *tk_options_or_default(NULL);
}

static void note(void *context, const tracekit_notice *notice)
{
    tk_buffer_printf(context, "%s@", tracekit_notice_rule(notice));
    if (tracekit_notice_line(notice))
        tk_buffer_printf(context, "%" PRIu64 ":%" PRIu64 " ", tracekit_notice_line(notice),
                         tracekit_notice_column(notice));
    else
        tk_buffer_printf(context, "%" PRIu64 " ", tracekit_notice_offset(notice));
}

unit_trace unit_collect(tk_source *source)
{
    unit_trace trace = {0};
    for (tk_source *stage = source; stage; stage = stage->input)
        tracekit_options_set_notice_handler(&stage->options, note, &trace.notices);
    const tracekit_event *event;
    while (tracekit_source_next(source, &event) == TRACEKIT_OK)
        assert_true(tk_batch_add_copy(&trace.batch, event));
    trace.status = tracekit_source_status(source);
    const char *message = tracekit_source_message(source);
    memcpy(trace.message, message, strlen(message) + 1);
    tracekit_source_free(source);
    tk_buffer_terminate(&trace.notices);
    return trace;
}

typedef struct trickle {
    tk_str rest;
    size_t step;
} trickle;

static ptrdiff_t give_some(void *context, void *buffer, size_t size)
{
    trickle *input = context;
    size = TK_MIN(TK_MIN(size, input->step), (size_t)input->rest.size);
    tk_put_bytes(buffer, input->rest.data, size);
    input->rest = tk_str_of(input->rest.data + size, input->rest.size - size);
    return (ptrdiff_t)size;
}

unit_trace unit_read(tk_str bytes, size_t step, const tk_options *options)
{
    trickle input = {bytes, step};
    return unit_collect(step ? tracekit_read_with(give_some, &input, "in", options)
                             : tracekit_read_memory(bytes.data, bytes.size, "in", options));
}

tk_buffer unit_write(const unit_trace *trace, tracekit_format format, const tk_options *options)
{
    tk_options settings = *tk_options_or_default(options);
    settings.keep_order |= !options;
    settings.format = format;
    tk_buffer bytes = {0};
    tracekit_writer *writer = tracekit_write_with(unit_append, &bytes, NULL, &settings);
    for (size_t index = 0; index < UNIT_COUNT(*trace); index++)
        tracekit_writer_add(writer, UNIT_EVENT(*trace, index));
    assert_ok(tracekit_writer_close(writer));
    tracekit_writer_free(writer);
    tk_buffer_terminate(&bytes);
    return bytes;
}

tk_buffer unit_convert(tk_str bytes, tracekit_format format, const tk_options *options)
{
    unit_trace trace = unit_read(bytes, 0, options);
    assert_ok(trace.status);
    tk_buffer converted = unit_write(&trace, format, options);
    unit_trace_free(&trace);
    return converted;
}

tk_buffer unit_lines(const unit_trace *trace)
{
    tk_buffer lines = {0};
    for (size_t index = 0; index < UNIT_COUNT(*trace); index++) {
        char line[1024];
        tracekit_event_describe(UNIT_EVENT(*trace, index), line, sizeof line);
        tk_buffer_printf(&lines, "%s\n", line + strspn(line, " "));
    }
    tk_buffer_terminate(&lines);
    return lines;
}

void unit_check_lines(const unit_trace *trace, const char *expected, const char *file, int line)
{
    tk_buffer lines = unit_lines(trace);
    _assert_string_equal(lines.data, expected, file, line);
    tk_buffer_free(&lines);
}

void unit_assert_starts(const unit_trace *got, const unit_trace *expected, size_t count)
{
    for (size_t index = 0; index < TK_MIN(count, UNIT_COUNT(*got)); index++) {
        if (tk_event_equal(UNIT_EVENT(*got, index), UNIT_EVENT(*expected, index)))
            continue;
        char lines[2][1024];
        tracekit_event_describe(UNIT_EVENT(*got, index), lines[0], sizeof lines[0]);
        tracekit_event_describe(UNIT_EVENT(*expected, index), lines[1], sizeof lines[1]);
        fail_msg("event %zu is\n%s\nand not\n%s", index, lines[0], lines[1]);
    }
    assert_int_equal(UNIT_COUNT(*got), count);
}

void unit_assert_same(const unit_trace *got, const unit_trace *expected)
{
    assert_string_equal(got->message, expected->message);
    unit_assert_starts(got, expected, UNIT_COUNT(*expected));
}

void unit_trace_free(unit_trace *trace)
{
    tk_batch_free(&trace->batch);
    tk_buffer_free(&trace->notices);
}
