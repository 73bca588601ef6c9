#include "support/unit.h"

#include <stdlib.h>

#include <tracekit/launch.h>

static tracekit_launch *new_launch(void)
{
    tracekit_options *options = tracekit_options_new();
    assert_ok(tracekit_options_set_temp_dir(options, "."));
    tracekit_launch *launch = tracekit_launch_new("name", options);
    tracekit_options_free(options);
    tracekit_launch_set_preload(launch, PRELOAD);
    return launch;
}

static bool refuse(void *context, const void *data, size_t size)
{
    return context && data && size == 0;
}

UNIT_TEST(a_recording_outlives_a_failed_write)
{
    tracekit_launch *launch = new_launch();
    assert_ok(tracekit_launch_start(launch, (char *[]){"sh", "-c", "(exit 1); exit 3", NULL}));
    assert_true(tracekit_launch_pid(launch) > 0);
    assert_ok(tracekit_launch_wait(launch));
    assert_int_equal(tracekit_launch_pid(launch), 0);
    assert_int_equal(tracekit_launch_exit_status(launch), 3);
    tracekit_writer *writer = tracekit_write_with(refuse, NULL, "a.fxt", NULL);
    assert_int_equal(tracekit_launch_write(launch, writer), TRACEKIT_ERROR_IO);
    tracekit_writer_free(writer);
    tracekit_launch_free(launch);
    assert_int_equal(unit_count_files(), 1);

    void *data = NULL;
    size_t size = 0;
    launch = new_launch();
    writer = tracekit_write_memory(&data, &size, "a.json", NULL);
    assert_ok(tracekit_launch_recover(launch));
    assert_ok(tracekit_launch_write(launch, writer));
    assert_int_equal(tracekit_launch_total(launch, TRACEKIT_TOTAL_PROCESSES), 2);
    assert_int_equal(unit_count_files(), 0);
    tracekit_writer_free(writer);
    tracekit_launch_free(launch);
    free(data);
}

UNIT_TEST(misuse_is_an_error_that_stays)
{
    tracekit_launch *launch = new_launch();
    assert_int_equal(tracekit_launch_wait(launch), TRACEKIT_ERROR_USAGE);
    assert_int_equal(tracekit_launch_start(launch, (char *[]){"true", NULL}), TRACEKIT_ERROR_USAGE);
    assert_contains(tracekit_launch_message(launch), "has not been started");
    assert_int_equal(tracekit_launch_exit_status(launch), -1);
    tracekit_launch_free(launch);
}

UNIT_TEST(null_is_a_launch_without_memory)
{
    tracekit_launch_set_categories(NULL, "io");
    tracekit_launch_set_max_depth(NULL, 1);
    assert_int_equal(tracekit_launch_start(NULL, NULL), TRACEKIT_ERROR_MEMORY);
    assert_int_equal(tracekit_launch_write(NULL, NULL), TRACEKIT_ERROR_MEMORY);
    assert_int_equal(tracekit_launch_total(NULL, TRACEKIT_TOTAL_EVENTS), 0);
    tracekit_launch_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recording_outlives_a_failed_write),
        cmocka_unit_test(misuse_is_an_error_that_stays),
        cmocka_unit_test(null_is_a_launch_without_memory),
    };
    return cmocka_run_group_tests(tests, unit_enter_folder, unit_leave_folder);
}
