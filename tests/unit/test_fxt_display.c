/* The standard records that a viewer finds in tracekit's FXT. */
#include "formats/fxt/encoder.h"
#include "formats/fxt/format.h"
#include "support/traces.h"
#include "timeline/links.h"

/* They must be the same with and without the notes. */
static unit_trace shown_of(tk_str json)
{
    tk_options options = unit_options();
    tk_buffer lossless = unit_convert(json, TRACEKIT_FORMAT_FXT, &options);
    options.plain = true;
    tk_buffer plain = unit_convert(json, TRACEKIT_FORMAT_FXT, &options);
    options.as_displayed = true;
    unit_trace without_notes = unit_read(tk_buffer_str(&plain), 0, &options);
    unit_trace shown = unit_read(tk_buffer_str(&lossless), 0, &options);
    unit_assert_same(&without_notes, &shown);
    assert_string_equal(shown.notices.data, "");
    unit_trace_free(&without_notes);
    tk_buffer_free(&plain);
    tk_buffer_free(&lossless);
    return shown;
}

static unit_trace shown_of_file(const char *path)
{
    tk_buffer json = unit_read_file(path);
    unit_trace shown = shown_of(tk_buffer_str(&json));
    tk_buffer_free(&json);
    return shown;
}

#define CASE(name) shown_of_file(TESTDATA "/cases/" name ".json")

static void check(unit_trace shown, const char *lines)
{
    assert_lines(&shown, lines);
    unit_trace_free(&shown);
}

UNIT_TEST(parents_come_before_their_children)
{
    check(CASE("same-timestamp"),
          "10.000us 7:8 X outer (20us)\n10.000us 7:8 X inner (5us)\n"
          "40.000us 7:8 B blink\n40.000us 7:8 E blink\n50.000us 7:8 B first\n"
          "60.000us 7:8 E\n60.000us 7:8 B second\n70.000us 7:8 E\n");
}

UNIT_TEST(overlaps_move_to_a_lane)
{
    check(CASE("overlap"),
          "100.000us 7:8 X kernel_a (50us)\n- 7:2130706432 M thread_name name=\"8 (lane 1)\"\n"
          "140.000us 7:2130706432 X kernel_b (50us)\n190.000us 7:8 X kernel_c (10us)\n");
    check(
        shown_of(TK_STR(
            "[{\"ph\":\"X\",\"ts\":0,\"dur\":8},{\"ph\":\"B\",\"ts\":1},{\"ph\":\"E\",\"ts\":9}]")),
        "0.000us 0:0 X (8us)\n- 0:2130706432 M thread_name name=\"0 (lane 1)\"\n"
        "1.000us 0:2130706432 B\n9.000us 0:2130706432 E\n");
}

UNIT_TEST(ids_that_viewers_would_fuse_stay_apart)
{
    check(CASE("wide-tid"),
          "- 7:2130706432 M thread_name name=\"reader\"\n- 7:2130706433 M thread_name "
          "name=\"writer\"\n"
          "10.000us 7:2130706432 X read (30us)\n20.000us 7:2130706433 X write (30us)\n");
    check(CASE("tid-zero"),
          "- 1:0 M thread_name name=\"first\"\n- 1:1 M thread_name name=\"second\"\n"
          "10.000us 1:0 B left\n20.000us 1:1 B right\n30.000us 1:0 E left\n40.000us 1:1 E right\n");
    check(CASE("string-fields"),
          "- 7:8 M thread_name name=\"eight\"\n- 2130706432:- M process_name name=\"node-a\"\n"
          "- 2130706432:2130706433 M thread_name name=\"lane 2\"\n200.000us 2130706432:2130706433 "
          "X early (50us)\n"
          "300.000us 7:8 X other (5us)\n1000.000us 2130706432:2130706433 X late (50us)\n");
}

UNIT_TEST(what_fxt_cannot_say_becomes_the_nearest_thing)
{
    check(CASE("negative-ts"), "0.000us 7:8 X boot (0ns)\n10.000us 7:8 X wash (5us)\n");
    check(
        shown_of(TK_STR(
            "[{\"ph\":\"C\",\"ts\":1,\"args\":{\"a\":\"2.5\",\"b\":\"x\"}},{\"ph\":\"O\",\"ts\":2},"
            "{\"ph\":\"R\",\"ts\":3,\"args\":{\"k\":[1]}},{\"ph\":\"X\",\"ts\":4}]")),
        "1.000us 0:0 C a=2.5\n3.000us 0:0 i k=\"[1]\"\n4.000us 0:0 X (0ns)\n");
}

/* The phases, with a letter for each distinct id after those that have one. */
static void check_links(unit_trace shown, const char *expected)
{
    uint64_t ids[8];
    size_t id_count = 0;
    tk_buffer summary = {0};
    for (size_t index = 0; index < UNIT_COUNT(shown); index++) {
        const tk_event *event = UNIT_EVENT(shown, index);
        tk_buffer_printf(&summary, "%s%c", index ? " " : "", event->phase);
        tk_link link;
        if (!tk_flow_link(event, &link))
            continue;
        size_t known = 0;
        for (ids[id_count] = link.number; ids[known] != link.number;)
            known++;
        id_count += known == id_count;
        tk_buffer_printf(&summary, "%zu:%.*s", known, TK_STR_ARGS(event->name));
    }
    assert_string_equal(tk_buffer_terminate(&summary), expected);
    tk_buffer_free(&summary);
    unit_trace_free(&shown);
}

