/* FXT as other programs write it. The records are built here, without the library's code. */
#include "support/traces.h"

#define MAGIC 0x0016547846040010
#define AT(first, value) ((uint64_t)(value) << (first))
#define HEADER(type, words) ((type) | AT(4, words))
#define EVENT(words, type, args, thread, name)                                                     \
    (HEADER(4, words) | AT(16, type) | AT(20, args) | AT(24, thread) | AT(48, name))
#define ARG(type, words, name, value) (HEADER(type, words) | AT(16, name) | AT(32, value))
#define INLINE(size) (0x8000 | (size))
#define STRING(index, size) (HEADER(2, 2) | AT(16, index) | AT(32, size))
#define THREAD(index) (HEADER(3, 3) | AT(16, index))
#define PROVIDER(id, size) (HEADER(0, 2) | AT(16, 1) | AT(20, id) | AT(52, size))
#define SECTION(id) (HEADER(0, 1) | AT(16, 2) | AT(20, id))
#define RATE HEADER(1, 2)

/* Up to eight bytes of a stream, which no byte order swaps. */
#define TEXT(literal) tk_load64(literal "\0\0\0\0\0\0\0\0")

/* Strings 1 and 2 are "n" and "k", and thread 1 is 7:8. */
#define START MAGIC, STRING(1, 1), TEXT("n"), STRING(2, 1), TEXT("k"), THREAD(1), 7, 8

