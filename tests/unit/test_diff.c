/* The gate of several runs on seeded noise, and the rows of a diff. */
#include <math.h>
#include <stdlib.h>

#include <tracekit/diff.h>

#include "base/buffer.h"
#include "support/unit.h"

enum {
    GROUPS = 50,
    PAIRS = 20
};

typedef struct machine {
    size_t runs[2];
    double noise;   /* the standard deviation of each group in each run */
    double shared;  /* that of a whole run */
    double coldest; /* by how much more the first run of a side is slower */
} machine;

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log((double)(unit_random_below(seed, 1 << 30) + 1) / (1 << 30)));
    return radius * cos(2 * M_PI * (double)unit_random_below(seed, 1 << 30) / (1 << 30));
}

static tracekit_stats *stats_of(const char *json)
{
    tracekit_stats *stats = tracekit_stats_new();
    assert_ok(tracekit_stats_add(stats, unit_read_text(json)));
    return stats;
}

static tracekit_stats *noisy_run(uint64_t *seed, double noise, double speed, size_t grown)
{
    tk_buffer json = {0};
    for (size_t group = 0; group < GROUPS; group++) {
        double length = 10000.0 * (double)(group + 1) * speed * (1 + noise * normal(seed));
        tk_buffer_printf(&json, "%c{\"ph\":\"X\",\"name\":\"g%zu\",\"ts\":%zu,\"dur\":%ld}",
                         group ? ',' : '[', group, group * 10000000,
                         lround(group == grown ? length * 1.3 : length));
    }
    tk_buffer_add_byte(&json, ']');
    tracekit_stats *stats = stats_of(tk_buffer_terminate(&json));
    tk_buffer_free(&json);
    return stats;
}

/* How many pairs a 10% gate fails. */
static size_t count_failures(machine on, bool grows)
{
    uint64_t seed = 1;
    size_t failures = 0;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        size_t grown = grows ? unit_random_below(&seed, GROUPS) : GROUPS;
        tracekit_diff *diff = tracekit_diff_new_empty();
        tracekit_diff_set_fail_above(diff, 10);
        for (size_t side = 0; side < 2; side++) {
            for (size_t run = 0; run < on.runs[side]; run++) {
                double speed = 1 + on.shared * normal(&seed) + (run ? 0 : on.coldest);
                tracekit_diff_add_stats(diff, (tracekit_diff_side)side,
                                        noisy_run(&seed, on.noise, speed, side ? grown : GROUPS));
            }
        }
        failures += !tracekit_diff_passed(diff);
        assert_int_equal(tracekit_diff_status(diff), TRACEKIT_OK);
        tracekit_diff_free(diff);
    }
    return failures;
}

UNIT_TEST(five_runs_tell_growth_from_noise)
{
    machine noisy = {{5, 5}, .noise = 0.05};
    assert_in_range(count_failures(noisy, false), 0, 1);
    assert_in_range(count_failures(noisy, true), PAIRS - 1, PAIRS);
    assert_in_range(count_failures((machine){{1, 1}, .noise = 0.05}, false), PAIRS - 1, PAIRS);
}

UNIT_TEST(a_cold_first_run_hides_nothing)
{
    machine cold = {{5, 5}, .noise = 0.05, .coldest = 1};
    assert_in_range(count_failures(cold, false), 0, 1);
    assert_in_range(count_failures(cold, true), PAIRS - 2, PAIRS);
}

UNIT_TEST(few_runs_and_shared_noise_raise_no_alarm)
{
    assert_in_range(count_failures((machine){{2, 2}, .noise = 0.05}, false), 0, 1);
    assert_in_range(count_failures((machine){{2, 4}, .noise = 0.05}, false), 0, 1);
    assert_in_range(count_failures((machine){{3, 3}, .noise = 0.01, .shared = 0.1}, false), 0, 1);
    assert_in_range(count_failures((machine){{3, 3}, .noise = 0.05}, true), 14, PAIRS);
}

#define RUN(load, heap)                                                                            \
    "[{\"ph\":\"X\",\"name\":\"load\",\"ts\":0,\"dur\":" #load "},"                                \
    "{\"ph\":\"X\",\"name\":\"draw\",\"ts\":90000,\"dur\":5},"                                     \
    "{\"ph\":\"C\",\"name\":\"heap\",\"ts\":0,\"args\":{\"used\":" #heap "}}]"

static void assert_key(const tracekit_diff_row *row, size_t index, const char *expected)
{
    tracekit_string key = tracekit_diff_row_key(row, index);
    assert_int_equal(key.size, strlen(expected));
    assert_memory_equal(key.data, expected, key.size);
}

