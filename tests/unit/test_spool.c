#include <stdlib.h>

#include "io/spool.h"
#include "support/bytes.h"
#include "support/unit.h"

typedef struct range {
    size_t offset;
    size_t size;
} range;

static range random_range(uint64_t *seed, size_t total)
{
    size_t offset = unit_random_below(seed, total);
    size_t longest = (size_t)1 << unit_random_below(seed, 20);
    return (range){offset, 1 + unit_random_below(seed, TK_MIN(total - offset, longest))};
}

static void assert_holds(const tk_spool *spool, const char *model, range part)
{
    char *got = malloc(part.size);
    assert_ok(tk_spool_read(spool, part.offset, got, part.size, &(tk_error){0}));
    assert_same_bytes(tk_str_of(got, part.size), tk_str_of(model + part.offset, part.size));
    free(got);
    const char *view = tk_spool_view(spool, part.offset, part.size);
    assert_true(!view || memcmp(view, model + part.offset, part.size) == 0);
}

UNIT_TEST(it_acts_as_an_array_under_any_budget)
{
    static const size_t budgets[] = {0, 1, 70000, 1 << 21, 5000000, SIZE_MAX};
    tk_buffer text = unit_sample_text(TK_MIB(1), 1);
    for (size_t index = 0; index < TK_COUNT(budgets); index++) {
        uint64_t seed = index;
        tk_error error = {0};
        tk_buffer model = {0};
        tk_spool *spool = tk_spool_new(budgets[index], ".");
        while (model.size < TK_MIB(7)) {
            range added = random_range(&seed, text.size);
            tk_buffer_add(&model, text.data + added.offset, added.size);
            assert_ok(tk_spool_append(spool, text.data + added.offset, added.size, &error));
            assert_int_equal(tk_spool_size(spool), model.size);

            range changed = random_range(&seed, model.size);
            memcpy(model.data + changed.offset, text.data, changed.size);
            assert_ok(tk_spool_overwrite(spool, changed.offset, text.data, changed.size, &error));
            assert_holds(spool, model.data, random_range(&seed, model.size));
        }
        assert_holds(spool, model.data, (range){0, model.size});
        assert_int_equal(unit_count_files(), 0);
        tk_spool_free(spool);
        tk_buffer_free(&model);
    }
    tk_buffer_free(&text);
}

UNIT_TEST(views_stay_and_the_file_waits_until_it_is_needed)
{
    tk_buffer text = unit_sample_text(TK_MIB(1), 2);
    tk_error error = {0};
    tk_spool *spool = tk_spool_new(TK_MIB(1) + 5, "absent");
    assert_ok(tk_spool_append(spool, "first", 5, &error));
    const char *view = tk_spool_view(spool, 0, 5);
    assert_ok(tk_spool_append(spool, text.data, text.size, &error));
    assert_ptr_equal(tk_spool_view(spool, 0, 5), view);
    assert_memory_equal(view, "first", 5);

    assert_int_equal(tk_spool_append(spool, text.data, text.size, &error), TRACEKIT_ERROR_IO);
    assert_contains(error.message, "cannot create a temporary file in absent: No such file");
    tk_spool_free(spool);
    tk_buffer_free(&text);
}

UNIT_TEST(eviction_frees_the_memory_once_it_is_outgrown)
{
    static const size_t budgets[] = {1, 70000, 1 << 18};
    tk_buffer text = unit_sample_text(TK_MIB(2), 3);
    for (size_t index = 0; index < TK_COUNT(budgets); index++) {
        size_t kept = 4 * budgets[index];
        tk_error error = {0};
        tk_spool *spool = tk_spool_new(budgets[index], ".");
        assert_ok(tk_spool_append(spool, text.data, kept, &error));
        assert_ok(tk_spool_evict(spool, &error));
        assert_non_null(tk_spool_view(spool, 0, 1));

        assert_ok(tk_spool_append(spool, text.data + kept, 100, &error));
        assert_ok(tk_spool_evict(spool, &error));
        assert_null(tk_spool_view(spool, 0, 1));
        assert_holds(spool, text.data, (range){0, kept + 100});

        assert_ok(tk_spool_append(spool, text.data + kept + 100, text.size - kept - 100, &error));
        text.data[0] ^= 1;
        assert_ok(tk_spool_overwrite(spool, 0, text.data, 1, &error));
        assert_holds(spool, text.data, (range){0, text.size});
        tk_spool_free(spool);
    }
    tk_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_acts_as_an_array_under_any_budget),
        cmocka_unit_test(views_stay_and_the_file_waits_until_it_is_needed),
        cmocka_unit_test(eviction_frees_the_memory_once_it_is_outgrown),
    };
    return cmocka_run_group_tests(tests, unit_enter_folder, unit_leave_folder);
}
