/* Writing traces directly, through the public calls. */
#include <stdlib.h>

#include <tracekit/writer.h>

#include "support/traces.h"

static void check_file(const char *path, const char *lines)
{
    unit_trace trace = unit_collect(tracekit_read_path(path, NULL));
    assert_string_equal(trace.message, "");
    assert_lines(&trace, lines);
    unit_trace_free(&trace);
}

UNIT_TEST(children_may_be_written_before_their_parents)
{
    static const char *const paths[] = {"a.fxt", "a.json", "a.jsonl.gz", "a.fxt.zst"};
    for (size_t index = 0; index < TK_COUNT(paths); index++) {
        tracekit_writer *writer = tracekit_write_path(paths[index], NULL);
        tracekit_writer_set_thread(writer, 3, 4);
        tracekit_writer_counter(writer, "queue", 9000, "depth", 2);
        tracekit_writer_span(writer, NULL, "child", 1000, 1000);
        tracekit_writer_span(writer, "io", "parent", 1000, 5000);
        tracekit_writer_name_thread(writer, "worker");
        tracekit_writer_name_process(writer, "app");
        tracekit_writer_member(writer, "otherData", "{ \"v\": 1 }");
        assert_ok(tracekit_writer_close(writer));
        tracekit_writer_free(writer);
        check_file(paths[index],
                   "- member otherData={\"v\":1}\n- 3:4 M thread_name name=\"worker\"\n"
                   "- 3:- M process_name name=\"app\"\n1.000us 3:4 X [io] parent (5us)\n"
                   "1.000us 3:4 X child (1us)\n9.000us 3:4 C queue depth=2.0\n");
    }
}

static void write_every_value(tracekit_writer *writer)
{
    tracekit_draft *draft =
        tracekit_writer_event(writer, TRACEKIT_PHASE_ASYNC_BEGIN, NULL, "old", 0);
    tracekit_draft_set_name(draft, "job");
    tracekit_draft_set_time(draft, 1500);
    tracekit_draft_set_thread(draft, 5, 6);
    tracekit_draft_set_id(draft, 12);
    tracekit_draft_set_field(draft, "tts", "2.5");
    tracekit_draft_add_null(draft, "null");
    tracekit_draft_add_bool(draft, "bool", true);
    tracekit_draft_add_int(draft, "int", -1);
    tracekit_draft_add_uint(draft, "uint", UINT64_MAX);
    tracekit_draft_add_double(draft, "double", 0.25);
    tracekit_draft_add_text(draft, "text", "a\0b", 3);
    tracekit_draft_add_json(draft, "json", "[1, 2]");
    tracekit_draft_add_pointer(draft, "pointer", 0x10);
    tracekit_draft_add_koid(draft, "koid", 17);
    tracekit_draft_add_blob(draft, "blob", "\xff", 1);
}

static void check_every_value(const tracekit_event *event)
{
    int64_t tid;
    assert_int_equal(tracekit_event_phase(event), 'b');
    assert_memory_equal(tracekit_event_name(event).data, "job", 3);
    assert_int_equal(tracekit_event_time(event), 1500);
    assert_false(tracekit_event_has_duration(event));
    assert_int_equal(tracekit_event_tid(event, &tid, NULL), TRACEKIT_ID_NUMBER);
    assert_int_equal(tid, 6);
    assert_int_equal(tracekit_arg_uint(tracekit_event_find_field(event, "id")), 12);
    assert_int_equal(tracekit_arg_int(tracekit_event_find_field(event, "tts")), 2500);
    assert_int_equal(tracekit_event_arg_count(event), 10);
    for (size_t type = TRACEKIT_TYPE_NULL; type <= TRACEKIT_TYPE_BLOB; type++)
        assert_int_equal(tracekit_arg_type(tracekit_event_arg(event, type)), type);
    assert_int_equal(tracekit_arg_int(tracekit_event_find_arg(event, "int")), -1);
    assert_float_equal(tracekit_arg_double(tracekit_event_find_arg(event, "double")), 0.25, 0);
    assert_memory_equal(tracekit_arg_string(tracekit_event_find_arg(event, "text")).data, "a\0b",
                        3);
    assert_int_equal(tracekit_arg_string(tracekit_event_find_arg(event, "absent")).size, 0);
}

UNIT_TEST(every_type_of_value_comes_back)
{
    for (int round = 0; round < 2; round++) {
        void *data;
        size_t size;
        tracekit_writer *writer =
            tracekit_write_memory(&data, &size, round ? "a.json" : "a.fxt", NULL);
        write_every_value(writer);
        assert_ok(tracekit_writer_close(writer));
        tracekit_writer_free(writer);
        unit_trace trace = unit_read(tk_str_of(data, size), 0, NULL);
        assert_int_equal(UNIT_COUNT(trace), 1);
        check_every_value(UNIT_EVENT(trace, 0));
        unit_trace_free(&trace);
        free(data);
    }
}

UNIT_TEST(keep_order_leaves_a_readable_file_after_each_flush)
{
    static const char *const paths[] = {"live.fxt", "live.json", "live.json.gz"};
    tk_options options = unit_options();
    options.keep_order = true;
    for (size_t index = 0; index < TK_COUNT(paths); index++) {
        tracekit_writer *writer = tracekit_write_path(paths[index], &options);
        tracekit_writer_event(writer, 'i', NULL, "late", 2000);
        tracekit_writer_event(writer, 'i', NULL, "early", 1000);
        assert_ok(tracekit_writer_flush(writer));
        check_file(paths[index], "2.000us 1:1 i late\n1.000us 1:1 i early\n");
        tracekit_writer_free(writer);
    }
}

static void check_misuse(tracekit_writer *writer, const char *part)
{
    size_t files = unit_count_files();
    assert_int_equal(tracekit_writer_close(writer), TRACEKIT_ERROR_USAGE);
    assert_contains(tracekit_writer_message(writer), part);
    tracekit_writer_free(writer);
    assert_in_range(unit_count_files(), 0, files);
}

UNIT_TEST(the_first_mistake_stays_until_the_close)
{
    check_misuse(tracekit_write_path("a.txt", NULL), "a.txt: no format");
    tracekit_writer *writer = tracekit_write_path("b.fxt", NULL);
    tracekit_draft_add_json(tracekit_writer_event(writer, 'i', NULL, NULL, 0), "key", "{");
    tracekit_draft_add_int(tracekit_writer_event(writer, '\n', NULL, NULL, 0), "other", 1);
    check_misuse(writer, "\"key\" is not valid JSON");
    writer = tracekit_write_path("b.fxt", NULL);
    tracekit_draft_set_field(tracekit_writer_event(writer, 'i', NULL, NULL, 0), "ts", "1");
    check_misuse(writer, "\"ts\" is set by a call of its own");
    assert_int_equal(tracekit_writer_close(NULL), TRACEKIT_ERROR_MEMORY);
}

UNIT_TEST(a_description_is_cut_between_characters)
{
    tk_event event = {.phase = 'i', .name = TK_STR("\x1b\xe2\x82\xac")};
    char line[30];
    assert_int_equal(tracekit_event_describe(&event, line, sizeof line), 30);
    assert_string_equal(line, "               - -:- i \\x1b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(children_may_be_written_before_their_parents),
        cmocka_unit_test(every_type_of_value_comes_back),
        cmocka_unit_test(keep_order_leaves_a_readable_file_after_each_flush),
        cmocka_unit_test(the_first_mistake_stays_until_the_close),
        cmocka_unit_test(a_description_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, unit_enter_folder, unit_leave_folder);
}
