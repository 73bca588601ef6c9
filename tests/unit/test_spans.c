/* The span iterator's calls. tests/cli checks its figures through the command. */
#include <tracekit/spans.h>

#include "support/unit.h"

static const char trace[] =
    "{\"traceEvents\":["
    "{\"ph\":\"E\",\"pid\":\"gpu\",\"tid\":2,\"ts\":9,\"tts\":5,\"args\":{\"n\":2}},"
    "{\"ph\":\"X\",\"name\":\"in 1\",\"pid\":\"gpu\",\"tid\":2,\"ts\":2,\"dur\":6},"
    "{\"ph\":\"B\",\"name\":\"out\",\"cat\":\"c\",\"pid\":\"gpu\",\"tid\":2,\"ts\":1,\"tts\":1},"
    "{\"ph\":\"b\",\"name\":\"job\",\"id\":1,\"pid\":3,\"ts\":8},"
    "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":\"gpu\",\"tid\":2,\"args\":{\"name\":\"t\"}},"
    "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":\"gpu\",\"args\":{\"name\":\"p\"}}"
    "],\"distributedInfo\":{\"rank\":4}}";

static tracekit_status add_trace(tracekit_spans *spans)
{
    return tracekit_spans_add(spans, unit_read_text(trace));
}

static const tracekit_span *next(tracekit_spans *spans)
{
    const tracekit_span *span;
    assert_ok(tracekit_spans_next(spans, &span));
    return span;
}

/* The ids that are left, as digits. */
static uint64_t ids_of(tracekit_spans *spans)
{
    uint64_t ids = 0;
    const tracekit_span *span;
    while (tracekit_spans_next(spans, &span) == TRACEKIT_OK)
        ids = ids * 10 + tracekit_span_id(span);
    assert_null(span);
    assert_int_equal(tracekit_spans_next(spans, &span), TRACEKIT_EOF);
    return ids;
}

UNIT_TEST(a_span_tells_all_of_its_row)
{
    tracekit_spans *spans = tracekit_spans_new();
    tracekit_spans_keep_arg(spans, "absent");
    tracekit_spans_keep_arg(spans, "n");
    tracekit_spans_fold(spans, "numbers");
    assert_ok(add_trace(spans));
    assert_int_equal(tracekit_spans_count(spans), 3);

    const tracekit_span *span = next(spans);
    assert_true(tracekit_string_equals(tracekit_span_name(span), "out"));
    assert_true(tracekit_string_equals(tracekit_span_category(span), "c"));
    assert_true(tracekit_string_equals(tracekit_span_file(span), "text"));
    assert_true(tracekit_string_equals(tracekit_span_process_name(span), "p"));
    assert_true(tracekit_string_equals(tracekit_span_thread_name(span), "t"));
    tracekit_string pid;
    assert_int_equal(tracekit_span_pid(span, NULL, &pid), TRACEKIT_ID_TEXT);
    assert_true(tracekit_string_equals(pid, "gpu"));
    assert_int_equal(tracekit_span_start(span), 1000);
    assert_int_equal(tracekit_span_duration(span), 8000);
    assert_int_equal(tracekit_span_self_time(span), 2000);
    assert_int_equal(tracekit_span_cpu_time(span), 4000);
    assert_int_equal(tracekit_span_rank(span), 4);
    assert_false(tracekit_span_is_async(span) || tracekit_span_is_unfinished(span));
    assert_null(tracekit_span_arg(span, 0));
    assert_int_equal(tracekit_arg_int(tracekit_span_arg(span, 1)), 2);
    assert_null(tracekit_span_arg(span, 2));

    span = next(spans);
    assert_true(tracekit_string_equals(tracekit_span_name(span), "in N"));
    assert_int_equal(tracekit_span_parent_id(span), 1);
    assert_int_equal(tracekit_span_depth(span), 2);
    assert_int_equal(tracekit_span_cpu_time(span), -1);
    assert_null(tracekit_span_arg(span, 1));

    span = next(spans);
    int64_t tid;
    assert_int_equal(tracekit_span_tid(span, &tid, NULL), TRACEKIT_ID_NUMBER);
    assert_int_equal(tid, 3);
    assert_true(tracekit_span_is_async(span) && tracekit_span_is_unfinished(span));
    tracekit_spans_free(spans);
}

UNIT_TEST(adding_sorting_and_rewinding_start_over)
{
    tracekit_spans *spans = tracekit_spans_new();
    assert_int_equal(ids_of(spans), 0);
    assert_ok(add_trace(spans));
    next(spans);
    assert_ok(add_trace(spans));
    assert_int_equal(ids_of(spans), 123456);
    tracekit_spans_set_sort(spans, TRACEKIT_SPANS_BY_SELF);
    next(spans);
    assert_int_equal(ids_of(spans), 51436);
    tracekit_spans_rewind(spans);
    assert_int_equal(ids_of(spans), 251436);
    tracekit_spans_free(spans);
}

UNIT_TEST(the_first_error_stays)
{
    tracekit_spans *spans = tracekit_spans_new();
    assert_ok(add_trace(spans));
    tracekit_spans_fold(spans, "numbers");
    assert_int_equal(add_trace(spans), TRACEKIT_ERROR_USAGE);
    assert_int_equal(tracekit_spans_next(spans, NULL), TRACEKIT_ERROR_USAGE);
    assert_contains(tracekit_spans_message(spans), "before the first trace");
    assert_int_equal(tracekit_spans_count(spans), 0);
    tracekit_spans_free(spans);

    spans = tracekit_spans_new();
    assert_ok(add_trace(spans));
    assert_int_equal(tracekit_spans_write(spans, NULL, unit_refuse, NULL), TRACEKIT_ERROR_IO);
    assert_int_equal(tracekit_spans_status(spans), TRACEKIT_ERROR_IO);
    tracekit_spans_free(spans);

    assert_int_equal(add_trace(NULL), TRACEKIT_ERROR_MEMORY);
    assert_int_equal(tracekit_spans_next(NULL, NULL), TRACEKIT_ERROR_MEMORY);
    assert_true(tracekit_string_equals(tracekit_span_file(NULL), ""));
    assert_null(tracekit_span_arg(NULL, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_span_tells_all_of_its_row),
        cmocka_unit_test(adding_sorting_and_rewinding_start_over),
        cmocka_unit_test(the_first_error_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
