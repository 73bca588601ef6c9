#include "support/unit.h"

#include <tracekit/profile.h>
#include <tracekit/tasks.h>

static const char trace[] =
    "[{\"ph\":\"X\",\"name\":\"click\",\"ts\":1,\"dur\":2,"
    "\"args\":{\"task_role\":\"source\",\"task\":7,\"parent\":0,\"source\":7}},"
    "{\"ph\":\"i\",\"name\":\"left\",\"ts\":2,"
    "\"args\":{\"task_role\":\"label\",\"task\":7,\"parent\":0,\"source\":7}}]";

UNIT_TEST(figures_names_and_labels)
{
    tracekit_tasks *tasks =
        tracekit_tasks_read(tracekit_read_memory(trace, sizeof trace - 1, NULL, NULL));
    int64_t value = -1;
    assert_int_equal(tracekit_tasks_count(tasks), 1);
    assert_true(tracekit_tasks_figure(tasks, 0, TRACEKIT_TASK_LATENCY, &value));
    assert_int_equal(value, 2000);
    assert_false(tracekit_tasks_figure(tasks, 0, TRACEKIT_TASK_QUEUED, &value));
    assert_false(tracekit_tasks_figure(tasks, 1, TRACEKIT_TASK_ID, &value));
    assert_int_equal(value, 0);
    assert_true(tracekit_string_equals(tracekit_tasks_name(tasks, 0), "click"));
    assert_false(tracekit_string_equals(tracekit_tasks_name(tasks, 0), "clic"));
    assert_false(tracekit_string_equals(tracekit_tasks_name(tasks, 0), "clock"));
    assert_int_equal(tracekit_tasks_label_count(tasks, 0), 1);
    assert_memory_equal(tracekit_tasks_label(tasks, 0, 0).data, "left", 4);
    assert_int_equal(tracekit_tasks_label(tasks, 0, 1).size, 0);
    tracekit_tasks_free(tasks);
}

UNIT_TEST(an_error_of_the_source_reaches_the_report)
{
    tracekit_tasks *tasks = tracekit_tasks_read(tracekit_read_path("absent.json", NULL));
    tracekit_profile *profile = tracekit_profile_read(tracekit_read_path("absent.json", NULL));
    assert_int_equal(tracekit_tasks_status(tasks), TRACEKIT_ERROR_IO);
    assert_int_equal(tracekit_profile_status(profile), TRACEKIT_ERROR_IO);
    assert_contains(tracekit_tasks_message(tasks), "absent.json");
    assert_int_equal(tracekit_tasks_count(tasks), 0);
    assert_null(tracekit_profile_row_at(profile, TRACEKIT_PROFILE_FRAMES, 0));
    tracekit_tasks_free(tasks);
    tracekit_profile_free(profile);
    assert_int_equal(tracekit_tasks_status(tracekit_tasks_read(NULL)), TRACEKIT_ERROR_MEMORY);
    assert_int_equal(tracekit_profile_status(tracekit_profile_read(NULL)), TRACEKIT_ERROR_MEMORY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_names_and_labels),
        cmocka_unit_test(an_error_of_the_source_reaches_the_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