UNIT_TEST(async_ids_take_in_their_scope)
{
    check_links(CASE("legacy-async"), "b0:job n0:job e0:job");
    check_links(shown_of(TK_STR(
                    "{\"ph\":\"b\",\"ts\":1,\"cat\":\"x\",\"id\":1,\"name\":\"p\"}\n"
                    "{\"ph\":\"b\",\"ts\":2,\"cat\":\"y\",\"id\":1,\"name\":\"q\"}\n"
                    "{\"ph\":\"b\",\"ts\":3,\"cat\":\"x\",\"id2\":{\"local\":1},\"name\":\"r\"}\n"
                    "{\"ph\":\"e\",\"ts\":4,\"cat\":\"x\",\"id\":\"1\"}\n")),
                "b0:p b1:q b2:r e0:p");
}

UNIT_TEST(flows_stand_inside_their_slices)
{
    check_links(CASE("text-flow-id"), "X s0:hop X f0:hop");
    check_links(
        shown_of(TK_STR("{\"ph\":\"X\",\"ts\":1,\"dur\":5,\"bind_id\":1,\"flow_out\":true}\n"
                        "{\"ph\":\"s\",\"ts\":2,\"id\":1}\n{\"ph\":\"f\",\"ts\":3,\"id\":1}\n"
                        "{\"ph\":\"X\",\"ts\":8,\"dur\":5,\"bind_id\":1,\"flow_in\":true}\n")),
        "X s0: s1: X f1: f0:");
}

UNIT_TEST(flows_keep_their_slices_through_ties_and_lanes)
{
    check(shown_of(TK_STR(
              "{\"ph\":\"B\",\"ts\":1}\n{\"ph\":\"E\",\"ts\":2}\n{\"ph\":\"s\",\"ts\":2,\"id\":1}\n"
              "{\"ph\":\"f\",\"ts\":3,\"id\":1}\n{\"ph\":\"X\",\"ts\":3,\"dur\":5}\n"
              "{\"ph\":\"X\",\"ts\":4,\"dur\":5}\n{\"ph\":\"s\",\"ts\":7,\"id\":2}\n")),
          "1.000us 0:0 B\n2.000us 0:0 E\n1.999us 0:0 s .id=1\n3.000us 0:0 X (5us)\n"
          "3.000us 0:0 f .id=1 .bp=\"e\"\n- 0:2130706432 M thread_name name=\"0 (lane 1)\"\n"
          "4.000us 0:2130706432 X (5us)\n7.000us 0:2130706432 s .id=2\n");
}

UNIT_TEST(a_counter_shows_all_its_series)
{
    tk_buffer json = {0};
    tk_buffer_add_text(&json, "{\"ph\":\"C\",\"ts\":1,\"args\":{\"note\":\"x\"");
    for (int index = 0; index < 31; index++)
        tk_buffer_printf(&json, ",\"s%d\":%d", index, index);
    tk_buffer_add_text(&json, "}}");
    unit_trace shown = shown_of(tk_buffer_str(&json));
    assert_int_equal(UNIT_COUNT(shown), 3);
    for (int index = 0; index < 31; index++)
        assert_int_equal(UNIT_EVENT(shown, index / 15)->args[index % 15].integer, index);
    unit_trace_free(&shown);
    tk_buffer_free(&json);
}

UNIT_TEST(events_of_one_shape_cost_nothing_more)
{
    size_t sizes[2];
    tk_buffer json = {0};
    for (int round = 0; round < 2; round++) {
        for (int index = 0; index < 100; index++)
            tk_buffer_printf(
                &json,
                "{\"ph\":\"n\",\"ts\":1,\"pid\":\"7\",\"cat\":\"c\",\"id\":\"0x%x\",\"args\":{}}\n",
                index);
        tk_buffer fxt = unit_convert(tk_buffer_str(&json), TRACEKIT_FORMAT_FXT, NULL);
        sizes[round] = fxt.size;
        tk_buffer_free(&fxt);
    }
    assert_int_equal(sizes[1] - sizes[0], 100 * 24);
    tk_buffer_free(&json);
}

UNIT_TEST(standalone_records_read_back_in_any_order)
{
    tk_buffer json = unit_random_json(11, 2000);
    unit_trace trace = unit_read(tk_buffer_str(&json), 0, NULL);
    tk_buffer fxt = {0};
    tk_buffer_commit(&fxt, tk_put64(tk_buffer_room(&fxt, 8), TK_FXT_MAGIC));
    for (size_t index = UNIT_COUNT(trace); index--;)
        assert_ok(tk_fxt_encode_standalone(UNIT_EVENT(trace, index), &fxt, &(tk_error){0}));
    unit_trace again = unit_read(tk_buffer_str(&fxt), 0, NULL);
    assert_int_equal(UNIT_COUNT(again), 2000);
    for (size_t index = 0; index < 2000; index++)
        assert_true(tk_event_equal(UNIT_EVENT(again, index), UNIT_EVENT(trace, 1999 - index)));
    unit_trace_free(&again);
    unit_trace_free(&trace);
    tk_buffer_free(&fxt);
    tk_buffer_free(&json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parents_come_before_their_children),
        cmocka_unit_test(overlaps_move_to_a_lane),
        cmocka_unit_test(ids_that_viewers_would_fuse_stay_apart),
        cmocka_unit_test(what_fxt_cannot_say_becomes_the_nearest_thing),
        cmocka_unit_test(async_ids_take_in_their_scope),
        cmocka_unit_test(flows_stand_inside_their_slices),
        cmocka_unit_test(flows_keep_their_slices_through_ties_and_lanes),
        cmocka_unit_test(a_counter_shows_all_its_series),
        cmocka_unit_test(events_of_one_shape_cost_nothing_more),
        cmocka_unit_test(standalone_records_read_back_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
