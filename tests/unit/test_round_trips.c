/* Seeded properties of the readers and writers together. */
#include "formats/fxt/seal.h"
#include "support/traces.h"

static const tracekit_format formats[] = {TRACEKIT_FORMAT_JSON, TRACEKIT_FORMAT_JSON_ARRAY,
                                          TRACEKIT_FORMAT_JSON_LINES, TRACEKIT_FORMAT_FXT,
                                          TRACEKIT_FORMAT_PERFETTO};
static const tracekit_format binary_formats[] = {TRACEKIT_FORMAT_FXT, TRACEKIT_FORMAT_PERFETTO};

static unit_trace random_trace(uint64_t seed, size_t events)
{
    tk_buffer json = unit_random_json(seed, events);
    unit_trace trace = unit_read(tk_buffer_str(&json), 0, NULL);
    assert_int_equal(UNIT_COUNT(trace), events);
    tk_buffer_free(&json);
    return trace;
}

static void check_reads_back(const tk_buffer *bytes, size_t step, const unit_trace *expected)
{
    unit_trace trace = unit_read(tk_buffer_str(bytes), step, NULL);
    unit_assert_same(&trace, expected);
    assert_string_equal(trace.notices.data, "");
    unit_trace_free(&trace);
}

static void check_survives(const unit_trace *trace)
{
    for (size_t index = 0; index < TK_COUNT(formats); index++) {
        tk_buffer bytes = unit_write(trace, formats[index], NULL);
        check_reads_back(&bytes, 0, trace);
        tk_buffer_free(&bytes);
    }
}

UNIT_TEST(random_traces_survive_every_format)
{
    for (uint64_t seed = 1; seed <= UNIT_SEEDS(30); seed++) {
        unit_trace trace = random_trace(seed, 500);
        check_survives(&trace);
        unit_trace_free(&trace);
    }
}

UNIT_TEST(the_display_mapping_loses_nothing)
{
    tk_options sorting = unit_options();
    for (uint64_t seed = 1; seed <= UNIT_SEEDS(30); seed++) {
        tk_buffer json = unit_random_json(seed, 1000);
        unit_trace sorted =
            unit_collect(tracekit_sort(tracekit_read_memory(json.data, json.size, NULL, NULL)));
        for (size_t index = 0; index < TK_COUNT(binary_formats); index++) {
            tk_buffer bytes = unit_convert(tk_buffer_str(&json), binary_formats[index], &sorting);
            check_reads_back(&bytes, 0, &sorted);
            tk_buffer_free(&bytes);
        }
        unit_trace_free(&sorted);
        tk_buffer_free(&json);
    }
}

/* Here most events have the signature of an earlier one, or nearly so. */
UNIT_TEST(variations_on_few_signatures_survive)
{
    tk_options sorting = unit_options();
    for (uint64_t seed = 1; seed <= UNIT_SEEDS(40); seed++) {
        tk_buffer json = unit_random_json_of(seed, 600, 12);
        tk_source *source = tracekit_read_memory(json.data, json.size, NULL, NULL);
        unit_trace trace = unit_collect(seed % 2 ? tracekit_sort(source) : source);
        for (size_t index = 0; index < TK_COUNT(binary_formats); index++) {
            tk_buffer bytes = unit_write(&trace, binary_formats[index], seed % 2 ? &sorting : NULL);
            check_reads_back(&bytes, 0, &trace);
            tk_buffer_free(&bytes);
        }
        unit_trace_free(&trace);
        tk_buffer_free(&json);
    }
}

static void assert_subsequence(const unit_trace *part, const unit_trace *whole)
{
    size_t found = 0;
    for (size_t at = 0; at < UNIT_COUNT(*whole) && found < UNIT_COUNT(*part); at++)
        found += tk_event_equal(UNIT_EVENT(*part, found), UNIT_EVENT(*whole, at));
    assert_int_equal(found, UNIT_COUNT(*part));
}

