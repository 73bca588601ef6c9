#define _GNU_SOURCE
#include "support/unit.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tracekit/sampler.h>

#include "../launch/programs/burn.h"

static void *burn_in_span(void *unused)
{
    TRACEKIT_SCOPE("test", "burning");
    for (int loop = 0; loop < 4; loop++) {
        TRACEKIT_HIT("loops");
        burn(10);
    }
    return unused;
}

static double total_of(tracekit_profile_part part, const char *name)
{
    tracekit_profile *profile = tracekit_sampler_profile();
    double total = 0;
    for (size_t i = 0; i < tracekit_profile_row_count(profile, part); i++) {
        const tracekit_profile_row *row = tracekit_profile_row_at(profile, part, i);
        if (tracekit_string_equals(tracekit_profile_row_name(row), name))
            total += tracekit_profile_row_total(row);
    }
    tracekit_profile_free(profile);
    return total;
}

static double burning(void)
{
    return total_of(TRACEKIT_PROFILE_FRAMES, "burning");
}

UNIT_TEST(stop_keeps_the_profile_and_reset_empties_it)
{
    assert_int_equal(tracekit_sampler_start(0), TRACEKIT_ERROR_USAGE);
    assert_ok(tracekit_sampler_start(1000));
    assert_int_equal(tracekit_sampler_start(1000), TRACEKIT_ERROR_USAGE);
    burn_in_span(NULL);
    tracekit_sampler_stop();
    double first = burning();
    double loops = total_of(TRACEKIT_PROFILE_HITS, "loops");
    assert_true(first > 0 && loops > 0);

    burn_in_span(NULL);
    assert_true(burning() == first && total_of(TRACEKIT_PROFILE_HITS, "loops") == loops);
    assert_ok(tracekit_sampler_start(1000));
    burn_in_span(NULL);
    assert_true(burning() > first);
    tracekit_sampler_reset();
    assert_true(burning() == 0 && total_of(TRACEKIT_PROFILE_HITS, "loops") == 0);
    tracekit_sampler_stop();
}

UNIT_TEST(the_signal_is_given_back)
{
    signal(SIGPROF, SIG_IGN);
    assert_ok(tracekit_sampler_start(100));
    tracekit_sampler_stop();
    assert_true(signal(SIGPROF, SIG_DFL) == SIG_IGN);
}

UNIT_TEST(threads_may_run_while_it_starts_and_stops)
{
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, burn_in_span, NULL), 0);
    for (int round = 0; round < 20; round++) {
        assert_ok(tracekit_sampler_start(10000));
        nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
        tracekit_sampler_reset();
        tracekit_sampler_stop();
    }
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
}

UNIT_TEST(a_child_starts_afresh_and_exec_leaves_no_timer)
{
    assert_ok(tracekit_sampler_start(1000));
    burn_in_span(NULL);
    pid_t child = fork();
    if (child == 0) {
        if (burning() == 0 && tracekit_sampler_start(10000) == TRACEKIT_OK)
            execlp("sh", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done", NULL);
        _exit(1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    tracekit_sampler_stop();
}

UNIT_TEST(activities_nest)
{
    {
        TRACEKIT_ACTIVITY("outer");
        {
            TRACEKIT_ACTIVITY("inner");
        }
        assert_string_equal(tracekit_sampler_set_activity("changed"), "outer");
    }
    assert_null(tracekit_sampler_set_activity(NULL));
}

UNIT_TEST(counters_beyond_the_limit_are_summed)
{
    assert_ok(tracekit_sampler_start(1));
    tracekit_sampler_hit("loops", 1);
    for (int i = 0; i < 1100; i++)
        tracekit_sampler_hit(TRACEKIT_FORMAT("counter %d", i), 2);
    tracekit_sampler_stop();
    assert_int_equal(total_of(TRACEKIT_PROFILE_HITS, "counter 7"), 2);
    assert_int_equal(total_of(TRACEKIT_PROFILE_HITS, "[other]"), 2 * (1101 - 1023));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stop_keeps_the_profile_and_reset_empties_it),
        cmocka_unit_test(the_signal_is_given_back),
        cmocka_unit_test(threads_may_run_while_it_starts_and_stops),
        cmocka_unit_test(a_child_starts_afresh_and_exec_leaves_no_timer),
        cmocka_unit_test(activities_nest),
        cmocka_unit_test(counters_beyond_the_limit_are_summed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
