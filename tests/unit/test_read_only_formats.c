/* The .cpuprofile and .ninja_log readers, on input that comes byte by byte or is cut anywhere. */
#include "support/traces.h"

#define NODES                                                                                      \
    "{\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":\"(root)\"},\"children\":[2,3]},"       \
    "{\"id\":2,\"callFrame\":{\"functionName\":\"a\\u00e9\",\"url\":\"a.js\",\"lineNumber\":4}},"  \
    "{\"id\":3,\"callFrame\":{\"functionName\":\"b\"}}],"

static const struct sample {
    tk_str text;
    const char *known_after; /* from where the format is certain */
    size_t events;
} samples[] = {
    {TK_STR_INIT(NODES "\"startTime\":100,\"endTime\":900,\"samples\":[2,3,2,3,2],"
                       "\"timeDeltas\":[110,120,130,140,150]}"),
     "\"callFrame\":", 4},
    {TK_STR_INIT("{\"head\":{\"functionName\":\"(root)\",\"id\":1,\"children\":["
                 "{\"functionName\":\"a\",\"id\":2},{\"functionName\":\"b\",\"id\":3}]},"
                 "\"startTime\":0,\"endTime\":1,\"samples\":[2,3,2],\"timestamps\":[100,250,375]}"),
     "\"functionName\":", 2},
    {TK_STR_INIT("# ninja log v7\r\n10\t100\t0\ta.o\tabc\r\n20\t150\t0\tb.o\tdef\r\n"
                 "150\t275\t0\tapp\t123\n"),
     " v", 6},
};

UNIT_TEST(read_sizes_do_not_matter)
{
    for (const struct sample *each = samples; each < samples + TK_COUNT(samples); each++) {
        unit_trace whole = unit_read(each->text, 0, NULL);
        assert_ok(whole.status);
        assert_int_equal(UNIT_COUNT(whole), each->events);
        for (size_t step = 1; step < 8; step++) {
            unit_trace again = unit_read(each->text, step, NULL);
            assert_ok(again.status);
            unit_assert_same(&again, &whole);
            unit_trace_free(&again);
        }
        unit_trace_free(&whole);
    }
}

UNIT_TEST(a_cut_anywhere_gives_the_first_events_and_says_so)
{
    for (const struct sample *each = samples; each < samples + TK_COUNT(samples); each++) {
        const char *text = each->text.data;
        size_t known = (size_t)(strstr(text, each->known_after) - text) + strlen(each->known_after);
        unit_trace whole = unit_read(each->text, 0, NULL);
        size_t count = 0;
        for (size_t size = known; size < each->text.size; size++) {
            unit_trace cut = unit_read(tk_str_of(text, size), size % 2, NULL);
            assert_ok(cut.status);
            assert_true(UNIT_COUNT(cut) >= count);
            count = UNIT_COUNT(cut);
            unit_assert_starts(&cut, &whole, count);
            /* A log that is cut between its lines cannot be told from a whole one. */
            if (text[size - 1] != '\n')
                assert_contains(tk_buffer_terminate(&cut.notices), "truncated@");
            unit_trace_free(&cut);
        }
        assert_int_equal(count, each->events);
        unit_trace_free(&whole);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(read_sizes_do_not_matter),
        cmocka_unit_test(a_cut_anywhere_gives_the_first_events_and_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