/* Read word by word, FXT never takes the fast path. */
UNIT_TEST(both_ways_through_fxt_agree_on_any_damage)
{
    tk_options options = unit_options();
    for (uint64_t seed = 1; seed <= UNIT_SEEDS(600); seed++) {
        tk_buffer json = unit_random_json_of(seed % 20 + 1, 40, 5);
        options.as_displayed = false;
        tk_buffer fxt = unit_convert(tk_buffer_str(&json), TRACEKIT_FORMAT_FXT, &options);
        fxt.size -= TK_TAIL_SIZE; /* with an index, memory would be read by section */
        uint64_t damage = seed;
        for (int flips = 0; flips < 4; flips++) {
            char *byte = &fxt.data[8 + unit_random_below(&damage, fxt.size - 8)];
            *byte = (char)(*byte ^ 1 << unit_random_below(&damage, 8));
        }
        options.as_displayed = seed % 3 == 0;
        unit_trace short_way = unit_read(tk_buffer_str(&fxt), 0, &options);
        unit_trace long_way = unit_read(tk_buffer_str(&fxt), 8, &options);
        /* The event before a gap is taken back, unless a slow input has passed it on already. */
        if (strstr(long_way.notices.data, "fxt-broken-record") ||
            strstr(long_way.notices.data, "fxt-zero-size"))
            assert_subsequence(&short_way, &long_way);
        else
            unit_assert_same(&short_way, &long_way);
        if (strlen(long_way.notices.data) < 500) /* beyond that a batch only counts */
            assert_string_equal(short_way.notices.data, long_way.notices.data);
        unit_trace_free(&long_way);
        unit_trace_free(&short_way);
        tk_buffer_free(&fxt);
        tk_buffer_free(&json);
    }
}

/* Read byte by byte, protobuf never takes the fast path. */
UNIT_TEST(both_ways_through_protobuf_agree_on_any_damage)
{
    tk_options options = unit_options();
    unsigned compared = 0;
    for (uint64_t seed = 1; seed <= UNIT_SEEDS(300); seed++) {
        tk_buffer json = unit_random_json_of(seed % 20 + 1, 80, 3);
        tk_buffer bytes = unit_convert(tk_buffer_str(&json), TRACEKIT_FORMAT_PERFETTO, &options);
        uint64_t damage = seed;
        char *byte = &bytes.data[bytes.size / 4 + unit_random_below(&damage, bytes.size / 2)];
        *byte = (char)(*byte ^ 1 << unit_random_below(&damage, 8));
        unit_trace short_way = unit_read(tk_buffer_str(&bytes), 0, &options);
        unit_trace long_way = unit_read(tk_buffer_str(&bytes), 1, &options);
        /* A slow input passes on the packet before a gap. */
        if (!strstr(short_way.notices.data, "perfetto-broken-packet")) {
            unit_assert_same(&short_way, &long_way);
            compared++;
        }
        unit_trace_free(&long_way);
        unit_trace_free(&short_way);
        tk_buffer_free(&bytes);
        tk_buffer_free(&json);
    }
    assert_in_range(compared, UNIT_SEEDS(150), UNIT_SEEDS(300));
}

UNIT_TEST(any_split_into_reads_gives_the_same_events)
{
    static const size_t steps[] = {1, 2, 3, 7, 64, 1001};
    unit_trace trace = random_trace(6, 150);
    tk_options options = unit_options();
    options.keep_order = true;
    for (size_t round = 0; round < 3 * TK_COUNT(formats); round++) {
        options.compression = (tracekit_compression)(TRACEKIT_COMPRESSION_NONE + round % 3);
        tk_buffer bytes = unit_write(&trace, formats[round / 3], &options);
        for (size_t index = 0; index < TK_COUNT(steps); index++)
            check_reads_back(&bytes, steps[index], &trace);
        tk_buffer_free(&bytes);
    }
    unit_trace_free(&trace);
}

/*
 * Where each event is whole: in JSON at its closing brace, in FXT where the next one's records
 * start, and in protobuf at the end of its packet.
 */
static size_t end_of_event(const unit_trace *whole, size_t index, const tk_buffer *bytes,
                           tracekit_format format)
{
    size_t start = UNIT_EVENT(*whole, index)->offset;
    if (format == TRACEKIT_FORMAT_FXT)
        return UNIT_EVENT(*whole, index + 1)->offset;
    if (format == TRACEKIT_FORMAT_PERFETTO) {
        const char *at = bytes->data + start + 1;
        uint64_t size = tk_take_varint(&at);
        return (size_t)(at - bytes->data) + size;
    }
    size_t end = start + strcspn(bytes->data + start, "\n");
    return end - (bytes->data[end - 1] == ',');
}

