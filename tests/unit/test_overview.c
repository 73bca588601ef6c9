/* Overviews, against a count of each nanosecond. */
#include <jansson.h>
#include <stdlib.h>

#include <tracekit/overview.h>

#include "support/traces.h"

enum {
    THREADS = 3,
    FIRST_TIME = -5000,
    LENGTH = 600000
};

/* What each thread does in each nanosecond. */
static struct moment {
    uint8_t events;
    bool is_busy;
} moments[THREADS][LENGTH + 1];

static void add_event(tracekit_writer *writer, int thread, char phase, int time, int length)
{
    tracekit_writer_set_thread(writer, 1, thread);
    tracekit_draft *draft = tracekit_writer_event(writer, phase, "c", "n", FIRST_TIME + time);
    if (phase == 'X')
        tracekit_draft_set_duration(draft, length);
    if (phase == 'b' || phase == 'e')
        tracekit_draft_set_id(draft, (uint64_t)thread);
    moments[thread][time].events++;
    for (int at = time; at < time + length; at++)
        moments[thread][at].is_busy = true;
}

/* Bursts of short spans, which may overlap, between long spans and long gaps. */
static void add_thread(tracekit_writer *writer, int thread, uint64_t *seed)
{
    for (int time = thread; time < LENGTH - 20000;) {
        size_t kind = unit_random_below(seed, 2000);
        int length = 1 + (int)unit_random_below(seed, kind < 3 ? 19000 : 9);
        if (kind % 3 == 0) {
            add_event(writer, thread, 'X', time, length);
            length /= 2;
        } else if (kind % 3 == 1) {
            add_event(writer, thread, 'B', time, length);
            add_event(writer, thread, 'X', time + length / 2, 0);
            add_event(writer, thread, 'E', time + length, 0);
        } else {
            add_event(writer, thread, 'b', time, 0);
            add_event(writer, thread, 'e', time + length, 0);
        }
        time += length + 1;
    }
}

static tk_buffer make_trace(tracekit_format format)
{
    memset(moments, 0, sizeof moments);
    tk_options options = unit_options();
    options.format = format;
    options.section_events = 2000;
    tk_buffer trace = {0};
    tracekit_writer *writer =
        tracekit_write_memory((void **)&trace.data, &trace.size, "trace", &options);
    uint64_t seed = 7;
    for (int thread = 0; thread < THREADS; thread++)
        add_thread(writer, thread, &seed);
    add_event(writer, 0, 'B', LENGTH - 500, 500); /* it never ends */
    add_event(writer, 1, 'X', LENGTH - 400, 400);
    tracekit_writer_name_thread(writer, "named last");
    assert_ok(tracekit_writer_close(writer));
    tracekit_writer_free(writer);
    return trace;
}

static json_t *parsed(tracekit_overview *overview)
{
    tk_buffer text = {0};
    assert_ok(tracekit_overview_write(overview, NULL, unit_append, &text));
    json_t *json = json_loadb(text.data, text.size, 0, NULL);
    assert_non_null(json);
    tk_buffer_free(&text);
    tracekit_overview_free(overview);
    return json;
}

static int64_t number_at(json_t *array, size_t index)
{
    return json_integer_value(json_array_get(array, index));
}

static void check_thread(json_t *row, int64_t width, int start, int end)
{
    int thread = (int)strtol(json_string_value(json_object_get(row, "tid")), NULL, 10);
    assert_string_equal(json_string_value(json_object_get(row, "name")),
                        thread == 1 ? "named last" : "");
    int64_t events[1025] = {0};
    int64_t busy[1025] = {0};
    size_t index;
    json_t *cell;
    json_array_foreach(json_object_get(row, "cells"), index, cell)
    {
        int64_t column = number_at(cell, 0);
        events[column] += number_at(cell, 1);
        busy[column] += number_at(cell, 2);
        for (int64_t left = number_at(cell, 3); left > 0; left -= width)
            busy[++column] += TK_MIN(left, width);
    }
    for (int time = start; time < end; time++) {
        events[(time - start) / width] -= moments[thread][time].events;
        busy[(time - start) / width] -= moments[thread][time].is_busy;
    }
    for (size_t column = 0; column < TK_COUNT(events); column++) {
        assert_int_equal(events[column], 0);
        assert_int_equal(busy[column], 0);
    }
}

