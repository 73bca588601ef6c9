#include "support/unit.h"

#include <stdio.h>

#include <tracekit/gpu.h>

/* Its step 2 launches an all-reduce that runs from `start` to 50us. */
static tracekit_status add_rank(tracekit_gpu *gpu, int rank, int start)
{
    char json[512];
    int size = snprintf(
        json, sizeof json,
        "{\"distributedInfo\":{\"rank\":%d},\"traceEvents\":["
        "{\"ph\":\"X\",\"name\":\"ProfilerStep#2\",\"pid\":9,\"ts\":0,\"dur\":9},"
        "{\"ph\":\"X\",\"name\":\"launch\",\"pid\":9,\"ts\":1,\"dur\":1,\"args\":{\"correlation\":"
        "1}},"
        "{\"ph\":\"X\",\"name\":\"ncclKernel_AllReduce\",\"cat\":\"kernel\",\"pid\":3,\"ts\":%d,"
        "\"dur\":%d,\"args\":{\"correlation\":1}}]}",
        rank, start, 50 - start);
    return tracekit_gpu_add(gpu, tracekit_read_memory(json, (size_t)size, NULL, NULL));
}

/* -1 where it is unknown. */
static int64_t figure(tracekit_gpu *gpu, size_t row, tracekit_gpu_figure which)
{
    int64_t value;
    return tracekit_gpu_row_value(tracekit_gpu_row_at(gpu, row), which, &value) ? value : -1;
}

UNIT_TEST(figures_follow_each_added_trace)
{
    tracekit_gpu *gpu = tracekit_gpu_new();
    assert_ok(add_rank(gpu, 1, 30));
    assert_int_equal(tracekit_gpu_row_count(gpu), 2);
    assert_int_equal(figure(gpu, 0, TRACEKIT_GPU_STEP), -1);
    assert_int_equal(figure(gpu, 1, TRACEKIT_GPU_STEP), 2);
    assert_int_equal(figure(gpu, 1, TRACEKIT_GPU_DEVICE), 3);
    assert_int_equal(figure(gpu, 1, TRACEKIT_GPU_COMMUNICATION), 20000);
    assert_int_equal(figure(gpu, 0, TRACEKIT_GPU_WAIT), -1);
    assert_int_equal(figure(gpu, 2, TRACEKIT_GPU_COUNT), -1);

    assert_ok(add_rank(gpu, 0, 10));
    assert_int_equal(figure(gpu, 0, TRACEKIT_GPU_INPUT), 1);
    assert_int_equal(figure(gpu, 0, TRACEKIT_GPU_WAIT), 20000);
    assert_ok(add_rank(gpu, 2, 25));
    assert_int_equal(figure(gpu, 1, TRACEKIT_GPU_RANK), 1);
    assert_int_equal(figure(gpu, 1, TRACEKIT_GPU_DELAY), 25000);
    tracekit_gpu_free(gpu);
}

UNIT_TEST(the_first_error_stays)
{
    tracekit_gpu *gpu = tracekit_gpu_new();
    assert_int_equal(tracekit_gpu_add(gpu, tracekit_read_path("absent.json", NULL)),
                     TRACEKIT_ERROR_IO);
    assert_int_equal(add_rank(gpu, 0, 10), TRACEKIT_ERROR_IO);
    assert_contains(tracekit_gpu_message(gpu), "absent.json");
    assert_int_equal(tracekit_gpu_row_count(gpu), 0);
    tracekit_gpu_free(gpu);
    assert_int_equal(add_rank(NULL, 0, 10), TRACEKIT_ERROR_MEMORY);
    assert_int_equal(tracekit_gpu_write(NULL, NULL, NULL, NULL), TRACEKIT_ERROR_MEMORY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_follow_each_added_trace),
        cmocka_unit_test(the_first_error_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
