/* The reader of Perfetto's protobuf: the wire format, and files that are cut, slow or damaged. */
#include <zlib.h>
#include <zstd.h>

#include "formats/perfetto/read/wire.h"
#include "support/traces.h"

enum {
    EVENTS = 24,
    UNKNOWN_TRACK_AT = 5 /* this event makes the reader look ahead */
};

static void add_number(tk_buffer *out, unsigned number, uint64_t value)
{
    tk_buffer_add_varint(out, TK_PB_VARINT(number));
    tk_buffer_add_varint(out, value);
}

static void add_bytes(tk_buffer *out, unsigned number, tk_str bytes)
{
    tk_buffer_add_varint(out, TK_PB_BYTES(number));
    tk_buffer_add_varint(out, bytes.size);
    tk_buffer_add_str(out, bytes);
}

/* Frees `inner`. */
static void add_message(tk_buffer *out, unsigned number, tk_buffer *inner)
{
    add_bytes(out, number, tk_buffer_str(inner));
    tk_buffer_free(inner);
}

static void add_thread(tk_buffer *file, uint64_t uuid)
{
    tk_buffer thread = {0};
    tk_buffer track = {0};
    tk_buffer packet = {0};
    add_number(&thread, TK_PB_THREAD_PID, 7);
    add_number(&thread, TK_PB_THREAD_TID, uuid);
    add_number(&track, TK_PB_TRACK_UUID, uuid);
    add_message(&track, TK_PB_TRACK_THREAD, &thread);
    add_message(&packet, TK_PB_PACKET_TRACK_DESCRIPTOR, &track);
    add_message(file, TK_PB_TRACE_PACKET, &packet);
}

static void add_instant(tk_buffer *file, unsigned index, uint64_t track)
{
    tk_buffer argument = {0};
    tk_buffer event = {0};
    tk_buffer packet = {0};
    add_bytes(&argument, TK_PB_ANNOTATION_NAME, TK_STR("key"));
    add_number(&argument, TK_PB_ANNOTATION_UINT, (uint64_t)(index + 1) << index);
    add_bytes(&event, TK_PB_EVENT_NAME, tk_str_of("a name that gets longer.", 1 + index));
    add_message(&event, TK_PB_EVENT_ANNOTATIONS, &argument);
    add_number(&event, TK_PB_EVENT_TYPE, TK_PB_TYPE_INSTANT);
    add_number(&event, TK_PB_EVENT_TRACK_UUID, track);
    add_number(&packet, TK_PB_PACKET_TIMESTAMP, 1000 + index);
    add_message(&packet, TK_PB_PACKET_TRACK_EVENT, &event);
    add_number(&packet, TK_PB_PACKET_SEQUENCE_ID, 1);
    add_message(file, TK_PB_TRACE_PACKET, &packet);
}

/* `ends` gets the size of the file after its descriptor, and after each event. */
static tk_buffer build_trace(bool looks_ahead, size_t ends[EVENTS + 1])
{
    tk_buffer file = {0};
    add_thread(&file, 1);
    ends[0] = file.size;
    for (unsigned index = 0; index < EVENTS; index++) {
        add_instant(&file, index, looks_ahead && index == UNKNOWN_TRACK_AT ? 2 : 1);
        ends[index + 1] = file.size;
    }
    if (looks_ahead)
        add_thread(&file, 2);
    return file;
}

static tk_buffer compress_packets(tk_str packets, unsigned number)
{
    char compressed[4096];
    uLongf size = sizeof compressed;
    if (number == TK_PB_PACKET_COMPRESSED_ZSTD)
        size = ZSTD_compress(compressed, size, packets.data, packets.size, 1);
    else
        assert_int_equal(
            compress((Bytef *)compressed, &size, (const Bytef *)packets.data, packets.size), Z_OK);
    tk_buffer packet = {0};
    tk_buffer file = {0};
    add_bytes(&packet, number, tk_str_of(compressed, size));
    add_message(&file, TK_PB_TRACE_PACKET, &packet);
    return file;
}

