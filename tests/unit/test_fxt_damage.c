/* Gaps in FXT that tracekit wrote: reading goes on, and no event takes another's name or shape. */
#include <stdio.h>

#include "formats/fxt/seal.h"
#include "support/traces.h"

typedef enum gap_kind {
    ZEROED,
    REMOVED,
    REPEATED
} gap_kind;

/* Event N is at N us, and is named by N modulo `names`. From `quoted_from` on, tids are quoted. */
typedef struct plan {
    size_t events;
    size_t names;
    size_t quoted_from;
} plan;

static tk_buffer fxt_of(plan made)
{
    tk_buffer json = {0};
    for (size_t index = 0; index < made.events; index++)
        tk_buffer_printf(&json,
                         "{\"ph\":\"X\",\"cat\":\"c%zu\",\"name\":\"n%zu\",\"ts\":%zu,\"dur\":1,"
                         "\"pid\":1,\"tid\":%s}\n",
                         index / 7 % 50, index % made.names, index,
                         index < made.quoted_from ? "2" : "\"2\"");
    tk_options options = unit_options();
    tk_buffer fxt = unit_convert(tk_buffer_str(&json), TRACEKIT_FORMAT_FXT, &options);
    tk_buffer_free(&json);
    return fxt;
}

static size_t offset_of_event(const tk_buffer *fxt, size_t index)
{
    unit_trace trace = unit_read(tk_buffer_str(fxt), 0, NULL);
    size_t offset = UNIT_EVENT(trace, index)->offset;
    unit_trace_free(&trace);
    return offset;
}

static unit_trace read_with_gap(const tk_buffer *fxt, gap_kind kind, size_t start, size_t end)
{
    tk_buffer bytes = {0};
    tk_buffer_add(&bytes, fxt->data, kind == REMOVED ? start : end);
    if (kind == ZEROED)
        memset(bytes.data + start, 0, end - start);
    size_t rest = kind == REPEATED ? start : end;
    tk_buffer_add(&bytes, fxt->data + rest, fxt->size - rest);
    unit_trace trace = unit_read(tk_buffer_str(&bytes), 0, NULL);
    assert_string_equal(trace.message, "");
    tk_buffer_free(&bytes);
    return trace;
}

static void assert_as_planned(const unit_trace *trace, plan made)
{
    for (size_t at = 0; at < UNIT_COUNT(*trace); at++) {
        const tk_event *event = UNIT_EVENT(*trace, at);
        size_t index = (size_t)event->time / 1000;
        char expected[64];
        char got[64];
        snprintf(expected, sizeof expected, "c%zu n%zu 1000", index / 7 % 50, index % made.names);
        snprintf(got, sizeof got, "%.*s %.*s %lld", TK_STR_ARGS(event->category),
                 TK_STR_ARGS(event->name), (long long)event->duration);
        assert_string_equal(got, expected);
        assert_int_equal(event->tid.kind, index < made.quoted_from ? TK_ID_NUMBER : TK_ID_QUOTED);
    }
}

/* A record has 24 bytes, so 100 touch up to 6. One before and one after them may go too. */
UNIT_TEST(the_framing_is_found_at_any_alignment)
{
    plan made = {1500, 10, SIZE_MAX};
    tk_buffer fxt = fxt_of(made);
    size_t first = offset_of_event(&fxt, 1020); /* so that some gaps start at the end of a batch */
    for (gap_kind kind = ZEROED; kind <= REPEATED; kind++) {
        for (size_t start = first; start < first + 8 * 24; start++) {
            unit_trace trace = read_with_gap(&fxt, kind, start, start + 100);
            assert_true(strstr(trace.notices.data, "fxt-zero-size") ||
                        strstr(trace.notices.data, "fxt-broken-record"));
            assert_in_range(UNIT_COUNT(trace), made.events - 8, made.events + 5);
            assert_as_planned(&trace, made);
            unit_trace_free(&trace);
        }
    }
    tk_buffer_free(&fxt);
}

UNIT_TEST(events_whose_names_were_in_the_gap_are_counted)
{
    plan made = {3000, 1000, SIZE_MAX};
    tk_buffer fxt = fxt_of(made);
    unit_trace trace =
        read_with_gap(&fxt, ZEROED, offset_of_event(&fxt, 500), offset_of_event(&fxt, 600));
    assert_contains(trace.notices.data, "fxt-lost-definition");
    assert_int_equal(UNIT_COUNT(trace), 3000 - 3 * 100 - 2); /* and one on each side of the gap */
    assert_as_planned(&trace, made);
    unit_trace_free(&trace);
    tk_buffer_free(&fxt);
}

/* The table holds about 32,600 strings. The categories get other indices when it starts anew. */
UNIT_TEST(strings_are_forgotten_if_the_gap_hides_a_new_table)
{
    plan made = {70000, 70000, SIZE_MAX};
    tk_buffer fxt = fxt_of(made);
    const size_t gaps[][2] = {{32500, 33100}, {2000, 36000}, {20000, 33100}};
    for (size_t index = 0; index < TK_COUNT(gaps); index++) {
        size_t start = offset_of_event(&fxt, gaps[index][0]);
        size_t end = offset_of_event(&fxt, gaps[index][1]);
        for (gap_kind kind = ZEROED; kind <= REPEATED; kind++) {
            if (kind != ZEROED && index == 1)
                continue; /* only zeros show that a gap is this large: see tracekit-fxt(5) */
            unit_trace trace = read_with_gap(&fxt, kind, start + 3, end + 20);
            assert_as_planned(&trace, made);
            assert_int_equal(TK_LAST(trace.batch.events).time, 69999000);
            unit_trace_free(&trace);
        }
    }
    tk_buffer_free(&fxt);
}