UNIT_TEST(a_cut_at_any_offset_gives_the_whole_events_before_it)
{
    enum {
        EVENTS = 30
    };
    unit_trace trace = random_trace(7, EVENTS + 1);
    for (size_t form = 0; form < TK_COUNT(formats); form++) {
        tk_buffer bytes = unit_write(&trace, formats[form], NULL);
        unit_trace whole = unit_read(tk_buffer_str(&bytes), 0, NULL);
        /* Protobuf has no magic number, and is known only once its first fields are there. */
        for (size_t cut = formats[form] == TRACEKIT_FORMAT_PERFETTO ? 8 : 1, count = 0;
             count < EVENTS; cut++) {
            count += cut == end_of_event(&whole, count, &bytes, formats[form]);
            unit_trace part = unit_read(tk_str_of(bytes.data, cut), 0, NULL);
            assert_string_equal(part.message, "");
            unit_assert_starts(&part, &trace, count);
            assert_true(part.notices.size == 0 ||
                        strncmp(part.notices.data, "truncated@", 10) == 0);
            unit_trace_free(&part);
        }
        unit_trace_free(&whole);
        tk_buffer_free(&bytes);
    }
    unit_trace_free(&trace);
}

static void check_json_survives(tk_buffer *json, size_t fewest_events)
{
    unit_trace trace = unit_read(tk_buffer_str(json), 0, NULL);
    assert_in_range(UNIT_COUNT(trace), fewest_events, SIZE_MAX);
    check_survives(&trace);
    unit_trace_free(&trace);
    tk_buffer_free(json);
}

UNIT_TEST(more_threads_strings_and_shapes_than_the_tables_hold)
{
    tk_buffer json = {0};
    for (int index = 0; index < 40000; index++)
        tk_buffer_printf(
            &json, "{\"ph\":\"i\",\"ts\":1,\"pid\":1,\"tid\":%d,\"name\":\"n%d\",\"f%d\":true}\n",
            index % 700, index, index < 5000 ? index : 0);
    check_json_survives(&json, 40000);
}

static void add_long_string(tk_buffer *json, const char *before, size_t characters)
{
    tk_buffer_printf(json, "%s\"", before);
    while (characters--)
        tk_buffer_add_text(json, "\xe2\x82\xac\\n");
    tk_buffer_add_byte(json, '"');
}

UNIT_TEST(long_strings_and_huge_members_survive)
{
    tk_buffer json = {0};
    add_long_string(&json, "{\"systemTraceEvents\":", 200000);
    add_long_string(&json, ",\"traceEvents\":[{\"ph\":\"X\",\"ts\":1,\"dur\":1,\"name\":", 9000);
    add_long_string(&json, ",\"cat\":", 9000);
    add_long_string(&json, ",\"tid\":", 9000);
    add_long_string(&json, ",\"args\":{", 9000);
    add_long_string(&json, ":[", 50000);
    tk_buffer_add_text(&json, "]}}],\"samples\":[0");
    for (int index = 0; index < 100000; index++)
        tk_buffer_printf(&json, ",{\"sf\":%d}", index);
    tk_buffer_add_text(&json, "]}");
    check_json_survives(&json, 9);
}

/* The note of each is too long for one packet of protobuf. */
UNIT_TEST(huge_fields_names_and_ids_survive)
{
    tk_buffer json = {0};
    add_long_string(&json, "[{\"ph\":\"X\",\"ts\":1,\"dur\":1.5,\"name\":", 300000);
    add_long_string(&json, ",\"tid\":", 200000);
    add_long_string(&json, ",", 10000);
    add_long_string(&json, ":1},{\"ph\":\"O\",\"args\":{\"snapshot\":", 300000);
    tk_buffer_add_text(&json, "}}]");
    check_json_survives(&json, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_traces_survive_every_format),
        cmocka_unit_test(the_display_mapping_loses_nothing),
        cmocka_unit_test(variations_on_few_signatures_survive),
        cmocka_unit_test(both_ways_through_fxt_agree_on_any_damage),
        cmocka_unit_test(both_ways_through_protobuf_agree_on_any_damage),
        cmocka_unit_test(any_split_into_reads_gives_the_same_events),
        cmocka_unit_test(a_cut_at_any_offset_gives_the_whole_events_before_it),
        cmocka_unit_test(more_threads_strings_and_shapes_than_the_tables_hold),
        cmocka_unit_test(long_strings_and_huge_members_survive),
        cmocka_unit_test(huge_fields_names_and_ids_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
