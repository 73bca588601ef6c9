/* The parts that reports are made of, and the calls of info and diff that no command reaches. */
#include <errno.h>
#include <stdlib.h>

#include <tracekit/diff.h>
#include <tracekit/info.h>

#include "analysis/info/density.h"
#include "report/figures.h"
#include "report/page.h"
#include "report/width.h"
#include "support/unit.h"

#define assert_spelled(add, value, expected)                                                       \
    do {                                                                                           \
        tk_buffer text = {0};                                                                      \
        add(&text, value);                                                                         \
        assert_string_equal(tk_buffer_terminate(&text), expected);                                 \
        tk_buffer_free(&text);                                                                     \
    } while (0)

UNIT_TEST(figures_round_into_the_next_unit)
{
    assert_spelled(tk_add_length, 999, "999ns");
    assert_spelled(tk_add_length, 1000, "1.00us");
    assert_spelled(tk_add_length, 9996, "10.0us");
    assert_spelled(tk_add_length, 999499, "999us");
    assert_spelled(tk_add_length, 999500, "1.00ms");
    assert_spelled(tk_add_length, -12340000000, "-12.3s");
    assert_spelled(tk_add_length, INT64_MIN, "-9223372037s");
    assert_spelled(tk_add_size, 1536, "1.50K");
    assert_spelled(tk_add_size, 1010 << 20, "0.99G");
    assert_spelled(tk_add_count, 999, "999");
    assert_spelled(tk_add_count, UINT64_MAX, "18,446,744,073,709,551,615");
    assert_spelled(tk_add_percent, 0.99951, "100%");
    assert_spelled(tk_add_short_real, -1234567.8, "-1,234,568");
    assert_spelled(tk_add_short_real, 1.0 / 3, "0.333333");
}

static bool note_locale(void *seen, const void *data, size_t size)
{
    (void)data, (void)size;
    *(locale_t *)seen = uselocale((locale_t)0);
    return true;
}

UNIT_TEST(widths_count_columns_whatever_the_callers_locale)
{
    locale_t seen = (locale_t)0;
    tk_page page = tk_page_open(NULL, note_locale, &seen, &(tk_error){0});
    tk_str text = TK_STR("e\u0301\u65e5\u672cz"); /* an accent, and two wide characters */
    assert_int_equal(tk_text_width(text), 6);
    assert_int_equal(tk_text_head(text, 2).size, 3);
    assert_int_equal(tk_text_tail(text, 4).size, 4);
    assert_int_equal(tk_text_tail(text, 6).size, text.size);
    assert_int_equal(tk_text_width(TK_STR("\u2705\u26a1")), 4);       /* emoji */
    assert_int_equal(tk_text_width(TK_STR("\u0e17\u0e35\u0e48")), 1); /* Thai, with two marks */

    tk_page_end_line(&page);
    assert_int_equal(tk_page_close(&page), TRACEKIT_OK);
    assert_ptr_equal(seen, LC_GLOBAL_LOCALE);
    assert_ptr_equal(uselocale((locale_t)0), LC_GLOBAL_LOCALE);
}

static void check_periods(const int64_t *times, size_t count, tk_period_list *periods)
{
    tk_density density = TK_DENSITY_INIT;
    for (size_t at = 0; at < count; at++)
        tk_tally_add(tk_density_at(&density, times[at]), (tk_tally){1, at});
    assert_true(tk_density_periods(&density, periods));
    tk_density_free(&density);

    uint64_t events = 0;
    for (size_t row = 0; row < periods->count; row++) {
        const tk_period *period = &periods->items[row];
        tk_tally expected = {0};
        for (size_t at = 0; at < count; at++) {
            if (times[at] >= period->start && (times[at] < period->end || period->end == INT64_MAX))
                tk_tally_add(&expected, (tk_tally){1, at});
        }
        assert_memory_equal(&period->tally, &expected, sizeof expected);
        assert_true(row == 0 || period[-1].end == period->start);
        events += expected.events;
    }
    assert_int_equal(events, count);
}

UNIT_TEST(periods_hold_exactly_their_events)
{
    static int64_t times[5000];
    for (uint64_t seed = 0, round = 0; round < 64; round++) {
        size_t count = 1 + unit_random_below(&seed, round % 2 ? TK_COUNT(times) : 30);
        for (size_t at = 0; at < count; at++)
            times[at] = (int64_t)unit_random(&seed) >> (at % 64 ? round : round / 2);
        tk_period_list periods;
        check_periods(times, count, &periods);
    }
    tk_period_list periods;
    check_periods((int64_t[]){INT64_MAX, INT64_MIN, 0, INT64_MAX}, 4, &periods);
}