UNIT_TEST(a_shape_that_may_have_changed_in_the_gap_is_not_used)
{
    const char *tids[] = {"2", "\"2\""};
    tk_buffer json = {0};
    for (size_t index = 0; index < 1000; index++)
        tk_buffer_printf(&json, "{\"ph\":\"i\",\"name\":\"n\",\"ts\":%zu,\"pid\":1,\"tid\":%s}\n",
                         index, tids[index / 100 % 2]);
    tk_buffer fxt = unit_convert(tk_buffer_str(&json), TRACEKIT_FORMAT_FXT, NULL);
    unit_trace trace =
        read_with_gap(&fxt, ZEROED, offset_of_event(&fxt, 490), offset_of_event(&fxt, 510));
    assert_int_equal(UNIT_COUNT(trace), 489 + 400); /* the next note is at event 600 */
    for (size_t at = 0; at < UNIT_COUNT(trace); at++) {
        const tk_event *event = UNIT_EVENT(trace, at);
        assert_int_equal(event->tid.kind, event->time / 100000 % 2 ? TK_ID_QUOTED : TK_ID_NUMBER);
    }
    unit_trace_free(&trace);
    tk_buffer_free(&fxt);
    tk_buffer_free(&json);
}

UNIT_TEST(after_a_lost_start_the_next_file_is_read)
{
    plan made = {200, 10, SIZE_MAX};
    tk_buffer one = fxt_of(made);
    tk_buffer two = {0};
    tk_buffer_add_str(&two, tk_buffer_str(&one));
    tk_buffer_add_str(&two, tk_buffer_str(&one));
    for (gap_kind kind = ZEROED; kind <= REMOVED; kind++) {
        unit_trace trace = read_with_gap(&two, kind, 0, 1001);
        assert_contains(trace.notices.data, kind == ZEROED ? "hole@0" : "fxt-broken-record@0");
        assert_int_equal(UNIT_COUNT(trace), made.events);
        assert_as_planned(&trace, made);
        unit_trace_free(&trace);
    }
    tk_buffer_free(&two);
    tk_buffer_free(&one);
}

UNIT_TEST(every_flipped_bit_before_a_seal_is_damage)
{
    tk_buffer fxt = fxt_of((plan){6, 2, 3});
    for (size_t bit = 0; bit < (fxt.size - TK_SEAL_SIZE) * 8; bit++) {
        fxt.data[bit / 8] ^= (char)(1 << bit % 8);
        tk_source *reader = tracekit_read_memory(fxt.data, fxt.size, "in", NULL);
        const tracekit_event *event;
        while (tracekit_source_next(reader, &event) == TRACEKIT_OK)
            continue;
        assert_true(tracekit_source_was_damaged(reader) ||
                    tracekit_source_status(reader) == TRACEKIT_ERROR_NOT_A_TRACE);
        tracekit_source_free(reader);
        fxt.data[bit / 8] ^= (char)(1 << bit % 8);
    }
    tk_buffer_free(&fxt);
}

UNIT_TEST(a_seal_is_checked_on_a_pipe_too)
{
    tk_buffer fxt = fxt_of((plan){20000, 2, SIZE_MAX});
    for (int is_flipped = 0; is_flipped <= 1; is_flipped++) {
        fxt.data[offset_of_event(&fxt, 100) + 8] ^= (char)is_flipped;
        unit_trace trace = unit_read(tk_buffer_str(&fxt), 1001, NULL);
        char expected[64];
        snprintf(expected, sizeof expected, "fxt-broken-seal@%zu ", fxt.size - TK_SEAL_SIZE);
        assert_string_equal(trace.notices.data, is_flipped ? expected : "");
        assert_int_equal(UNIT_COUNT(trace), 20000);
        unit_trace_free(&trace);
    }
    tk_buffer_free(&fxt);
}

UNIT_TEST(every_cut_before_the_index_is_reported)
{
    tk_buffer fxt = fxt_of((plan){6, 2, 3});
    tk_sealed_bytes sealed;
    uint64_t index_offset;
    assert_true(tk_fxt_read_tail(fxt.data + fxt.size - TK_TAIL_SIZE, &sealed, &index_offset));
    for (size_t size = offset_of_event(&fxt, 1); size <= index_offset; size += 8) {
        unit_trace trace = unit_read(tk_str_of(fxt.data, size), 0, NULL);
        assert_contains(trace.notices.data, "truncated@");
        unit_trace_free(&trace);
    }

    tk_buffer joined = {0};
    tk_buffer_add(&joined, fxt.data, offset_of_event(&fxt, 4));
    char expected[64];
    snprintf(expected, sizeof expected, "truncated@%zu ", joined.size);
    tk_buffer_add(&joined, fxt.data, fxt.size - TK_SEAL_SIZE); /* as an editor leaves it */
    unit_trace both = unit_read(tk_buffer_str(&joined), 0, NULL);
    assert_string_equal(both.notices.data, expected);
    assert_int_equal(UNIT_COUNT(both), 4 + 6);
    unit_trace_free(&both);
    tk_buffer_free(&joined);
    tk_buffer_free(&fxt);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_framing_is_found_at_any_alignment),
        cmocka_unit_test(events_whose_names_were_in_the_gap_are_counted),
        cmocka_unit_test(strings_are_forgotten_if_the_gap_hides_a_new_table),
        cmocka_unit_test(a_shape_that_may_have_changed_in_the_gap_is_not_used),
        cmocka_unit_test(after_a_lost_start_the_next_file_is_read),
        cmocka_unit_test(every_flipped_bit_before_a_seal_is_damage),
        cmocka_unit_test(a_seal_is_checked_on_a_pipe_too),
        cmocka_unit_test(every_cut_before_the_index_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