static void check(tracekit_overview *overview, int start, int end)
{
    json_t *json = parsed(overview);
    json_t *time = json_object_get(json, "time");
    assert_int_equal(json_integer_value(json_object_get(time, "start_ns")), FIRST_TIME + start);
    assert_int_equal(json_integer_value(json_object_get(time, "end_ns")), FIRST_TIME + end);
    size_t active = 0;
    for (int thread = 0; thread < THREADS; thread++) {
        int at = start;
        while (at < end && !moments[thread][at].events && !moments[thread][at].is_busy)
            at++;
        active += at < end;
    }
    json_t *rows = json_object_get(json, "threads");
    assert_int_equal(json_array_size(rows), active);
    int64_t width = json_integer_value(json_object_get(json, "column_ns"));
    assert_in_range(width, 1, (end - start) / 256 + 1);
    for (size_t index = 0; index < active; index++)
        check_thread(json_array_get(rows, index), width, start, end);
    json_decref(json);
}

static bool count_batch(void *batches, tracekit_work work, uint64_t done, uint64_t total)
{
    (void)work, (void)done, (void)total;
    return ++*(int *)batches;
}

static tracekit_source *counting(const tk_buffer *trace, int *batches)
{
    tk_options options = unit_options();
    tracekit_options_set_progress_handler(&options, count_batch, batches);
    *batches = 0;
    return tracekit_read_memory(trace->data, trace->size, NULL, &options);
}

UNIT_TEST(an_index_gives_the_whole_and_leads_to_windows)
{
    tk_buffer fxt = make_trace(TRACEKIT_FORMAT_FXT);
    int whole_pass;
    tracekit_source *source = counting(&fxt, &whole_pass);
    assert_true(tracekit_source_has_index(source));
    for (const tracekit_event *event; tracekit_source_next(source, &event) == TRACEKIT_OK;)
        continue;
    tracekit_source_free(source);

    int batches;
    check(tracekit_overview_read(counting(&fxt, &batches)), 0, LENGTH);
    assert_in_range(batches, 1, 3);
    uint64_t seed = 1;
    for (int round = 0; round < 40; round++) {
        int start = (int)unit_random_below(&seed, LENGTH - 9000);
        int end = start + 1 + (int)unit_random_below(&seed, round % 2 ? 9000 : 90);
        check(tracekit_overview_read_window(counting(&fxt, &batches), FIRST_TIME + start,
                                            FIRST_TIME + end),
              start, end);
        assert_in_range(batches, 1, whole_pass / 2);
    }
    free(fxt.data);
}

UNIT_TEST(other_traces_are_read_whole)
{
    tk_buffer json = make_trace(TRACEKIT_FORMAT_JSON);
    int batches;
    tracekit_source *source = counting(&json, &batches);
    assert_false(tracekit_source_has_index(source));
    check(tracekit_overview_read(source), 0, LENGTH);
    check(tracekit_overview_read_window(counting(&json, &batches), FIRST_TIME + 70001,
                                        FIRST_TIME + 300000),
          70001, 300000);
    free(json.data);
}

UNIT_TEST(the_ends_of_time_and_no_time)
{
    json_t *json = parsed(tracekit_overview_read(unit_read_text(
        "[{\"ph\":\"X\",\"ts\":-9e15,\"dur\":1},{\"ph\":\"X\",\"ts\":9e15,\"dur\":1}]")));
    json_t *cells = json_object_get(json_array_get(json_object_get(json, "threads"), 0), "cells");
    assert_int_equal(json_array_size(cells), 2);
    assert_int_equal(number_at(json_array_get(cells, 0), 2), 1000);
    assert_int_equal(number_at(json_array_get(cells, 1), 0), 1023);
    json_decref(json);

    json = parsed(tracekit_overview_read(unit_read_text("[{\"ph\":\"M\",\"name\":\"x\"}]")));
    assert_true(json_is_null(json_object_get(json, "time")));
    assert_int_equal(json_integer_value(json_object_get(json, "events")), 1);
    json_decref(json);
}

UNIT_TEST(errors_stay_on_the_handle)
{
    tracekit_overview *overview = tracekit_overview_read_window(unit_read_text("[]"), 5, 5);
    assert_int_equal(tracekit_overview_write(overview, NULL, unit_append, NULL),
                     TRACEKIT_ERROR_USAGE);
    tracekit_overview_free(overview);
    overview = tracekit_overview_read(tracekit_read_path("missing.fxt", NULL));
    assert_int_equal(tracekit_overview_status(overview), TRACEKIT_ERROR_IO);
    assert_contains(tracekit_overview_message(overview), "missing.fxt");
    tracekit_overview_free(overview);
    assert_int_equal(tracekit_overview_status(tracekit_overview_read(NULL)), TRACEKIT_ERROR_MEMORY);
    assert_false(tracekit_source_has_index(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_gives_the_whole_and_leads_to_windows),
        cmocka_unit_test(other_traces_are_read_whole),
        cmocka_unit_test(the_ends_of_time_and_no_time),
        cmocka_unit_test(errors_stay_on_the_handle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