#define CHECK(lines, notices, ...)                                                                 \
    check((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / 8, lines,     \
          notices)

static tk_buffer bytes_of(const uint64_t *words, size_t count)
{
    tk_buffer bytes = {0};
    for (size_t index = 0; index < count; index++)
        tk_buffer_commit(&bytes, tk_put64(tk_buffer_room(&bytes, 8), words[index]));
    return bytes;
}

/* The events must also come back through JSON. */
static void check(const uint64_t *words, size_t count, const char *lines, const char *notices)
{
    tk_buffer bytes = bytes_of(words, count);
    for (size_t step = 0; step < 2; step++) {
        unit_trace trace = unit_read(tk_buffer_str(&bytes), step, NULL);
        assert_string_equal(trace.message, "");
        assert_lines(&trace, lines);
        assert_string_equal(trace.notices.data, notices);
        unit_trace_free(&trace);
    }
    tk_buffer json = unit_convert(tk_buffer_str(&bytes), TRACEKIT_FORMAT_JSON, NULL);
    tk_buffer fxt = unit_convert(tk_buffer_str(&json), TRACEKIT_FORMAT_FXT, NULL);
    unit_trace again = unit_read(tk_buffer_str(&fxt), 0, NULL);
    assert_lines(&again, lines);
    unit_trace_free(&again);
    tk_buffer_free(&fxt);
    tk_buffer_free(&json);
    tk_buffer_free(&bytes);
}

UNIT_TEST(every_event_type)
{
    CHECK("0.001us 7:8 i n .s=\"g\"\n0.002us 7:8 C n k=5 .id=\"0x9\"\n0.003us 7:8 B n\n0.004us 7:8 "
          "E\n"
          "0.005us 3:4 X n (-1ns)\n0.006us 7:8 b n .id=9\n0.006us 7:8 n n .id=9\n0.006us 7:8 e n "
          ".id=9\n"
          "0.007us 7:8 s n .id=\"0xffffffffffffffff\"\n0.007us 7:8 t n .id=\"0xffffffffffffffff\"\n"
          "0.007us 7:8 f n .id=\"0xffffffffffffffff\" .bp=\"e\" .fxt_name=\"k\"\n",
          "", START, EVENT(3, 0, 0, 1, 1), 1, 2, EVENT(4, 1, 1, 1, 1), 2, ARG(1, 1, 2, 5), 9,
          EVENT(2, 2, 0, 1, 1), 3, EVENT(2, 3, 0, 1, 0), 4, EVENT(5, 4, 0, 0, 1), 5, 3, 4, 4,
          EVENT(3, 5, 0, 1, 1), 6, 9, EVENT(3, 6, 0, 1, 1), 6, 9, EVENT(3, 7, 0, 1, 1), 6, 9,
          EVENT(3, 8, 0, 1, 1), 7, UINT64_MAX, EVENT(3, 9, 0, 1, 1), 7, UINT64_MAX,
          EVENT(3, 10, 0, 1, 2), 7, UINT64_MAX);
}

UNIT_TEST(every_argument_type)
{
    CHECK("0.001us 7:8 i n k=null k=-2 k=4294967295 k=-3 k=18446744073709551615 k=1.0 k=\"text\" "
          "p=\"0xbeef\" o=12 k=true b=\"AQID\"\n",
          "", START, EVENT(23, 0, 11, 1, 1), 1, ARG(0, 1, 2, 0), ARG(1, 1, 2, -2), ARG(2, 1, 2, -1),
          ARG(3, 2, 2, 0), (uint64_t)-3, ARG(4, 2, 2, 0), UINT64_MAX, ARG(5, 2, 2, 0),
          tk_double_bits(1), ARG(6, 2, 2, INLINE(4)), TEXT("text"), ARG(7, 3, INLINE(1), 0),
          TEXT("p"), 0xbeef, ARG(8, 3, INLINE(1), 0), TEXT("o"), 12, ARG(9, 1, 2, 1),
          ARG(10, 3, INLINE(1), 3), TEXT("b"), TEXT("\1\2\3"));
}

UNIT_TEST(providers_have_their_own_tables_and_rates)
{
    CHECK("- -:- M fxt_provider provider=1 name=\"one\" .fxt=\"provider\"\n"
          "- -:- M fxt_provider provider=2 name=\"two\" .fxt=\"provider\"\n"
          "666666.667us 3:4 B b\n2000.000us 3:4 B a\n2000.000us 3:4 B c\n0.002us 3:4 B n\n",
          "", MAGIC, PROVIDER(1, 3), TEXT("one"), RATE, 1000, STRING(1, 1), TEXT("a"),
          PROVIDER(2, 3), TEXT("two"), RATE, 3, STRING(1, 1), TEXT("b"), EVENT(4, 2, 0, 0, 1), 2, 3,
          4, SECTION(1), EVENT(4, 2, 0, 0, 1), 2, 3, 4, STRING(1, 1), TEXT("c"),
          EVENT(4, 2, 0, 0, 1), 2, 3, 4, START, EVENT(4, 2, 0, 0, 1), 2, 3, 4);
}

UNIT_TEST(big_endian_words_are_swapped_and_streams_are_not)
{
#define BIG(word) __builtin_bswap64(word)
    CHECK("0.001us 3:4 i name k=5\n0.002us 7:8 B n\n", "fxt-big-endian@0 ", BIG(MAGIC),
          BIG(EVENT(8, 0, 1, 0, INLINE(4))), BIG(1), BIG(3), BIG(4), TEXT("name"),
          BIG(ARG(3, 3, INLINE(1), 0)), TEXT("k"), BIG(5), START, EVENT(2, 2, 0, 1, 1), 2);
}

/* Every record that is not an event, with strings and threads inline, as tracekit writes them. */
#define OWN_RECORDS                                                                                \
    HEADER(9, 5) | AT(16, 5), 1, 7, 8, TEXT("hello"),                                              \
        HEADER(5, 3) | AT(16, INLINE(1)) | AT(32, 2) | AT(48, 1), TEXT("b"), TEXT("\xff\1"),       \
        HEADER(6, 6) | AT(24, INLINE(1)) | AT(40, 1), 0xabc, 7, TEXT("u"),                         \
        ARG(1, 2, INLINE(1), 1), TEXT("k"), HEADER(7, 3) | AT(16, 4) | AT(24, INLINE(1)), 99,      \
        TEXT("c"), HEADER(8, 6) | AT(16, 2) | AT(24, 3) | AT(44, 10) | AT(52, 20), 2, 7, 8, 7, 9,  \
        HEADER(8, 6) | AT(16, 1) | AT(20, 2) | AT(36, 3) | AT(60, 1), 3, 8, 9,                     \
        ARG(1, 2, INLINE(1), -4), TEXT("w"), HEADER(8, 6) | AT(16, 1) | AT(20, 2) | AT(60, 2), 4,  \
        9, ARG(8, 3, INLINE(5), 0), TEXT("waker"), 8,                                              \
        HEADER(10, 6) | AT(28, 6) | AT(44, 4) | AT(52, 2), 5, 7, 0, TEXT("libc"),                  \
        TEXT("\xab\xcd"), HEADER(10, 7) | AT(16, 1) | AT(28, 6) | AT(44, 5), 6, 7, 0, 0x1000, 64,  \
        0x20, HEADER(10, 6) | AT(16, 2) | AT(28, 2), 7, 7, 8, 0x1010, 0x1020, HEADER(15, 11),      \
        INLINE(1) | AT(16, INLINE(1)) | AT(32, 1), TEXT("c"), TEXT("l"), 8, 7, 8,                  \
        ARG(9, 2, INLINE(2), 1), TEXT("ok"), 3, TEXT("abc"), HEADER(15, 5) | AT(40, 1),            \
        AT(16, INLINE(1)), TEXT("l"), 1, TEXT("z"), HEADER(0, 1) | AT(16, 3) | AT(20, 5),          \
        PROVIDER(5, 4), TEXT("mine")

UNIT_TEST(records_that_only_fxt_has_become_events)
{
    CHECK(
        "0.001us 7:8 i [fxt] log message=\"hello\" .fxt=\"log\"\n"
        "- -:- M fxt_blob name=\"b\" type=1 data=\"/wE=\" .fxt=\"blob\"\n"
        "- 7:- M fxt_userspace_object pointer=\"0xabc\" name=\"u\" k=1 .fxt=\"userspace_object\"\n"
        "- -:- M fxt_kernel_object type=4 koid=99 name=\"c\" .fxt=\"kernel_object\"\n"
        "0.002us 7:8 i [fxt] legacy_context_switch cpu=2 outgoing_state=3 incoming_pid=7 "
        "incoming_tid=9 "
        "outgoing_priority=10 incoming_priority=20 .fxt=\"legacy_context_switch\"\n"
        "0.003us -:- i [fxt] context_switch cpu=2 outgoing_state=3 outgoing_tid=8 incoming_tid=9 "
        "w=-4 "
        ".s=\"g\" .fxt=\"context_switch\"\n"
        "0.004us -:- i [fxt] wakeup cpu=2 tid=9 waker=8 .s=\"g\" .fxt=\"wakeup\"\n"
        "0.005us 7:0 M fxt_module module=6 name=\"libc\" build_id=\"q80=\" .fxt=\"module\"\n"
        "0.006us 7:0 M fxt_mapping module=6 flags=5 start=\"0x1000\" length=64 "
        "module_address=\"0x20\" "
        ".fxt=\"mapping\"\n"
        "0.007us 7:8 i [fxt] backtrace frames=[\"0x1010\",\"0x1020\"] .fxt=\"backtrace\"\n"
        "0.008us 7:8 i [fxt] large_blob category=\"c\" name=\"l\" data=\"YWJj\" ok=true "
        ".fxt=\"large_blob\"\n"
        "- -:- M fxt_bare_blob category=\"\" name=\"l\" data=\"eg==\" .fxt=\"bare_blob\"\n"
        "- -:- M fxt_provider_event provider=5 event=0 .fxt=\"provider_event\"\n"
        "- -:- M fxt_provider provider=5 name=\"mine\" .fxt=\"provider\"\n",
        "", MAGIC, OWN_RECORDS);
}

UNIT_TEST(they_return_from_json_bit_for_bit)
{
    const uint64_t words[] = {MAGIC, OWN_RECORDS};
    enum {
        OWN_START = 5 * 8
    }; /* the magic, a provider and its tick rate */
    tk_buffer original = bytes_of(words, TK_COUNT(words));
    tk_buffer json = unit_convert(tk_buffer_str(&original), TRACEKIT_FORMAT_JSON, NULL);
    tk_buffer fxt = unit_convert(tk_buffer_str(&json), TRACEKIT_FORMAT_FXT, NULL);
    assert_in_range(fxt.size, OWN_START + original.size - 8, SIZE_MAX);
    assert_memory_equal(fxt.data + OWN_START, original.data + 8, original.size - 8);
    tk_buffer_free(&fxt);
    tk_buffer_free(&json);
    tk_buffer_free(&original);
}

UNIT_TEST(names_clock_bases_and_unknown_records)
{
    CHECK("- member baseTimeNanoseconds=4000\n- 7:- M process_name name=\"n\"\n- 7:8 M thread_name "
          "name=\"k\"\n"
          "- -:- M fxt_record data=\"HAAAAAAAAAA=\" .fxt=\"record\"\n",
          "fxt-unknown-record@152 ", START, HEADER(1, 4), 1000000000, 1000, 5000,
          HEADER(7, 2) | AT(16, 1) | AT(24, 1), 7, HEADER(7, 5) | AT(16, 2) | AT(24, 2) | AT(40, 1),
          8, ARG(8, 3, INLINE(7), 0), TEXT("process"), 7, HEADER(12, 1));
}

UNIT_TEST(the_faults_of_known_producers_are_recovered)
{
    CHECK("- -:- M fxt_provider provider=0 name=\"ocaml-trace\" .fxt=\"provider\"\n0.001us 7:8 "
          "B\n0.001us 0:2 B\n",
          "fxt-provider-name@64 fxt-undefined-thread@88 fxt-undefined-thread@104 ", START,
          PROVIDER(0, 2) + AT(4, 1), TEXT("ocaml-tr"), TEXT("ace"), EVENT(2, 2, 0, 1, 0), 1,
          EVENT(2, 2, 0, 2, 0), 1);
    CHECK("0.001us 7:8 i n ok=true finished=true\n", "fxt-misplaced-bool@64 ", START,
          EVENT(6, 0, 2, 1, 1), 1, ARG(9, 2, INLINE(3), 0), TEXT("ok"), ARG(9, 2, INLINE(9), 0),
          TEXT("finished"));
    CHECK("0.001us 7:8 C n n=190 .id=\"0x1\"\n", "fxt-swapped-counter@64 ", START,
          EVENT(7, 1, 1, 0, 1), 1, 7, 8, 1, 190, ARG(3, 2, 1, 0));
    CHECK("0.001us 7:8 i n k=\"ten bytes!\"\n0.002us 7:8 B n\n", "fxt-wrong-size@64 ", START,
          EVENT(4, 0, 1, 1, 1), 1, ARG(6, 2, 2, INLINE(10)), TEXT("ten byte"), TEXT("s!"),
          EVENT(2, 2, 0, 1, 1), 2);
    CHECK("- -:- M fxt_provider provider=1 name=\"p\" .fxt=\"provider\"\n5.000us 3:4 B\n",
          "fxt-early-tick-rate@40 ", MAGIC, RATE, 1000000, PROVIDER(1, 1), TEXT("p"),
          EVENT(4, 2, 0, 0, 0), 5, 3, 4);
}

#define BEGIN(time, name) EVENT(2, 2, 0, 1, name), time

UNIT_TEST(a_broken_record_within_whole_framing_costs_only_itself)
{
    CHECK("0.002us 7:8 B <undefined string 9>\n",
          "fxt-broken-record@64 fxt-undefined-string@80 truncated@96 ", START, EVENT(2, 4, 0, 1, 1),
          1, BEGIN(2, 9), EVENT(2, 2, 0, 1, 1));
}

UNIT_TEST(zeros_between_records_are_damage_that_cuts_no_record)
{
    CHECK("0.001us 7:8 B n\n0.002us 7:8 B k\n",
          "fxt-zero-size@96 fxt-lost-definition@128 fxt-zero-size@144 ", START, RATE, 1000000000,
          BEGIN(1, 1), 0, 0, BEGIN(2, 2), BEGIN(3, 9), 0);
}

UNIT_TEST(after_a_gap_a_table_that_is_rebound_is_not_trusted)
{
    /* String 2 is rebound before the gap, or after it. So string 1 may have been, inside it. */
    CHECK("0.001us 7:8 B n\n0.003us 7:8 B y\n", "fxt-zero-size@112 fxt-lost-definition@128 ", START,
          RATE, 1000000000, STRING(2, 1), TEXT("x"), BEGIN(1, 1), 0, 0, BEGIN(2, 1), STRING(2, 1),
          TEXT("y"), BEGIN(3, 2));
    CHECK("0.001us 7:8 B n\n", "fxt-zero-size@96 fxt-lost-definition@112 ", START, RATE, 1000000000,
          BEGIN(1, 1), 0, 0, BEGIN(2, 1), STRING(2, 1), TEXT("y"));
}

UNIT_TEST(after_a_gap_the_provider_may_be_another)
{
    CHECK("0.001us 7:8 B n\n0.003us 7:8 B n\n",
          "fxt-undefined-provider@96 fxt-zero-size@112 fxt-lost-definition@120 ", START, RATE,
          1000000000, BEGIN(1, 1), SECTION(5), SECTION(0), 0, BEGIN(2, 1), SECTION(0), BEGIN(3, 1));
    /* Most records use threads that this provider lacks. */
    CHECK(
        "0.001us 7:8 B n\n",
        "fxt-zero-size@96 fxt-lost-definition@104 fxt-lost-definition@120 fxt-lost-definition@136 ",
        START, RATE, 1000000000, BEGIN(1, 1), 0, BEGIN(2, 1), EVENT(2, 2, 0, 2, 1), 3,
        EVENT(2, 2, 0, 3, 1), 4);
}

#define NOTE(version, size)                                                                        \
    HEADER(5, 4) | AT(16, INLINE(11)) | AT(32, size) | AT(48, 1), TEXT("tracekit"), TEXT(version)

UNIT_TEST(notes_that_cannot_be_used_leave_the_standard_records)
{
    CHECK("0.001us 7:8 B n\n", "fxt-unknown-version@64 ", START, NOTE(".v2", 1), 3,
          EVENT(2, 2, 0, 1, 1), 1);
    CHECK("0.001us 7:8 B n\n", "fxt-broken-note@96 ", START, NOTE(".v1", 1), 0x71,
          EVENT(2, 2, 0, 1, 1), 1);
    CHECK("", "", START, NOTE(".v1", 1), 3, EVENT(2, 2, 0, 1, 1), 1);
    CHECK("0.001us 7:8 B n\n", "", START, NOTE(".v1", 2), 0x2a07, EVENT(2, 2, 0, 1, 1), 1);
}

UNIT_TEST(a_record_that_claims_too_much_is_refused)
{
    /* Only a header that its blob's size agrees with is believed. */
    CHECK("", "fxt-broken-record@8 ", MAGIC, HEADER(15, 0xffffffff));
    const uint64_t words[] = {MAGIC, HEADER(15, 0xffffffff) | AT(40, 1), 0, AT(3, 0xffffffff - 3)};
    tk_buffer bytes = bytes_of(words, TK_COUNT(words));
    unit_trace trace = unit_read(tk_buffer_str(&bytes), 0, NULL);
    assert_int_equal(trace.status, TRACEKIT_ERROR_LIMIT);
    assert_contains(trace.message, "in: byte 8: ");
    unit_trace_free(&trace);
    tk_buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_type),
        cmocka_unit_test(every_argument_type),
        cmocka_unit_test(providers_have_their_own_tables_and_rates),
        cmocka_unit_test(big_endian_words_are_swapped_and_streams_are_not),
        cmocka_unit_test(records_that_only_fxt_has_become_events),
        cmocka_unit_test(they_return_from_json_bit_for_bit),
        cmocka_unit_test(names_clock_bases_and_unknown_records),
        cmocka_unit_test(the_faults_of_known_producers_are_recovered),
        cmocka_unit_test(a_broken_record_within_whole_framing_costs_only_itself),
        cmocka_unit_test(zeros_between_records_are_damage_that_cuts_no_record),
        cmocka_unit_test(after_a_gap_a_table_that_is_rebound_is_not_trusted),
        cmocka_unit_test(after_a_gap_the_provider_may_be_another),
        cmocka_unit_test(notes_that_cannot_be_used_leave_the_standard_records),
        cmocka_unit_test(a_record_that_claims_too_much_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
