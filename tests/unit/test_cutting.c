/* The calls of filter and split. What they select is tested through the commands. */
#include "support/unit.h"

#include <tracekit/filter.h>
#include <tracekit/split.h>

#include "ops/filter/queries.h"

#define SHRINK TESTDATA "/cases/shrink.json"
#define WINDOW TESTDATA "/cases/window.json"

/* The phases of all that is left in the source. */
static const char *phases(tracekit_source *source)
{
    static char text[64];
    size_t size = 0;
    const tracekit_event *event;
    while (size + 1 < sizeof text && tracekit_source_next(source, &event) == TRACEKIT_OK)
        text[size++] = (char)tracekit_event_phase(event);
    text[size] = '\0';
    return text;
}

static tracekit_source *filter_with(tracekit_source *input, tracekit_selection *selection)
{
    tracekit_source *filter = tracekit_filter(input, selection);
    tracekit_selection_free(selection);
    return filter;
}

static tracekit_selection *of_category(const char *pattern)
{
    tracekit_selection *selection = tracekit_selection_new();
    tracekit_selection_include(selection, TRACEKIT_PROPERTY_CATEGORY, pattern);
    return selection;
}

static tracekit_selection *at_least(int64_t duration)
{
    tracekit_selection *selection = tracekit_selection_new();
    tracekit_selection_set_min_duration(selection, duration);
    return selection;
}

UNIT_TEST(filters_chain_and_count)
{
    tracekit_source *first = filter_with(tracekit_read_path(SHRINK, NULL), of_category("math"));
    tracekit_source *second = filter_with(first, at_least(5000));
    assert_string_equal(phases(second), "MBE");
    assert_int_equal(tracekit_filter_total(first), 7);
    assert_int_equal(tracekit_filter_kept(first), 4);
    assert_int_equal(tracekit_filter_total(second), 4);
    assert_int_equal(tracekit_filter_kept(second), 3);

    tracekit_source_free(second);
}

UNIT_TEST(a_filter_rewinds_with_or_without_a_plan)
{
    tracekit_options *options = tracekit_options_new();
    for (int way = 0; way < 4; way++) {
        tracekit_options_set_keep_order(options, way & 1);
        tracekit_source *filter = filter_with(tracekit_read_path(SHRINK, options),
                                              way & 2 ? at_least(5000) : of_category("math"));
        size_t count = strlen(phases(filter));
        assert_int_equal(count, 4);
        assert_ok(tracekit_source_rewind(filter));
        assert_int_equal(strlen(phases(filter)), count);
        assert_int_equal(tracekit_filter_kept(filter), count);
        assert_int_equal(tracekit_filter_total(filter), 7);
        tracekit_source_free(filter);
    }
    tracekit_options_free(options);
}

UNIT_TEST(errors_stay_and_pass_on)
{
    tracekit_selection *selection = tracekit_selection_new();
    tracekit_selection_set_syntax(selection, TRACEKIT_SYNTAX_REGEX);
    tracekit_selection_exclude(selection, TRACEKIT_PROPERTY_NAME, "(");
    tracekit_selection_set_duration(selection, -1);
    assert_int_equal(tracekit_selection_status(selection), TRACEKIT_ERROR_USAGE);
    tracekit_source *filter = filter_with(tracekit_read_path(SHRINK, NULL), selection);
    assert_string_equal(phases(filter), "");
    assert_contains(tracekit_source_message(filter), "'(' is not a regular expression");
    tracekit_source_free(filter);

    filter = filter_with(tracekit_read_path(TESTDATA "/absent", NULL), of_category("a"));
    tracekit_splitter *splitter = tracekit_split_every(filter, 1);
    assert_null(tracekit_splitter_next(splitter));
    assert_int_equal(tracekit_splitter_status(splitter), TRACEKIT_ERROR_IO);
    assert_contains(tracekit_splitter_message(splitter), "absent");
    tracekit_splitter_free(splitter);

    splitter = tracekit_split_by(tracekit_read_path(SHRINK, NULL), TRACEKIT_PROPERTY_NAME);
    assert_int_equal(tracekit_splitter_count(splitter), 0);
    assert_int_equal(tracekit_splitter_status(splitter), TRACEKIT_ERROR_USAGE);
    tracekit_splitter_free(splitter);
}