static bool has_notice(unit_trace *trace, const char *rule)
{
    return strstr(tk_buffer_terminate(&trace->notices), rule);
}

UNIT_TEST(fields_of_each_wire_type)
{
    tk_pb_cursor fields = tk_pb_open(TK_STR("\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
                                            "\x11\1\2\3\4\5\6\7\10"
                                            "\x1a\x82\x80\x80\x00hi"
                                            "\x85\xe2\x09\1\0\0\1"));
    const tk_pb_field expected[] = {{TK_PB_VARINT(1), UINT64_MAX, NULL},
                                    {TK_PB_FIXED64(2), 0x0807060504030201, NULL},
                                    {TK_PB_BYTES(3), 2, "hi"},
                                    {TK_PB_FIXED32(20000), 0x01000001, NULL}};
    tk_pb_field field = {0};
    for (size_t index = 0; index < TK_COUNT(expected); index++) {
        assert_true(tk_pb_next(&fields, &field));
        assert_int_equal(field.tag, expected[index].tag);
        assert_int_equal(field.value, expected[index].value);
        if (expected[index].data)
            assert_memory_equal(field.data, expected[index].data, field.value);
    }
    assert_false(tk_pb_next(&fields, &field));
    assert_true(tk_pb_at_end(fields));
}

UNIT_TEST(what_is_not_a_message)
{
    const tk_str broken[] = {TK_STR("\0\0"),
                             TK_STR("\x08"),
                             TK_STR("\x08\x80"),
                             TK_STR("\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"),
                             TK_STR("\x0a\x02x"),
                             TK_STR("\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"),
                             TK_STR("\x09\1\2\3\4\5\6\7"),
                             TK_STR("\x0d\1\2\3"),
                             TK_STR("\x0b\x0c"),
                             TK_STR("\x0e\1"),
                             TK_STR("\x80\x80\x80\x40\1")};
    for (size_t index = 0; index < TK_COUNT(broken); index++)
        assert_false(tk_pb_is_message(broken[index]));
    assert_true(tk_pb_is_message(TK_STR("\xf8\xff\xff\x3f\1")));
}

UNIT_TEST(a_list_may_be_packed_or_not)
{
    tk_pb_list list =
        tk_pb_open_list(TK_STR("\x08\1\x10\7\x0a\3\2\x83\0\x0a\0\x08\4"), TK_PB_VARINT(1));
    uint64_t item = 0;
    for (uint64_t expected = 1; expected <= 4; expected++) {
        assert_true(tk_pb_next_in_list(&list, &item));
        assert_int_equal(item, expected);
    }
    assert_false(tk_pb_next_in_list(&list, &item));
}

UNIT_TEST(read_sizes_and_compression_do_not_matter)
{
    size_t ends[EVENTS + 1];
    tk_buffer files[3] = {build_trace(true, ends)};
    files[1] = compress_packets(tk_buffer_str(files), TK_PB_PACKET_COMPRESSED_DEFLATE);
    files[2] = compress_packets(tk_buffer_str(files), TK_PB_PACKET_COMPRESSED_ZSTD);
    unit_trace whole = unit_read(tk_buffer_str(files), 0, NULL);
    assert_int_equal(UNIT_COUNT(whole), EVENTS);
    assert_int_equal(UNIT_EVENT(whole, UNKNOWN_TRACK_AT)->tid.number, 2);
    for (size_t file = 0; file < TK_COUNT(files); file++) {
        for (size_t step = 0; step < 40; step++) {
            unit_trace got = unit_read(tk_buffer_str(&files[file]), step, NULL);
            assert_ok(got.status);
            assert_int_equal(got.notices.size, 0);
            unit_assert_same(&got, &whole);
            unit_trace_free(&got);
        }
        tk_buffer_free(&files[file]);
    }
    unit_trace_free(&whole);
}

