#include "base/map.h"
#include "base/pool.h"
#include "base/word_map.h"

#include "model/threads.h"
#include "support/unit.h"

UNIT_TEST(a_map_keeps_values_in_place_and_in_order)
{
    tk_map map = TK_MAP_OF(uint32_t);
    const uint32_t *first = tk_map_get(&map, TK_STR(""), NULL);
    for (uint32_t key = 1; key < 5000; key++)
        *(uint32_t *)tk_map_get(&map, tk_str_of((const char *)&key, sizeof key), NULL) = key;
    for (uint32_t key = 1; key < 5000; key++) {
        const uint32_t *value = tk_map_find(&map, tk_str_of((const char *)&key, sizeof key));
        assert_ptr_equal(value, map.entries.items[key].value);
        assert_int_equal(*value, key);
    }
    assert_ptr_equal(tk_map_find(&map, TK_STR("")), first);
    tk_map_clear(&map);
    assert_null(tk_map_find(&map, TK_STR("")));
    tk_map_free(&map);
}

UNIT_TEST(a_word_map_agrees_with_an_array)
{
    enum {
        KEYS = 300
    };
    uint64_t model[KEYS] = {0};
    tk_word_map map = TK_WORD_MAP_OF(uint64_t);
    uint64_t seed = 3;
    for (uint64_t round = 1; round < 50000; round++) {
        size_t key = unit_random_below(&seed, KEYS);
        uint64_t *value = tk_word_map_find(&map, key);
        assert_int_equal(value ? *value : 0, model[key]);
        model[key] = value && round % 2 ? 0 : round;
        if (model[key])
            *(uint64_t *)tk_word_map_get(&map, key, NULL) = round;
        else
            tk_word_map_remove(&map, value);
    }
    tk_word_map_free(&map);
}

UNIT_TEST(spellings_of_an_id_are_one_thread)
{
    tk_threads threads = TK_THREADS_OF(int);
    void *main_thread = tk_thread_of(&threads, &(tk_event){.pid = tk_id_of(7)});
    tk_event quoted = {.pid = tk_id_of_string(TK_STR("7")), .tid = tk_id_of(7)};
    assert_ptr_equal(tk_thread_of(&threads, &quoted), main_thread);
    assert_ptr_not_equal(tk_threads_get(&threads, tk_id_of(7), tk_id_of(0)), main_thread);
    assert_ptr_not_equal(tk_threads_get(&threads, tk_id_of(7), tk_id_of_string(TK_STR("07"))),
                         main_thread);
    assert_int_equal(tk_threads_count(&threads), 3);
    tk_threads_free(&threads);
}

UNIT_TEST(tables_stay_within_their_budget_and_give_it_back)
{
    tk_budget budget = {.limit = 100000};
    tk_pool pool = {.item_size = 64, .budget = &budget};
    size_t count = 0;
    while (count < 2000 && tk_pool_take(&pool))
        count++;
    assert_int_equal(count, 100000 / (64 * TK_POOL_CHUNK) * TK_POOL_CHUNK);
    assert_true(budget.exceeded);
    tk_word_map map = TK_WORD_MAP_WITHIN(&budget, uint64_t);
    for (count = 0; count < 2000 && tk_word_map_get(&map, count, NULL);)
        count++;
    assert_in_range(count, 1, 106); /* 1,696 bytes are left, and an entry takes 16 */
    tk_word_map_free(&map);
    tk_pool_free(&pool);
    assert_int_equal(budget.used, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_keeps_values_in_place_and_in_order),
        cmocka_unit_test(a_word_map_agrees_with_an_array),
        cmocka_unit_test(spellings_of_an_id_are_one_thread),
        cmocka_unit_test(tables_stay_within_their_budget_and_give_it_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
