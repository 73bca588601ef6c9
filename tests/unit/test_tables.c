#include "base/map.h"
#include "base/word_map.h"
#include "model/lanes.h"
#include "model/span_pool.h"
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

static unsigned place(tk_lanes *lanes, int64_t start, int64_t end, bool is_begin)
{
    unsigned lane;
    assert_true(tk_lanes_place(lanes, start, end, is_begin, &lane, NULL));
    return lane;
}

UNIT_TEST(a_span_takes_the_first_lane_where_it_nests)
{
    tk_lanes lanes = {0};
    assert_int_equal(place(&lanes, 0, 10, false), 0);
    assert_int_equal(place(&lanes, 5, 20, true), 1);
    assert_int_equal(place(&lanes, 6, 10, false), 0);
    assert_int_equal(place(&lanes, 7, 30, false), 2);
    assert_int_equal(place(&lanes, 10, 40, false), 0);
    assert_int_equal(tk_lanes_end(&lanes), 1);
    assert_int_equal(tk_lanes_end(&lanes), 0);
    for (int depth = 0; depth < TK_DEEPEST_SHOWN; depth++)
        assert_int_equal(place(&lanes, 50, 60, false), 0);
    assert_int_equal(place(&lanes, 50, 60, false), 1);
    tk_lanes_free(&lanes);
}

UNIT_TEST(an_end_finds_its_begin_among_the_top_1024)
{
    tk_span_pool pool = TK_SPAN_POOL_OF(tk_stacked);
    tk_span_number stack = 0;
    for (uint32_t name = 1; name <= 1025; name++) {
        tk_stacked *span = tk_span_pool_push(&pool, &stack);
        *span = (tk_stacked){span->below, name, 7};
    }
    assert_ptr_equal(tk_span_pool_search(&pool, &stack, 0, 0), &stack);
    assert_null(tk_span_pool_search(&pool, &stack, 2, 8));
    assert_null(tk_span_pool_search(&pool, &stack, 1, 7));
    const tk_stacked *found = tk_span_pool_pop(&pool, tk_span_pool_search(&pool, &stack, 2, 7));
    assert_int_equal(found->name_hash, 2);
    assert_non_null(tk_span_pool_search(&pool, &stack, 1, 7));
    tk_span_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_keeps_values_in_place_and_in_order),
        cmocka_unit_test(a_word_map_agrees_with_an_array),
        cmocka_unit_test(spellings_of_an_id_are_one_thread),
        cmocka_unit_test(a_span_takes_the_first_lane_where_it_nests),
        cmocka_unit_test(an_end_finds_its_begin_among_the_top_1024),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
