#include <stdlib.h>

#include "base/word_map.h"
#include "model/threads.h"
#include "sort/key.h"
#include "sort/sort.h"
#include "support/traces.h"

#define AT(time, phase, name)                                                                      \
    "{\"pid\":1,\"ts\":" #time ",\"ph\":\"" #phase "\",\"name\":\"" #name "\"}\n"
#define X(time, duration, name)                                                                    \
    "{\"pid\":1,\"ts\":" #time ",\"ph\":\"X\",\"dur\":" #duration ",\"name\":\"" #name "\"}\n"

static tk_source *sorted(tk_str json, unsigned extras, const tk_options *options)
{
    return tk_sort_with(tracekit_read_memory(json.data, json.size, NULL, options), extras);
}

static void check_order(const char *json, const char *expected)
{
    unit_trace trace = unit_collect(sorted(tk_str_from(json), 0, NULL));
    tk_buffer names = {0};
    for (size_t index = 0; index < UNIT_COUNT(trace); index++)
        tk_buffer_add_str(&names, UNIT_EVENT(trace, index)->name);
    assert_string_equal(tk_buffer_terminate(&names), expected);
    tk_buffer_free(&names);
    unit_trace_free(&trace);
}

UNIT_TEST(members_and_metadata_come_first)
{
    check_order("{\"traceEvents\":[" AT(-5, i, c) "," AT(9, M, b) "],\"a\":1}", "abc");
}

UNIT_TEST(ties_go_ends_then_outermost_spans_then_points)
{
    check_order(AT(0, B, a) AT(5, s, e) X(5, 1, d) AT(5, i, f) X(5, 3, c) AT(5, E, b), "abcdef");
    check_order(X(0, 2, c) AT(0, B, b) X(0, 9, a) AT(4, E, d), "abcd");
    check_order(X(0, 9, b) AT(0, B, a), "ab");
}

UNIT_TEST(begins_and_ends_keep_their_order)
{
    check_order(X(0, 5, d) AT(0, B, a) AT(0, E, b) AT(0, B, c) AT(9, E, e), "abcde");
    check_order(AT(0, B, a) X(5, 9, e) AT(5, B, b) AT(5, E, c) AT(5, E, d), "abcde");
}

static void check_is_in_order(const unit_trace *trace)
{
    for (size_t index = 1; index < UNIT_COUNT(*trace); index++) {
        const tk_event *before = UNIT_EVENT(*trace, index - 1);
        const tk_event *event = UNIT_EVENT(*trace, index);
        tk_sort_key a =
            tk_key_of(before->phase, before->flags, before->time, before->duration, before->offset);
        tk_sort_key b =
            tk_key_of(event->phase, event->flags, event->time, event->duration, event->offset);
        bool are_spans = a.rank != TK_RANK_POINT && b.rank != TK_RANK_POINT;
        bool are_async = tk_is_async(before->phase) || tk_is_async(event->phase);
        bool go_by_length = a.time == b.time && tk_key_is_timed(&a) &&
                            (are_spans || (are_async && a.rank == b.rank));
        assert_true(go_by_length || tk_key_precedes(&a, &b));
    }
}

/* Each begin that is measured as finished must have an end of its own at that time. */
static void check_lengths(const unit_trace *trace)
{
    tk_word_map due = TK_WORD_MAP_OF(size_t);
    size_t finished = 0;
    for (size_t index = 0; index < UNIT_COUNT(*trace); index++) {
        const tk_event *event = UNIT_EVENT(*trace, index);
        if (!tk_event_is_timed(event) || !tk_is_begin_or_end(event->phase))
            continue;
        int64_t end = event->phase == 'B' ? tk_event_end(event) : event->time;
        size_t *count = tk_word_map_get(&due, tk_thread_hash(event, (uint64_t)end), NULL);
        if (event->phase == 'E') {
            *count -= *count > 0;
        } else if (event->duration != TK_NEVER_ENDS && !(event->flags & TK_PASSED_OVER)) {
            assert_true(event->flags & TK_MEASURED);
            ++*count;
            finished++;
        }
    }
    assert_true(finished > 1000);
    size_t cursor = 0;
    for (const size_t *count; (count = tk_word_map_next(&due, &cursor, NULL));)
        assert_int_equal(*count, 0);
    tk_word_map_free(&due);
}

