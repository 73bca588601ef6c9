/* The merge as a library call. The command's tests cover what it does to a trace. */
#include <string.h>

#include <tracekit/merge.h>

#include "support/unit.h"

#define AT(microseconds)                                                                           \
    "[{\"ph\":\"i\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":" #microseconds "}]"

static tracekit_merger *merger_of(tracekit_source *first, tracekit_source *second)
{
    tracekit_merger *merger = tracekit_merger_new(NULL);
    tracekit_merger_add(merger, first);
    tracekit_merger_add(merger, second);
    return merger;
}

/* The times of the instants in microseconds, as the digits of one number. */
static int64_t instants_of(tracekit_source *source)
{
    int64_t digits = 0;
    const tracekit_event *event;
    while (tracekit_source_next(source, &event) == TRACEKIT_OK) {
        if (tracekit_event_phase(event) == TRACEKIT_PHASE_INSTANT)
            digits = digits * 10 + tracekit_event_time(event) / 1000;
    }
    return digits;
}

static void assert_fails(tracekit_merger *merger, tracekit_status status, const char *message)
{
    tracekit_source *merged = tracekit_merge(merger);
    assert_int_equal(instants_of(merged), 0);
    assert_int_equal(tracekit_source_status(merged), status);
    assert_contains(tracekit_source_message(merged), message);
    assert_int_equal(tracekit_source_format(merged), TRACEKIT_FORMAT_AUTO);
    tracekit_source_free(merged);
}

UNIT_TEST(merges_chain_and_rewind)
{
    tracekit_source *inner =
        tracekit_merge(merger_of(unit_read_text(AT(3)), unit_read_text(AT(1))));
    tracekit_merger *outer = merger_of(inner, tracekit_sort(unit_read_text(AT(7))));
    tracekit_merger_set_shift(outer, 1, -5000);
    tracekit_source *merged = tracekit_merge(outer);
    assert_ptr_equal(tracekit_sort(merged), merged);
    for (int pass = 0; pass < 2; pass++) {
        assert_ok(tracekit_source_rewind(merged));
        assert_int_equal(tracekit_source_format(merged), TRACEKIT_FORMAT_JSON);
        assert_int_equal(instants_of(merged), 123);
        assert_ok(tracekit_source_status(merged));
    }
    tracekit_source_free(merged);
}

UNIT_TEST(keep_order_does_not_unsort_it)
{
    tracekit_options *options = tracekit_options_new();
    tracekit_options_set_keep_order(options, true);
    tracekit_merger *merger = tracekit_merger_new(options);
    tracekit_options_free(options);
    tracekit_merger_add(merger, unit_read_text(AT(2)));
    tracekit_merger_add(merger, unit_read_text(AT(1)));
    tracekit_source *merged = tracekit_merge(merger);
    assert_int_equal(instants_of(merged), 12);
    tracekit_source_free(merged);
}

UNIT_TEST(skipped_inputs_get_no_index_and_give_no_format)
{
    tracekit_merger *merger = tracekit_merger_new(NULL);
    tracekit_merger_set_shift(merger, 0, 4000);
    tracekit_merger_add_if_trace(merger, unit_read_text("{\"version\":3}"));
    tracekit_merger_add_if_trace(merger, unit_read_text(AT(1)));
    tracekit_merger_add_if_trace(merger, unit_read_text(AT(2)));
    tracekit_source *merged = tracekit_merge(merger);
    assert_int_equal(tracekit_source_format(merged), TRACEKIT_FORMAT_JSON);
    assert_int_equal(instants_of(merged), 25);
    tracekit_source_free(merged);
}

UNIT_TEST(the_first_error_reaches_the_source)
{
    assert_fails(tracekit_merger_new(NULL), TRACEKIT_ERROR_USAGE, "no input");
    assert_fails(merger_of(unit_read_text(AT(1)), NULL), TRACEKIT_ERROR_MEMORY, "memory");
    assert_fails(merger_of(unit_read_text(AT(1)), tracekit_read_path("absent.json", NULL)),
                 TRACEKIT_ERROR_IO, "absent.json");

    tracekit_merger *merger = merger_of(unit_read_text(AT(1)), unit_read_text(AT(2)));
    tracekit_merger_set_align(merger, TRACEKIT_ALIGN_MARKER, NULL);
    tracekit_merger_set_align(merger, TRACEKIT_ALIGN_NONE, NULL);
    assert_fails(merger, TRACEKIT_ERROR_USAGE, "marker");
}

UNIT_TEST(a_null_merger_still_takes_over_its_inputs)
{
    tracekit_merger_add(NULL, unit_read_text(AT(1)));
    tracekit_merger_add_if_trace(NULL, unit_read_text(AT(1)));
    tracekit_merger_set_align(NULL, TRACEKIT_ALIGN_START, NULL);
    tracekit_merger_set_keep_ids(NULL, true);
    tracekit_merger_set_label(NULL, 0, "label");
    tracekit_merger_set_shift(NULL, 0, 1);
    tracekit_merger_free(NULL);
    tracekit_merger_free(merger_of(unit_read_text(AT(1)), unit_read_text(AT(2))));
    assert_null(tracekit_merge(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merges_chain_and_rewind),
        cmocka_unit_test(keep_order_does_not_unsort_it),
        cmocka_unit_test(skipped_inputs_get_no_index_and_give_no_format),
        cmocka_unit_test(the_first_error_reaches_the_source),
        cmocka_unit_test(a_null_merger_still_takes_over_its_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
