/* A sealed FXT file stands in for a sort, and no other does. */
#include "formats/fxt/seal.h"
#include "sort/sort.h"
#include "support/traces.h"

static tk_buffer sorted_fxt(tk_str json)
{
    tk_options options = unit_options();
    return unit_convert(json, TRACEKIT_FORMAT_FXT, &options);
}

static tk_source *reader_of(const tk_buffer *bytes, const tk_options *options)
{
    return tracekit_read_memory(bytes->data, bytes->size, "in", options);
}

static bool proves_sorted(const tk_buffer *bytes)
{
    tk_source *reader = reader_of(bytes, NULL);
    bool is_sorted = tk_trust_seal(reader);
    tracekit_source_free(reader);
    return is_sorted;
}

static void assert_same_lengths(const unit_trace *got, const unit_trace *expected)
{
    for (size_t index = 0; index < UNIT_COUNT(*expected); index++) {
        /* Once sorted, the file no longer disputes any pair. */
        assert_int_equal(UNIT_EVENT(*got, index)->flags,
                         UNIT_EVENT(*expected, index)->flags & ~TK_DISPUTED);
        assert_int_equal(UNIT_EVENT(*got, index)->duration, UNIT_EVENT(*expected, index)->duration);
    }
}

UNIT_TEST(it_gives_just_what_the_sort_gave)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        tk_buffer json = unit_random_json_of(seed, 1500, seed % 2 * 15);
        tk_buffer fxt = sorted_fxt(tk_buffer_str(&json));
        assert_true(proves_sorted(&fxt));
        unit_trace sorted = unit_collect(tracekit_sort(reader_of(&json, NULL)));
        tk_source *again = tracekit_sort(reader_of(&fxt, NULL));
        const tracekit_event *first;
        assert_ok(tracekit_source_next(again, &first));
        assert_ok(tracekit_source_rewind(again));
        assert_true(again->input->sorted);
        unit_trace passed = unit_collect(again);
        unit_assert_same(&passed, &sorted);
        assert_same_lengths(&passed, &sorted);
        assert_string_equal(passed.notices.data, "");
        unit_trace_free(&passed);
        unit_trace_free(&sorted);
        tk_buffer_free(&fxt);
        tk_buffer_free(&json);
    }
}

#define MIXED                                                                                      \
    TK_STR("[{\"ph\":\"E\",\"ts\":9},{\"ph\":\"X\",\"ts\":2,\"dur\":5},{\"ph\":\"B\",\"ts\":1}]")
#define UNMIXED TK_STR("[{\"ph\":\"E\",\"ts\":9},{\"ph\":\"B\",\"ts\":1}]")

static int64_t first_length(tk_source *source)
{
    unit_trace trace = unit_collect(source);
    int64_t length = UNIT_EVENT(trace, 0)->duration;
    assert_int_equal(length != 0, (UNIT_EVENT(trace, 0)->flags & TK_MEASURED) != 0);
    unit_trace_free(&trace);
    return length;
}

UNIT_TEST(begins_have_lengths_where_a_sort_would_give_them)
{
    tk_buffer mixed = sorted_fxt(MIXED);
    tk_buffer unmixed = sorted_fxt(UNMIXED);
    assert_int_equal(first_length(reader_of(&mixed, NULL)), 0);
    assert_int_equal(first_length(tracekit_sort(reader_of(&mixed, NULL))), 8000);
    assert_int_equal(first_length(tracekit_sort(reader_of(&unmixed, NULL))), 0);
    assert_int_equal(first_length(tk_sort_with(reader_of(&unmixed, NULL), TK_SORT_MEASURE)), 8000);
    tk_buffer_free(&unmixed);
    tk_buffer_free(&mixed);
}

UNIT_TEST(only_a_whole_sorted_file_is_sealed)
{
    tk_buffer kept = unit_convert(UNMIXED, TRACEKIT_FORMAT_FXT, NULL);
    assert_false(proves_sorted(&kept));

    tk_buffer sealed = sorted_fxt(UNMIXED);
    tk_buffer joined = {0};
    tk_buffer_add_str(&joined, tk_buffer_str(&sealed));
    tk_buffer_add_str(&joined, tk_buffer_str(&sealed));
    unit_trace both = unit_collect(tracekit_sort(reader_of(&joined, NULL)));
    assert_lines(&both, "1.000us -:- B\n1.000us -:- B\n9.000us -:- E\n9.000us -:- E\n");
    assert_string_equal(both.notices.data, "");
    sealed.size -= 8;
    assert_false(proves_sorted(&sealed));
    unit_trace_free(&both);
    tk_buffer_free(&joined);
    tk_buffer_free(&sealed);
    tk_buffer_free(&kept);
}

UNIT_TEST(a_file_that_was_changed_in_place_is_damaged_and_not_sealed_again)
{
    tk_buffer fxt = sorted_fxt(UNMIXED);
    char *time = fxt.data;
    while (tk_load64(time) != 9000)
        time += 8;
    tk_put64(time, 7000);
    tk_source *source = tracekit_sort(reader_of(&fxt, NULL));
    void *data;
    size_t size;
    tracekit_writer *writer = tracekit_write_memory(&data, &size, "out.fxt", NULL);
    assert_ok(tracekit_writer_close_with(writer, source));
    assert_true(source->input->read.damaged);
    tk_buffer again = {.data = data, .size = size};
    assert_false(proves_sorted(&again));
    unit_trace trace = unit_collect(reader_of(&again, NULL));
    assert_lines(&trace, "1.000us -:- B\n7.000us -:- E\n");
    assert_string_equal(trace.notices.data, "");
    unit_trace_free(&trace);
    tracekit_writer_free(writer);
    tracekit_source_free(source);
    tk_buffer_free(&again);
    tk_buffer_free(&fxt);
}

UNIT_TEST(every_byte_counts)
{
    tk_buffer fxt = sorted_fxt(MIXED);
    for (size_t at = 0; at < fxt.size; at++) {
        fxt.data[at] ^= 4;
        unit_trace trace = unit_collect(tracekit_sort(reader_of(&fxt, NULL)));
        /* The last three bytes are padding. */
        assert_true(trace.status || trace.notices.size || at >= fxt.size - 3 ||
                    !proves_sorted(&fxt));
        unit_trace_free(&trace);
        fxt.data[at] ^= 4;
    }
    assert_true(proves_sorted(&fxt));
    tk_buffer_free(&fxt);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gives_just_what_the_sort_gave),
        cmocka_unit_test(begins_have_lengths_where_a_sort_would_give_them),
        cmocka_unit_test(only_a_whole_sorted_file_is_sealed),
        cmocka_unit_test(a_file_that_was_changed_in_place_is_damaged_and_not_sealed_again),
        cmocka_unit_test(every_byte_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
