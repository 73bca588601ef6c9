/* The figures of stats, against simple models of random traces. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <tracekit/stats.h>

#include "base/array.h"
#include "support/unit.h"

enum {
    TRIALS = 150,
    NAMES = 24,
    TRACKS = 6
};

typedef struct expected_group {
    int64_t total;
    int64_t self;
    TK_ARRAY(int64_t) lengths;
} expected_group;

typedef enum track_style {
    COMPLETE,
    BEGIN_END,
    MIXED,
    ASYNC,
    STYLES
} track_style;

typedef struct model {
    uint64_t seed;
    size_t names;
    bool by_arg;
    tk_buffer json;
    expected_group groups[NAMES];
    int enclosing[NAMES];
    size_t track;
    track_style style;
    int spans_left;
} model;

static int64_t pick(model *trace, int64_t below)
{
    return (int64_t)unit_random_below(&trace->seed, (size_t)below);
}

/* `name` and `value` are left out if negative. Times are written as microseconds. */
static void add_event(model *trace, char phase, int64_t time, int64_t length, int64_t name,
                      int64_t value)
{
    tk_buffer *json = &trace->json;
    size_t tid = trace->style == ASYNC ? (size_t)pick(trace, TRACKS) : trace->track;
    tk_buffer_printf(json, "{\"ph\":\"%c\",\"pid\":1,\"tid\":%zu,\"ts\":%" PRId64, phase, tid,
                     time);
    if (phase == 'X')
        tk_buffer_printf(json, ",\"dur\":%" PRId64, length);
    if (trace->style == ASYNC)
        tk_buffer_printf(json, ",\"cat\":\"c\",\"id\":%zu", trace->track);
    if (name >= 0)
        tk_buffer_printf(json, ",\"name\":\"%" PRId64 "\"", name);
    if (value >= 0)
        tk_buffer_printf(json, ",\"args\":{\"k\":%" PRId64 ",\"other\":1}", value);
    tk_buffer_add_text(json, "},\n");
}

/* Children are shorter than their parent, since two equal spans could nest either way. */
static void add_span(model *trace, int64_t start, int64_t end)
{
    int64_t group = pick(trace, (int64_t)trace->names);
    int64_t name = trace->by_arg ? pick(trace, 3) : group;
    bool complete = trace->style == COMPLETE || (trace->style == MIXED && pick(trace, 2));
    bool value_on_end = trace->by_arg && pick(trace, 2);
    if (!complete)
        add_event(trace, trace->style == ASYNC ? 'b' : 'B', start, 0, name,
                  value_on_end ? pick(trace, 3) - 1 : group);

    expected_group *expected = &trace->groups[group];
    expected->total += trace->enclosing[group]++ ? 0 : end - start;
    expected->self += end - start;
    assert_true(TK_PUSH(expected->lengths, end - start));
    for (int64_t at = start; at < end && trace->spans_left-- > 0 && pick(trace, 20);) {
        at += pick(trace, 2);
        int64_t room = TK_MIN(end - at, end - start - 1);
        int64_t length = pick(trace, 4) ? room : pick(trace, room + 1);
        add_span(trace, at, at + length);
        expected->self -= length;
        at += length;
    }
    trace->enclosing[group]--;

    if (complete)
        add_event(trace, 'X', start, end - start, name, group);
    else
        add_event(trace, trace->style == ASYNC ? 'e' : 'E', end, 0, pick(trace, 2) ? name : -1,
                  value_on_end ? group : -1);
}

static tracekit_stats *measure(model *trace)
{
    tracekit_stats *stats = tracekit_stats_new();
    tracekit_stats_group_by(stats, trace->by_arg ? "arg:k" : "name");
    tracekit_source *source = tracekit_read_memory(trace->json.data, trace->json.size, NULL, NULL);
    assert_ok(tracekit_stats_add(stats, pick(trace, 2) ? source : tracekit_sort(source)));
    return stats;
}

