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

static void rewrite(tracekit_writer *writer, const tracekit_event *event)
{
    tracekit_draft *draft = tracekit_writer_add(writer, event);
    tracekit_draft_remove_arg(draft, "url");
    tracekit_draft_remove_arg(draft, "absent");
    tracekit_draft_remove_field(draft, "cname");
    tracekit_draft_copy_arg(draft, "cpu", tracekit_event_find_field(event, "tts"));
    tracekit_draft_copy_arg(draft, "none", tracekit_event_find_arg(event, "absent"));
    tracekit_draft_set_category(draft, "net");
    tracekit_draft_set_name_text(draft, "a\0bc", 3);
    tracekit_draft_set_pid_text(draft, "gpu 0!", 5);
    tracekit_draft_set_tid(draft, 9);

    draft = tracekit_writer_add(writer, event);
    tracekit_draft_set_time(draft, 2000);
    tracekit_draft_clear_args(draft);
    tracekit_draft_copy_arg(draft, NULL, tracekit_event_arg(event, 1));
    tracekit_draft_remove_field(draft, "tts");
    tracekit_draft_set_category_text(draft, "io,", 2);
    tracekit_draft_set_pid(draft, 3);
    tracekit_draft_set_tid_text(draft, "78", 1);

    draft = tracekit_writer_add(writer, event);
    tracekit_draft_set_time(draft, 3000);
    tracekit_draft_clear_args(draft);
    tracekit_draft_set_name_text(draft, NULL, 0);
    tracekit_draft_set_category(draft, NULL);
    tracekit_draft_set_pid_text(draft, NULL, 0);
}

UNIT_TEST(a_copy_can_be_rewritten_in_every_format)
{
    /* The category and the pid do not fit, and so are fields at first. */
    static const char before[] =
        "[{\"ph\":\"i\",\"name\":\"get\",\"cat\":5,\"ts\":1,\"pid\":[],\"tid\":\"main\",\"tts\":4,"
        "\"cname\":\"bad\",\"args\":{\"url\":\"x\",\"k\\u0000\":[1],\"url\":\"y\"}}]";
    static const char after[] =
        "[{\"ph\":\"i\",\"name\":\"a\\u0000b\",\"cat\":\"net\",\"ts\":1,\"pid\":\"gpu "
        "0\",\"tid\":9,"
        "\"tts\":4,\"args\":{\"k\\u0000\":[1],\"cpu\":4000}},"
        "{\"ph\":\"i\",\"name\":\"get\",\"cat\":\"io\",\"ts\":2,\"pid\":3,\"tid\":\"7\","
        "\"cname\":\"bad\",\"args\":{\"k\\u0000\":[1]}},"
        "{\"ph\":\"i\",\"ts\":3,\"tid\":\"main\",\"tts\":4,\"cname\":\"bad\"}]";
    static const char *const paths[] = {"new.json", "new.fxt", "new.pftrace"};
    for (size_t index = 0; index < TK_COUNT(paths); index++) {
        tracekit_source *source = tracekit_read_memory(before, strlen(before), NULL, NULL);
        tracekit_writer *writer = tracekit_write_path(paths[index], NULL);
        const tracekit_event *event;
        assert_ok(tracekit_source_next(source, &event));
        rewrite(writer, event);
        tracekit_source_free(source);
        assert_ok(tracekit_writer_close(writer));
        tracekit_writer_free(writer);

        source = tracekit_read_path(paths[index], NULL);
        tracekit_source *expected = tracekit_read_memory(after, strlen(after), NULL, NULL);
        for (int count = 0; count < 3; count++) {
            const tracekit_event *wanted;
            assert_ok(tracekit_source_next(expected, &wanted));
            assert_ok(tracekit_source_next(source, &event));
            assert_true(tk_event_equal(event, wanted));
        }
        assert_int_equal(tracekit_source_next(source, &event), TRACEKIT_EOF);
        tracekit_source_free(expected);
        tracekit_source_free(source);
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
        cmocka_unit_test(a_copy_can_be_rewritten_in_every_format),
        cmocka_unit_test(keep_order_leaves_a_readable_file_after_each_flush),
        cmocka_unit_test(the_first_mistake_stays_until_the_close),
        cmocka_unit_test(a_description_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, unit_enter_folder, unit_leave_folder);
}
