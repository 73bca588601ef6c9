#include "support/unit.h"
#include "timeline/step.h"

enum {
    FEATURES = TK_PAIRS | TK_NESTING | TK_LANES
};

static int set_up(void **state)
{
    static tk_timeline timeline;
    tk_timeline_init(&timeline, (tk_data_sizes){0}, NULL);
    *state = &timeline;
    return 0;
}

static int tear_down(void **state)
{
    tk_timeline_free(*state);
    return 0;
}

static const tk_slice *add_span(tk_timeline *timeline, int64_t start, int64_t end)
{
    tk_event span = {.phase = 'X',
                     .flags = TK_HAS_TIME | TK_HAS_DURATION,
                     .time = start,
                     .duration = end - start};
    tk_step step = {0};
    assert_true(tk_timeline_step(timeline, &span, &step, FEATURES));
    return step.slice;
}

/* A begin or an end, with a name made of `number` unless that is 0. */
static tk_step add_half(tk_timeline *timeline, char phase, int64_t time, int number)
{
    tk_event half = {.phase = phase, .flags = TK_HAS_TIME, .time = time};
    half.name = tk_str_of((const char *)&number, number ? sizeof number : 0);
    tk_step step;
    assert_true(tk_timeline_step(timeline, &half, &step, TK_PAIRS));
    return step;
}

static void a_span_takes_the_first_lane_where_it_nests(void **state)
{
    assert_int_equal(add_span(*state, 0, 10)->lane, 0);
    assert_int_equal(add_span(*state, 5, 20)->lane, 1);
    assert_int_equal(add_span(*state, 7, 30)->lane, 2);
    assert_int_equal(add_span(*state, 10, 40)->lane, 0);
    for (int depth = 0; depth < TK_DEEPEST_SHOWN; depth++)
        assert_int_equal(add_span(*state, 50, 60)->lane, 0);
    assert_int_equal(add_span(*state, 50, 60)->lane, 1);
}

static void a_parent_holds_its_child_whole(void **state)
{
    const tk_slice *outer = add_span(*state, 0, 100);
    assert_ptr_equal(add_span(*state, 10, 30)->parent, outer);
    const tk_slice *overlapping = add_span(*state, 20, 40);
    assert_ptr_equal(overlapping->parent, outer);
    assert_int_equal(add_span(*state, 25, 26)->depth, 3);
    assert_null(add_span(*state, 100, 101)->parent);
}

static void an_end_finds_its_begin_at_any_depth(void **state)
{
    for (int number = 1; number <= 5000; number++)
        add_half(*state, 'B', number, number);
    tk_step step = add_half(*state, 'E', 6000, 2);
    assert_int_equal(step.slice->start, 2);
    assert_int_equal(step.oddities, TK_CROSSES);
    /* Those that it passed over now close by their own name alone. */
    assert_int_equal(add_half(*state, 'E', 6001, 77).slice->start, 77);
    assert_int_equal(add_half(*state, 'E', 6002, 0).slice->start, 1);
    assert_int_equal(add_half(*state, 'E', 6003, 0).oddities, TK_STRAY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_span_takes_the_first_lane_where_it_nests, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_parent_holds_its_child_whole, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_end_finds_its_begin_at_any_depth, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
