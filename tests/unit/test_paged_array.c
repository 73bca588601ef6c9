#include "support/unit.h"

#include <stdlib.h>

#include "model/paged_array.h"

/* Three times what the slots hold. */
#define RECORDS ((size_t)3 * TK_PAGES_HELD * TK_PAGE_BYTES / sizeof(uint64_t))

static tk_options small_budget(void)
{
    tk_options options = *tk_options_or_default(NULL);
    options.memory = TK_MIB(1);
    return options;
}

UNIT_TEST(keeps_records_written_in_any_order)
{
    tk_options options = small_budget();
    tk_error error = {0};
    tk_paged_array array;
    tk_paged_array_init(&array, &options, &error);
    uint64_t *model = calloc(RECORDS, sizeof *model);
    assert_non_null(model);
    uint64_t seed = 1;
    for (int round = 0; round < 10000; round++) {
        size_t index = unit_random_below(&seed, RECORDS);
        *TK_PAGED_AT(&array, uint64_t, index) = model[index] = unit_random(&seed);
    }
    for (size_t index = 0; index < RECORDS; index++)
        assert_true(*TK_PAGED_AT(&array, uint64_t, index) == model[index]);
    assert_ok(error.status);
    tk_paged_array_free(&array);
    free(model);
}

UNIT_TEST(reports_a_missing_temporary_folder)
{
    tk_options options = small_budget();
    assert_ok(tracekit_options_set_temp_dir(&options, TESTDATA "/absent"));
    tk_error error = {0};
    tk_paged_array array;
    tk_paged_array_init(&array, &options, &error);
    for (size_t index = 0; index < RECORDS; index++)
        *TK_PAGED_AT(&array, uint64_t, index) = 1;
    assert_int_equal(error.status, TRACEKIT_ERROR_IO);
    assert_contains(error.message, "absent");
    assert_int_equal(*TK_PAGED_AT(&array, uint64_t, RECORDS), 0);
    tk_paged_array_free(&array);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_records_written_in_any_order),
        cmocka_unit_test(reports_a_missing_temporary_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