UNIT_TEST(null_stands_for_no_memory)
{
    tracekit_selection_include(NULL, TRACEKIT_PROPERTY_NAME, "a");
    tracekit_selection_set_start(NULL, 0, TRACEKIT_ORIGIN_TRACE);
    tracekit_selection_drop_args(NULL, NULL);
    assert_int_equal(tracekit_selection_status(NULL), TRACEKIT_ERROR_MEMORY);
    assert_null(tracekit_filter(tracekit_read_path(SHRINK, NULL), NULL));
    assert_null(filter_with(NULL, of_category("a")));
    assert_int_equal(tracekit_filter_kept(NULL), 0);
    assert_null(tracekit_split_to_size(NULL, 1, TRACEKIT_FORMAT_AUTO));
    assert_null(tracekit_splitter_next(NULL));
    assert_string_equal(tracekit_splitter_label(NULL, 0), "");
    assert_int_equal(tracekit_splitter_status(NULL), TRACEKIT_ERROR_MEMORY);
}

UNIT_TEST(pieces_can_be_skipped_and_chained)
{
    tracekit_splitter *splitter = tracekit_split_every(tracekit_read_path(WINDOW, NULL), 100000);
    assert_int_equal(tracekit_splitter_count(splitter), 3);
    assert_string_equal(tracekit_splitter_label(splitter, 2), "300us");
    tracekit_source *skipped = tracekit_splitter_next(splitter);
    tracekit_source *second = filter_with(tracekit_splitter_next(splitter), at_least(25000));
    assert_int_equal(tracekit_source_format(second), tracekit_source_format(skipped));
    assert_string_equal(phases(second), "MBCXE");
    assert_string_equal(phases(skipped), "");
    assert_int_equal(tracekit_source_status(skipped), TRACEKIT_ERROR_USAGE);
    tracekit_source_free(skipped);
    tracekit_source_free(second);
    tracekit_source_free(tracekit_splitter_next(splitter));
    assert_null(tracekit_splitter_next(splitter));
    assert_ok(tracekit_splitter_status(splitter));
    tracekit_splitter_free(splitter);
}

static tracekit_status pull_begins(tk_source *source, tk_batch *batch)
{
    tk_event begin = {.phase = TRACEKIT_PHASE_BEGIN, .flags = TK_HAS_TIME};
    while (!tk_batch_is_full(batch)) {
        if (!TK_PUSH(batch->events, begin))
            return tk_fail_memory(&source->error);
    }
    return TRACEKIT_OK;
}

static void release_nothing(tk_source *source)
{
    (void)source;
}

UNIT_TEST(endless_begins_are_refused)
{
    static const tk_source_class begins = {.pull = pull_begins, .release = release_nothing};
    tk_options options = *tk_options_or_default(NULL);
    options.keep_order = true;
    tracekit_source *filter =
        filter_with(tk_source_new(&begins, sizeof(tk_source), &options), of_category("a"));
    assert_string_equal(phases(filter), "");
    assert_int_equal(tracekit_source_status(filter), TRACEKIT_ERROR_LIMIT);
    assert_contains(tracekit_source_message(filter), "more than the limit of 512M");
    tracekit_source_free(filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filters_chain_and_count),
        cmocka_unit_test(a_filter_rewinds_with_or_without_a_plan),
        cmocka_unit_test(errors_stay_and_pass_on),
        cmocka_unit_test(null_stands_for_no_memory),
        cmocka_unit_test(pieces_can_be_skipped_and_chained),
        cmocka_unit_test(endless_begins_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