UNIT_TEST(budget_and_threads_do_not_change_the_result)
{
    static const size_t budgets[] = {0, TK_KIB(300), TK_MIB(2)};
    tk_buffer json = unit_random_json(8, 50000);
    unit_trace input = unit_read(tk_buffer_str(&json), 0, NULL);
    unit_trace expected =
        unit_collect(sorted(tk_buffer_str(&json), TK_SORT_PLACES | TK_SORT_MEASURE, NULL));
    assert_int_equal(UNIT_COUNT(expected), 50000);
    bool *seen = calloc(50000, sizeof *seen);
    for (size_t index = 0; index < UNIT_COUNT(expected); index++) {
        size_t position = UNIT_EVENT(expected, index)->line - 2;
        assert_true(!seen[position] &&
                    tk_event_equal(UNIT_EVENT(expected, index), UNIT_EVENT(input, position)));
        seen[position] = true;
    }
    free(seen);
    check_is_in_order(&expected);
    check_lengths(&expected);

    tk_options options = unit_options();
    for (size_t index = 0; index < TK_COUNT(budgets); index++) {
        options.memory = budgets[index];
        options.jobs = 1 + index % 2;
        unit_trace trace = unit_collect(sorted(tk_buffer_str(&json), 0, &options));
        unit_assert_same(&trace, &expected);
        check_lengths(&trace);
        unit_trace_free(&trace);
    }
    unit_trace_free(&expected);
    unit_trace_free(&input);
    tk_buffer_free(&json);
}

UNIT_TEST(a_sort_replays_from_anywhere)
{
    tk_buffer json = unit_random_json(9, 20000);
    tk_options options = unit_options();
    options.jobs = 2;
    unit_trace expected = unit_collect(sorted(tk_buffer_str(&json), 0, NULL));
    tk_source *source = sorted(tk_buffer_str(&json), 0, &options);
    const tracekit_event *event;
    for (int index = 0; index < 10000; index++)
        assert_ok(tracekit_source_next(source, &event));
    assert_ok(tracekit_source_rewind(source));
    assert_ptr_equal(tracekit_sort(source), source);
    unit_trace again = unit_collect(source);
    unit_assert_same(&again, &expected);
    unit_trace_free(&again);
    unit_trace_free(&expected);
    tk_buffer_free(&json);
}

UNIT_TEST(only_a_spill_needs_the_temporary_folder)
{
    tk_buffer json = unit_random_json(10, 20000);
    tk_options options = unit_options();
    assert_ok(tracekit_options_set_temp_dir(&options, "/no/such/folder"));
    for (int spills = 0; spills < 2; spills++) {
        options.memory = spills ? TK_KIB(64) : TK_MIB(64);
        unit_trace trace = unit_collect(sorted(tk_buffer_str(&json), 0, &options));
        assert_int_equal(trace.status, spills ? TRACEKIT_ERROR_IO : TRACEKIT_OK);
        assert_contains(trace.message, spills ? "/no/such/folder" : "");
        unit_trace_free(&trace);
    }
    tk_buffer_free(&json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_and_metadata_come_first),
        cmocka_unit_test(ties_go_ends_then_outermost_spans_then_points),
        cmocka_unit_test(begins_and_ends_keep_their_order),
        cmocka_unit_test(budget_and_threads_do_not_change_the_result),
        cmocka_unit_test(a_sort_replays_from_anywhere),
        cmocka_unit_test(only_a_spill_needs_the_temporary_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