static int compare_lengths(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void check_lengths(const tracekit_group *group, int64_t *lengths, size_t count)
{
    qsort(lengths, count, sizeof *lengths, compare_lengths);
    int64_t sum = 0;
    for (size_t at = 0; at < count; at++)
        sum += lengths[at] * 1000;
    assert_int_equal(tracekit_group_metric(group, TRACEKIT_METRIC_COUNT), count);
    assert_int_equal(tracekit_group_metric(group, TRACEKIT_METRIC_MEAN),
                     llround((double)sum / (double)count));
    assert_int_equal(tracekit_group_metric(group, TRACEKIT_METRIC_MIN), lengths[0] * 1000);
    assert_int_equal(tracekit_group_metric(group, TRACEKIT_METRIC_MAX), lengths[count - 1] * 1000);
    for (size_t percent = 1; percent <= 100; percent += 7) {
        int64_t exact = lengths[(percent * count + 99) / 100 - 1] * 1000;
        int64_t error = llabs(tracekit_group_percentile(group, (double)percent) - exact);
        assert_true(error <= (count <= 256 ? 0 : exact / 128));
    }
}

static void check_and_free(model *trace)
{
    tracekit_stats *stats = measure(trace);
    int64_t previous_total = INT64_MAX;
    for (size_t at = 0; at < tracekit_stats_group_count(stats); at++) {
        const tracekit_group *group = tracekit_stats_group_at(stats, at);
        tracekit_string key = tracekit_group_key(group, 0);
        assert_in_range(key.size, 1, 2);
        int number =
            key.size == 1 ? key.data[0] - '0' : (key.data[0] - '0') * 10 + key.data[1] - '0';
        expected_group *expected = &trace->groups[number];
        int64_t total = tracekit_group_metric(group, TRACEKIT_METRIC_TOTAL);
        assert_int_equal(total, expected->total * 1000);
        assert_int_equal(tracekit_group_metric(group, TRACEKIT_METRIC_SELF), expected->self * 1000);
        check_lengths(group, expected->lengths.items, expected->lengths.count);
        assert_true(total <= previous_total);
        previous_total = total;
        expected->lengths.count = 0;
    }
    for (size_t at = 0; at < NAMES; at++) {
        assert_int_equal(trace->groups[at].lengths.count, 0);
        free(trace->groups[at].lengths.items);
    }
    tracekit_stats_free(stats);
    tk_buffer_free(&trace->json);
}

UNIT_TEST(nested_spans_of_every_kind_match_their_tree)
{
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        model trace = {.seed = trial, .names = 1 + trial % NAMES, .by_arg = trial % 5 == 4};
        tk_buffer_add_byte(&trace.json, '[');
        for (trace.track = 0; trace.track < TRACKS; trace.track++) {
            trace.style = (track_style)pick(&trace, STYLES);
            for (int64_t start = -500, root = 0; root < 3; root++) {
                int64_t end = start + pick(&trace, 3000);
                trace.spans_left = 100;
                add_span(&trace, start, end);
                start = end + pick(&trace, 2);
            }
        }
        check_and_free(&trace);
    }
}

UNIT_TEST(each_moment_of_overlapping_spans_is_self_time_of_the_latest)
{
    enum {
        MOMENTS = 200
    };
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        model trace = {.seed = trial};
        tk_buffer_add_byte(&trace.json, '[');
        expected_group *owners[MOMENTS] = {0};
        for (int64_t name = 0, start = 0; name < NAMES; name++, start += 1 + pick(&trace, 5)) {
            int64_t length = pick(&trace, 30);
            add_event(&trace, 'X', start, length, name, -1);
            trace.groups[name].total = length;
            assert_true(TK_PUSH(trace.groups[name].lengths, length));
            for (int64_t moment = start; moment < start + length; moment++)
                owners[moment] = &trace.groups[name];
        }
        for (size_t moment = 0; moment < MOMENTS; moment++) {
            if (owners[moment])
                owners[moment]->self++;
        }
        check_and_free(&trace);
    }
}

UNIT_TEST(percentiles_keep_their_bound_at_every_scale)
{
    for (uint64_t trial = 0; trial < 40; trial++) {
        model trace = {.seed = trial};
        tk_buffer_add_byte(&trace.json, '[');
        expected_group *group = &trace.groups[0];
        for (size_t span = 0; span < (trial < 4 ? 255 + trial : 1500); span++) {
            int64_t length = pick(&trace, (int64_t)2 << pick(&trace, 1 + (int64_t)trial));
            add_event(&trace, 'X', group->total, length, 0, -1);
            group->self = group->total += length;
            assert_true(TK_PUSH(group->lengths, length));
        }
        check_and_free(&trace);
    }
}

/* Frees the source, and returns its figures as JSON. */
static tk_buffer report_of(tracekit_source *source)
{
    tk_buffer json = {0};
    tracekit_layout *layout = tracekit_layout_new();
    tracekit_layout_set_format(layout, TRACEKIT_LAYOUT_JSON);
    tracekit_stats *stats = tracekit_stats_new();
    tracekit_stats_add(stats, source);
    assert_ok(tracekit_stats_write(stats, layout, unit_append, &json));
    tracekit_stats_free(stats);
    tracekit_layout_free(layout);
    return json;
}

UNIT_TEST(skipping_the_sort_changes_no_figure)
{
    static const char *const phases[] = {"X", "BE", "XXXXXXBE", "XXE", "be"};
    for (uint64_t trial = 0; trial < 10 * TRIALS; trial++) {
        const char *choices = phases[trial % TK_COUNT(phases)];
        model trace = {.seed = trial, .style = choices[0] == 'b' ? ASYNC : MIXED};
        tk_buffer_add_byte(&trace.json, '[');
        for (int64_t time = 0, left = pick(&trace, 12); left > 0; left--) {
            time += pick(&trace, 30) ? pick(&trace, 3) : -2;
            add_event(&trace, choices[pick(&trace, (int64_t)strlen(choices))], time,
                      pick(&trace, 6) - 1, pick(&trace, 3), -1);
        }
        tk_buffer_add_byte(&trace.json, ']');
        const char *text = tk_buffer_terminate(&trace.json);
        tk_buffer direct = report_of(unit_read_text(text));
        tk_buffer sorted = report_of(tracekit_sort(unit_read_text(text)));
        assert_string_equal(tk_buffer_terminate(&direct), tk_buffer_terminate(&sorted));
        tk_buffer_free(&direct);
        tk_buffer_free(&sorted);
        tk_buffer_free(&trace.json);
    }
}