UNIT_TEST(stray_events_cost_no_resolution)
{
    static int64_t times[10000];
    for (size_t at = 1; at < TK_COUNT(times); at++)
        times[at] = INT64_C(1700000000000000000) + (int64_t)at * 100000;
    tk_period_list periods;
    check_periods(times, TK_COUNT(times), &periods);
    assert_int_equal(periods.step, 100000000);

    for (int64_t at = 0; at < 100; at++) {
        times[at] = times[100] - (at + 1) * 1000000000;
        times[TK_COUNT(times) - 1 - (size_t)at] = times[100] + (at + 5) * 1000000000;
    }
    check_periods(times, TK_COUNT(times), &periods);
    assert_int_equal(periods.step, 100000000);
}

static const char fast[] =
    "[{\"ph\":\"X\",\"name\":\"a\",\"cat\":\"cmake\",\"ts\":1,\"dur\":5000}]";
static const char slow[] = "[{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":7000}]";

UNIT_TEST(info_gives_its_facts_until_a_write_fails)
{
    tracekit_info *info = tracekit_info_read(unit_read_text(fast));
    int64_t start;
    int64_t end;
    assert_int_equal(tracekit_info_event_count(info), 1);
    assert_true(tracekit_info_time_range(info, &start, &end));
    assert_int_equal(start, 1000);
    assert_int_equal(end, 5001000);
    assert_string_equal(tracekit_info_producer(info), "CMake");
    assert_int_equal(tracekit_info_write(info, NULL, unit_refuse, NULL), TRACEKIT_ERROR_IO);
    assert_contains(tracekit_info_message(info), strerror(ENOSPC));
    tracekit_info_free(info);

    info = tracekit_info_read(NULL);
    assert_int_equal(tracekit_info_status(info), TRACEKIT_ERROR_MEMORY);
    assert_false(tracekit_info_time_range(info, NULL, NULL));
    tracekit_info_free(info);
}

static tracekit_stats *stats_of(const char *json, const char *key)
{
    tracekit_stats *stats = tracekit_stats_new();
    tracekit_stats_group_by(stats, key);
    tracekit_stats_add(stats, unit_read_text(json));
    return stats;
}

UNIT_TEST(a_diff_is_evaluated_again_after_each_setting)
{
    tracekit_stats *before = stats_of(fast, "name");
    tracekit_stats *after = stats_of(slow, "name");
    tracekit_diff *diff = tracekit_diff_new(before, after);
    assert_true(tracekit_diff_passed(diff));
    tracekit_diff_set_fail_above(diff, 39);
    assert_false(tracekit_diff_passed(diff));
    tracekit_diff_set_noise(diff, 2000000);
    assert_true(tracekit_diff_passed(diff));
    tracekit_diff_set_noise(diff, -1);
    assert_false(tracekit_diff_passed(diff));
    assert_int_equal(tracekit_diff_status(diff), TRACEKIT_ERROR_USAGE);
    tracekit_diff_free(diff);
    tracekit_stats_free(before);
    tracekit_stats_free(after);
}

UNIT_TEST(a_diff_of_unfit_runs_never_passes)
{
    tracekit_stats *before = stats_of(fast, "name");
    tracekit_stats *unfit[] = {stats_of(fast, "category"), stats_of("not a trace", "name"),
                               tracekit_stats_new(), NULL};
    const tracekit_status statuses[] = {TRACEKIT_ERROR_USAGE, TRACEKIT_ERROR_NOT_A_TRACE,
                                        TRACEKIT_ERROR_USAGE, TRACEKIT_ERROR_MEMORY};
    for (size_t at = 0; at < TK_COUNT(statuses); at++) {
        tracekit_diff *diff = tracekit_diff_new(before, unfit[at]);
        assert_false(tracekit_diff_passed(diff));
        assert_int_equal(tracekit_diff_write(diff, NULL, unit_refuse, NULL), statuses[at]);
        tracekit_diff_free(diff);
        tracekit_stats_free(unfit[at]);
    }
    tracekit_stats_free(before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_round_into_the_next_unit),
        cmocka_unit_test(widths_count_columns_whatever_the_callers_locale),
        cmocka_unit_test(periods_hold_exactly_their_events),
        cmocka_unit_test(stray_events_cost_no_resolution),
        cmocka_unit_test(info_gives_its_facts_until_a_write_fails),
        cmocka_unit_test(a_diff_is_evaluated_again_after_each_setting),
        cmocka_unit_test(a_diff_of_unfit_runs_never_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