UNIT_TEST(a_cut_at_any_byte_gives_every_whole_event)
{
    size_t ends[EVENTS + 1];
    tk_buffer file = build_trace(false, ends);
    unit_trace whole = unit_read(tk_buffer_str(&file), 0, NULL);
    for (size_t size = 2, count = 0; size <= file.size; size++) {
        count += size == ends[count + 1];
        for (size_t step = 0; step < 2; step++) {
            unit_trace got = unit_read(tk_str_of(file.data, size), step, NULL);
            assert_ok(got.status);
            unit_assert_starts(&got, &whole, count);
            assert_int_equal(has_notice(&got, "truncated"), size != ends[count]);
            assert_false(has_notice(&got, "perfetto"));
            unit_trace_free(&got);
        }
    }
    unit_trace_free(&whole);
    tk_buffer_free(&file);
}

UNIT_TEST(a_cut_in_a_compressed_packet_gives_its_first_events)
{
    size_t ends[EVENTS + 1];
    tk_buffer packets = build_trace(false, ends);
    tk_buffer file = compress_packets(tk_buffer_str(&packets), TK_PB_PACKET_COMPRESSED_DEFLATE);
    unit_trace whole = unit_read(tk_buffer_str(&packets), 0, NULL);
    size_t count = 0;
    for (size_t size = 8; size < file.size; size++) {
        unit_trace got = unit_read(tk_str_of(file.data, size), size % 2, NULL);
        assert_ok(got.status);
        assert_in_range(UNIT_COUNT(got), count, EVENTS);
        count = UNIT_COUNT(got);
        unit_assert_starts(&got, &whole, count);
        assert_true(has_notice(&got, "truncated") && !has_notice(&got, "perfetto"));
        unit_trace_free(&got);
    }
    assert_int_equal(count, EVENTS);
    unit_trace_free(&whole);
    tk_buffer_free(&packets);
    tk_buffer_free(&file);
}

/* The block is longer than any string, so it always spoils some field. */
UNIT_TEST(zeros_at_any_place_take_only_the_events_that_they_touch)
{
    const size_t block = 32;
    size_t ends[EVENTS + 1];
    tk_buffer file = build_trace(false, ends);
    unit_trace whole = unit_read(tk_buffer_str(&file), 0, NULL);
    for (size_t start = ends[1]; start + block <= file.size; start++) {
        tk_buffer damaged = {0};
        tk_buffer_add_str(&damaged, tk_buffer_str(&file));
        memset(damaged.data + start, 0, block);
        unit_trace got = unit_read(tk_buffer_str(&damaged), 0, NULL);
        assert_true(has_notice(&got, "hole") || has_notice(&got, "perfetto-broken-packet"));
        size_t kept = 0;
        for (size_t index = 0; index < EVENTS; index++) {
            if (ends[index + 1] > start && ends[index] < start + block)
                continue;
            assert_in_range(kept + 1, 1, UNIT_COUNT(got));
            assert_true(tk_event_equal(UNIT_EVENT(got, kept++), UNIT_EVENT(whole, index)));
        }
        assert_int_equal(UNIT_COUNT(got), kept);
        unit_trace_free(&got);
        tk_buffer_free(&damaged);
    }
    unit_trace_free(&whole);
    tk_buffer_free(&file);
}

UNIT_TEST(tables_keep_to_their_budget)
{
    tk_buffer file = {0};
    for (uint64_t uuid = 1; uuid < 5000; uuid++)
        add_thread(&file, uuid);
    tk_options options = unit_options();
    options.table_memory = TK_KIB(256);
    unit_trace got = unit_read(tk_buffer_str(&file), 0, &options);
    assert_int_equal(got.status, TRACEKIT_ERROR_LIMIT);
    assert_contains(got.message, "--memory");
    unit_trace_free(&got);
    tk_buffer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_of_each_wire_type),
        cmocka_unit_test(what_is_not_a_message),
        cmocka_unit_test(a_list_may_be_packed_or_not),
        cmocka_unit_test(read_sizes_and_compression_do_not_matter),
        cmocka_unit_test(a_cut_at_any_byte_gives_every_whole_event),
        cmocka_unit_test(a_cut_in_a_compressed_packet_gives_its_first_events),
        cmocka_unit_test(zeros_at_any_place_take_only_the_events_that_they_touch),
        cmocka_unit_test(tables_keep_to_their_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