UNIT_TEST(rows_give_the_figures_and_the_result)
{
    tracekit_stats *before = stats_of(RUN(9000, 1.5));
    tracekit_stats *after = stats_of(RUN(40000, 2));
    tracekit_diff *diff = tracekit_diff_new(before, after);
    assert_int_equal(tracekit_diff_row_count(diff, TRACEKIT_DIFF_GROUPS), 2);
    const tracekit_diff_row *row = tracekit_diff_row_at(diff, TRACEKIT_DIFF_GROUPS, 0);
    assert_key(row, 0, "load");
    assert_key(row, 1, "");
    assert_true(tracekit_diff_row_median(row, TRACEKIT_DIFF_AFTER) == 40e6);
    assert_null(tracekit_diff_row_failure(row));
    assert_null(tracekit_diff_row_at(diff, TRACEKIT_DIFF_GROUPS, 2));

    tracekit_diff_add_stats(diff, TRACEKIT_DIFF_BEFORE, stats_of(RUN(10000, 1.5)));
    tracekit_diff_add_stats(diff, TRACEKIT_DIFF_BEFORE, stats_of(RUN(11000, 1.5)));
    tracekit_diff_add_limit(diff, "lo*", TRACEKIT_LIMIT_NANOSECONDS, 5e6);
    row = tracekit_diff_row_at(diff, TRACEKIT_DIFF_GROUPS, 0);
    assert_int_equal(tracekit_diff_row_runs(row, TRACEKIT_DIFF_BEFORE), 3);
    assert_true(tracekit_diff_row_median(row, TRACEKIT_DIFF_BEFORE) == 10e6);
    assert_true(tracekit_diff_row_spread(row, TRACEKIT_DIFF_BEFORE) == 1e6);
    assert_string_equal(tracekit_diff_row_failure(row), "grew");
    assert_false(tracekit_diff_row_is_unsure(row));
    /* Student's t for 2 degrees of freedom at 2%, times 1ms * sqrt(1/3 + 1), of 10ms. */
    assert_true(fabs(tracekit_diff_sensitivity(diff) - 4.849 * 11.547) < 0.01);

    row = tracekit_diff_row_at(diff, TRACEKIT_DIFF_COUNTERS, 0);
    assert_key(row, 0, "heap");
    assert_key(row, 2, "used");
    assert_true(tracekit_diff_row_median(row, TRACEKIT_DIFF_BEFORE) == 1.5);
    assert_null(tracekit_diff_row_failure(row));
    tracekit_diff_free(diff);
    tracekit_stats_free(before);
    tracekit_stats_free(after);
}

UNIT_TEST(misuse_is_an_error_and_leaks_nothing)
{
    assert_int_equal(tracekit_diff_add_stats(NULL, TRACEKIT_DIFF_AFTER, stats_of(RUN(1, 1))),
                     TRACEKIT_ERROR_MEMORY);
    assert_int_equal(tracekit_diff_row_runs(NULL, TRACEKIT_DIFF_AFTER), 0);
    for (int misuse = 0; misuse < 4; misuse++) {
        tracekit_diff *diff = tracekit_diff_new_empty();
        tracekit_diff_add_stats(diff, TRACEKIT_DIFF_BEFORE, stats_of(RUN(1, 1)));
        if (misuse > 0)
            tracekit_diff_add_stats(diff, TRACEKIT_DIFF_AFTER, stats_of(RUN(1, 1)));
        if (misuse == 1)
            tracekit_diff_add_stats(diff, (tracekit_diff_side)2, stats_of(RUN(1, 1)));
        if (misuse == 2)
            tracekit_diff_add_limit(diff, "*", TRACEKIT_LIMIT_PERCENT, NAN);
        if (misuse == 3)
            tracekit_diff_set_counter_figure(diff, (tracekit_counter_figure)6);
        assert_false(tracekit_diff_passed(diff));
        assert_int_equal(tracekit_diff_status(diff), TRACEKIT_ERROR_USAGE);
        assert_null(tracekit_diff_row_at(diff, TRACEKIT_DIFF_GROUPS, 0));
        tracekit_diff_free(diff);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_runs_tell_growth_from_noise),
        cmocka_unit_test(a_cold_first_run_hides_nothing),
        cmocka_unit_test(few_runs_and_shared_noise_raise_no_alarm),
        cmocka_unit_test(rows_give_the_figures_and_the_result),
        cmocka_unit_test(misuse_is_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