static const char one_span[] = "[{\"ph\":\"X\",\"name\":\"a\",\"cat\":\"c\",\"ts\":1,\"dur\":2}]";

UNIT_TEST(keys_are_read_back_in_their_order)
{
    tracekit_stats *stats = tracekit_stats_new();
    tracekit_stats_group_by(stats, "category");
    tracekit_stats_group_by(stats, "arg:absent");
    tracekit_stats_group_by(stats, "name");
    assert_ok(tracekit_stats_add(stats, unit_read_text(one_span)));
    const tracekit_group *group = tracekit_stats_group_at(stats, 0);
    const char *const values[] = {"c", "", "a", ""};
    for (size_t at = 0; at < TK_COUNT(values); at++) {
        assert_int_equal(tracekit_group_key(group, at).size, strlen(values[at]));
        assert_memory_equal(tracekit_group_key(group, at).data, values[at], strlen(values[at]));
    }
    assert_null(tracekit_stats_group_at(stats, 1));
    tracekit_stats_free(stats);
}

UNIT_TEST(counters_are_read_back_by_their_keys)
{
    static const char samples[] =
        "[{\"ph\":\"C\",\"name\":\"c\",\"ts\":0,\"args\":{\"z\":1,\"a\":2}},"
        "{\"ph\":\"C\",\"name\":\"c\",\"ts\":3,\"args\":{\"a\":10}},"
        "{\"ph\":\"C\",\"name\":\"c\",\"ts\":4,\"args\":{\"a\":3}}]";
    tracekit_stats *stats = tracekit_stats_new();
    tracekit_stats_group_by(stats, "file");
    assert_ok(tracekit_stats_add(stats, unit_read_text(samples)));
    assert_int_equal(tracekit_stats_counter_count(stats), 2);
    assert_null(tracekit_stats_counter_at(stats, 2));
    const tracekit_counter *counter = tracekit_stats_counter_at(stats, 0);
    const char *const parts[] = {"c", "", "a", "", "text", "", ""};
    for (tracekit_counter_key_part part = 0; part < TK_COUNT(parts); part++)
        assert_true(tracekit_string_equals(tracekit_counter_key(counter, part), parts[part]));
    const double figures[] = {3, 2, 5, 4, 10, 3};
    for (tracekit_counter_figure figure = 0; figure < TK_COUNT(figures); figure++)
        assert_true(fabs(tracekit_counter_value(counter, figure) - figures[figure]) < 1e-9);
    assert_int_equal(tracekit_counter_max_time(counter), 3000);
    tracekit_stats_free(stats);
}

UNIT_TEST(misuse_is_an_error_that_stays)
{
    tracekit_stats *stats = tracekit_stats_new();
    assert_ok(tracekit_stats_add(stats, unit_read_text(one_span)));
    tracekit_stats_group_by(stats, "thread");
    assert_int_equal(tracekit_stats_add(stats, unit_read_text(one_span)), TRACEKIT_ERROR_USAGE);
    assert_contains(tracekit_stats_message(stats), "before the first trace");
    assert_int_equal(tracekit_stats_group_count(stats), 0);
    tracekit_stats_free(stats);

    stats = tracekit_stats_new();
    tracekit_layout *layout = tracekit_layout_new();
    tracekit_layout_set_format(layout, TRACEKIT_LAYOUT_FOLDED);
    assert_int_equal(tracekit_stats_write(stats, layout, unit_refuse, NULL), TRACEKIT_ERROR_USAGE);
    assert_contains(tracekit_stats_message(stats), "tracekit_stats_set_keep_stacks");
    tracekit_layout_free(layout);
    tracekit_stats_free(stats);

    assert_int_equal(tracekit_stats_add(NULL, unit_read_text(one_span)), TRACEKIT_ERROR_MEMORY);
    assert_int_equal(tracekit_stats_write(NULL, NULL, unit_refuse, NULL), TRACEKIT_ERROR_MEMORY);
    assert_int_equal(tracekit_group_metric(tracekit_stats_group_at(NULL, 0), TRACEKIT_METRIC_MEAN),
                     0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_spans_of_every_kind_match_their_tree),
        cmocka_unit_test(each_moment_of_overlapping_spans_is_self_time_of_the_latest),
        cmocka_unit_test(percentiles_keep_their_bound_at_every_scale),
        cmocka_unit_test(skipping_the_sort_changes_no_figure),
        cmocka_unit_test(keys_are_read_back_in_their_order),
        cmocka_unit_test(counters_are_read_back_by_their_keys),
        cmocka_unit_test(misuse_is_an_error_that_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
