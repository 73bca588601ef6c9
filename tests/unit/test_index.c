/* Sections and their index: windows, workers and damage. */
#include <tracekit/filter.h>
#include <tracekit/merge.h>

#include "formats/fxt/seal.h"
#include "model/threads.h"
#include "sort/sort.h"
#include "support/traces.h"

enum {
    THREADS = 5,
    LAST_TIME = 1000 /* microseconds */
};

typedef struct maker {
    uint64_t seed;
    tk_buffer json;
    bool has_completes;
    bool has_ids;
} maker;

static unsigned pick(maker *make, size_t limit)
{
    return (unsigned)unit_random_below(&make->seed, limit);
}

/* The caller adds further keys, and the closing brace. */
static void start_event(maker *make, char phase, unsigned time, unsigned thread)
{
    tk_buffer_printf(&make->json, ",\n{\"ph\":\"%c\",\"ts\":%u,\"pid\":%u,\"tid\":%u", phase, time,
                     1 + thread % 2, 10 + thread);
}

/* Most are short, and some last for much of the trace. */
static unsigned pick_length(maker *make)
{
    return pick(make, pick(make, 4) ? 12 : LAST_TIME);
}

static void add_spans(maker *make, unsigned thread, unsigned start, unsigned end, unsigned depth)
{
    for (unsigned time = start + pick(make, 30); time < end; time += pick(make, 40)) {
        unsigned length = depth < 2 ? pick(make, end - time + 1) : pick_length(make);
        length = TK_MIN(length, end - time);
        bool is_complete = make->has_completes && pick(make, 2);
        unsigned name = depth * 2 + pick(make, 2);
        start_event(make, is_complete ? 'X' : 'B', time, thread);
        tk_buffer_printf(&make->json, ",\"name\":\"s%u\",\"cat\":\"c%u\"", name, pick(make, 2));
        if (is_complete && pick(make, 60))
            tk_buffer_printf(&make->json, ",\"dur\":%u", length);
        if (make->has_ids && pick(make, 6) == 0)
            tk_buffer_printf(&make->json, ",\"bind_id\":%u,\"flow_%s\":true", 900 + pick(make, 9),
                             pick(make, 2) ? "in" : "out");
        tk_buffer_add_byte(&make->json, '}');
        if (depth < 4)
            add_spans(make, thread, time, time + length, depth + 1);
        time += length;
        if (!is_complete && (!make->has_completes || pick(make, 20))) {
            start_event(make, 'E', time, thread);
            tk_buffer_printf(&make->json, pick(make, 3) ? ",\"name\":\"s%u\"}" : "}", name);
        }
    }
}

static void add_flow(maker *make, unsigned id)
{
    unsigned time = pick(make, LAST_TIME);
    static const char *const shapes[] = {"sf", "sf", "sf", "stf", "sttf", "sff", "s", "f", "tf"};
    for (const char *phase = shapes[pick(make, TK_COUNT(shapes))]; *phase; phase++) {
        start_event(make, *phase, time, pick(make, THREADS));
        tk_buffer_printf(&make->json, ",\"name\":\"go\",\"cat\":\"c0\",\"id\":%u%s}", id,
                         *phase == 'f' && pick(make, 4) ? ",\"bp\":\"e\"" : "");
        time += pick_length(make) / 2;
    }
}

static void add_async(maker *make, unsigned id)
{
    unsigned time = pick(make, LAST_TIME);
    unsigned name = pick(make, 2);
    for (const char *phase = pick(make, 8) ? "bne" : "b"; *phase; phase++) {
        start_event(make, *phase, time, pick(make, THREADS));
        tk_buffer_printf(&make->json, ",\"name\":\"a%u\",\"cat\":\"c1\",\"id\":%u}", name, id);
        time += pick_length(make) / 2;
    }
}

static void add_moments(maker *make)
{
    start_event(make, 'C', pick(make, pick(make, 2) ? 50 : LAST_TIME), pick(make, THREADS));
    tk_buffer_printf(&make->json, ",\"name\":\"n%u\",\"cat\":\"c%u\",\"args\":{\"v%u\":%u}}",
                     pick(make, 3), pick(make, 2), pick(make, 2), pick(make, 3));
    start_event(make, 'i', pick(make, LAST_TIME), pick(make, THREADS + 1));
    tk_buffer_add_text(&make->json, ",\"name\":\"tick\",\"cat\":\"c0\"}");
    start_event(make, "NOOD"[pick(make, 4)], pick(make, LAST_TIME), 0);
    tk_buffer_printf(&make->json, ",\"name\":\"thing\",\"id\":%u}", pick(make, 3));
}

static tk_buffer make_trace(uint64_t seed, bool has_ids)
{
    maker make = {.seed = seed, .has_completes = seed % 3, .has_ids = has_ids};
    tk_buffer_add_text(&make.json, "{\"note\":1,\"traceEvents\":[{\"ph\":\"M\",\"pid\":1,"
                                   "\"name\":\"process_name\",\"args\":{\"name\":\"app\"}}");
    for (unsigned thread = 0; thread < THREADS + 2; thread++) {
        start_event(&make, 'M', 0, thread);
        tk_buffer_printf(&make.json, ",\"name\":\"thread_name\",\"args\":{\"name\":\"t%u\"}}",
                         thread);
        if (thread < THREADS)
            add_spans(&make, thread, 0, LAST_TIME, 0);
    }
    for (unsigned index = 0; has_ids && index < 40; index++) {
        add_flow(&make, 1 + pick(&make, seed % 2 ? 1000 : 25));
        add_async(&make, pick(&make, 25));
        add_moments(&make);
    }
    tk_buffer_add_text(&make.json, "]}");
    return make.json;
}

static tk_buffer random_trace(uint64_t seed)
{
    return make_trace(seed, true);
}

static tk_buffer indexed(const tk_buffer *json, size_t section_events, unsigned jobs,
                         tracekit_compression compression)
{
    tk_options options = unit_options();
    options.section_events = section_events;
    options.jobs = jobs;
    options.compression = compression;
    return unit_convert(tk_buffer_str(json), TRACEKIT_FORMAT_FXT, &options);
}

static tracekit_selection *random_window(uint64_t *seed)
{
    tracekit_selection *selection = tracekit_selection_new();
    int64_t start = (int64_t)unit_random_below(seed, LAST_TIME + 200) * 1000;
    tracekit_selection_set_start(selection, start, (tracekit_origin)unit_random_below(seed, 2));
    tracekit_selection_set_duration(selection, 1000 + (int64_t)unit_random_below(seed, 60) * 1000);
    tracekit_selection_set_must_match(selection, false);
    tracekit_selection_set_clip(selection, unit_random_below(seed, 4) == 0);
    size_t more = unit_random_below(seed, 12);
    if (more == 0)
        tracekit_selection_include(selection, TRACEKIT_PROPERTY_CATEGORY, "c0");
    else if (more == 1)
        tracekit_selection_exclude(selection, TRACEKIT_PROPERTY_THREAD, "t1");
    else if (more == 2)
        tracekit_selection_set_max_depth(selection, 2);
    else if (more == 3)
        tracekit_selection_set_min_duration(selection, 20000);
    else if (more == 4)
        tracekit_selection_during(selection, "s4");
    else if (more == 5)
        tracekit_selection_exclude(selection, TRACEKIT_PROPERTY_ARG, "v0=1");
    else if (more == 6)
        tracekit_selection_set_max_duration(selection, 20000);
    else if (more == 7)
        tracekit_selection_under(selection, "[sa]1");
    else if (more == 8)
        tracekit_selection_launched_during(selection, "s*");
    return selection;
}

static ptrdiff_t give_all(void *context, void *buffer, size_t size)
{
    tk_str *rest = context;
    size = TK_MIN(size, (size_t)rest->size);
    tk_put_bytes(buffer, rest->data, size);
    *rest = tk_str_of(rest->data + size, rest->size - size);
    return (ptrdiff_t)size;
}

UNIT_TEST(a_window_is_the_same_as_through_a_pipe)
{
    for (uint64_t seed = 1; seed <= UNIT_SEEDS(60); seed++) {
        tk_buffer json = random_trace(seed);
        tk_buffer fxt = indexed(&json, 3 + seed % 40, 1,
                                seed % 4 ? TRACEKIT_COMPRESSION_NONE : TRACEKIT_COMPRESSION_ZSTD);
        tk_options options = unit_options();
        options.jobs = seed % 5 ? 1 : 2 + seed % 2 * 4;
        for (uint64_t choice = seed, round = 0; round < 12; round++) {
            tracekit_selection *window = random_window(&choice);
            tk_str rest = tk_buffer_str(&fxt);
            unit_trace piped = unit_collect(
                tracekit_filter(tracekit_read_with(give_all, &rest, "in", NULL), window));
            unit_trace sought = unit_collect(
                tracekit_filter(tracekit_read_memory(fxt.data, fxt.size, "in", &options), window));
            assert_ok(sought.status);
            unit_assert_same(&sought, &piped);
            unit_trace_free(&sought);
            unit_trace_free(&piped);
            tracekit_selection_free(window);
        }
        tk_buffer_free(&fxt);
        tk_buffer_free(&json);
    }
}

static tracekit_source *merged(tk_buffer *inputs, tk_str *pipes, size_t count, uint64_t seed)
{
    tk_options options = unit_options();
    options.jobs = 1 + seed % 2;
    tracekit_merger *merger = tracekit_merger_new(&options);
    tracekit_merger_set_align(merger, seed % 3 ? TRACEKIT_ALIGN_START : TRACEKIT_ALIGN_NONE, NULL);
    for (size_t at = 0; at < count; at++) {
        tracekit_merger_set_shift(merger, at, (int64_t)at * 500);
        if (pipes)
            pipes[at] = tk_buffer_str(&inputs[at]);
        tracekit_merger_add(
            merger, pipes ? tracekit_read_with(give_all, &pipes[at], "in", &options)
                          : tracekit_read_memory(inputs[at].data, inputs[at].size, "in", &options));
    }
    return tracekit_merge(merger);
}

/* The order of ties between threads is free, so this gives them one. */
static void order_ties_by_thread(unit_trace *trace)
{
    for (size_t index = 1; index < UNIT_COUNT(*trace); index++) {
        for (tk_event *event = UNIT_EVENT(*trace, index);
             event > UNIT_EVENT(*trace, 0) && tk_event_is_timed(event - 1) &&
             event[-1].time == event->time &&
             tk_thread_hash(event - 1, 0) > tk_thread_hash(event, 0);
             event--) {
            tk_event earlier = event[-1];
            event[-1] = *event;
            *event = earlier;
        }
    }
}

UNIT_TEST(a_merge_of_sealed_files_is_the_same_as_through_pipes)
{
    for (uint64_t seed = 1; seed <= UNIT_SEEDS(24); seed++) {
        tk_buffer inputs[11];
        tk_str pipes[TK_COUNT(inputs)];
        size_t count = seed % 8 ? 1 + seed % 4 : TK_COUNT(inputs);
        for (size_t at = 0; at < count; at++) {
            tk_buffer json = make_trace(seed * 20 + at, (seed >> at) % 2);
            inputs[at] = indexed(&json, 5 + seed * 9, 1, TRACEKIT_COMPRESSION_NONE);
            tk_buffer_free(&json);
        }
        unit_trace piped = unit_collect(merged(inputs, pipes, count, seed));
        tracekit_source *source = merged(inputs, NULL, count, seed);
        const tracekit_event *event;
        for (uint64_t skipped = 0; skipped < seed % 3 * 100; skipped++)
            tracekit_source_next(source, &event);
        assert_ok(tracekit_source_rewind(source));
        unit_trace streamed = unit_collect(source);
        assert_ok(streamed.status);
        order_ties_by_thread(&streamed);
        order_ties_by_thread(&piped);
        unit_assert_same(&streamed, &piped);
        unit_trace_free(&streamed);
        unit_trace_free(&piped);
        while (count)
            tk_buffer_free(&inputs[--count]);
    }
}

UNIT_TEST(a_window_of_a_merge_is_the_same_as_through_pipes)
{
    for (uint64_t seed = 1; seed <= UNIT_SEEDS(16); seed++) {
        tk_buffer inputs[3];
        tk_str pipes[TK_COUNT(inputs)];
        size_t count = 2 + seed % 2;
        for (size_t at = 0; at < count; at++) {
            tk_buffer json = make_trace(seed * 20 + at, (seed >> at) % 2);
            inputs[at] = indexed(&json, at == 2 ? 100000 : 3 + seed, 1, TRACEKIT_COMPRESSION_NONE);
            tk_buffer_free(&json);
        }
        for (uint64_t choice = seed, round = 0; round < 6; round++) {
            tracekit_selection *window = random_window(&choice);
            unit_trace piped =
                unit_collect(tracekit_filter(merged(inputs, pipes, count, seed), window));
            unit_trace sought =
                unit_collect(tracekit_filter(merged(inputs, NULL, count, seed), window));
            assert_ok(sought.status);
            order_ties_by_thread(&sought);
            order_ties_by_thread(&piped);
            unit_assert_same(&sought, &piped);
            unit_trace_free(&sought);
            unit_trace_free(&piped);
            tracekit_selection_free(window);
        }
        while (count)
            tk_buffer_free(&inputs[--count]);
    }
}

/* One span that holds all, and then one each microsecond. */
static tk_buffer steady_trace(unsigned count)
{
    maker make = {0};
    tk_buffer_add_text(&make.json,
                       "[{\"ph\":\"B\",\"ts\":0,\"pid\":1,\"tid\":10,\"name\":\"main\"}");
    for (unsigned time = 1; time <= count; time++) {
        start_event(&make, 'X', time, 0);
        tk_buffer_printf(&make.json, ",\"dur\":0.5,\"name\":\"step %u\"}", time % 7);
    }
    start_event(&make, 'E', count + 1, 0);
    tk_buffer_add_text(&make.json, "}]");
    return make.json;
}

static unit_trace window_at(const tk_buffer *fxt, int64_t start)
{
    tracekit_selection *window = tracekit_selection_new();
    tracekit_selection_set_start(window, start, TRACEKIT_ORIGIN_TRACE);
    tracekit_selection_set_duration(window, 1000);
    unit_trace trace = unit_collect(
        tracekit_filter(tracekit_read_memory(fxt->data, fxt->size, "in", NULL), window));
    tracekit_selection_free(window);
    return trace;
}

UNIT_TEST(a_window_does_not_read_the_sections_between)
{
    tk_buffer json = steady_trace(1000);
    tk_buffer fxt = indexed(&json, 50, 1, TRACEKIT_COMPRESSION_NONE);
    memset(fxt.data + fxt.size / 5, 0, fxt.size / 5);
    unit_trace late = window_at(&fxt, 800000);
    assert_lines(&late,
                 "0.000us 1:10 B main\n800.000us 1:10 X step 2 (500ns)\n1001.000us 1:10 E\n");
    assert_string_equal(late.notices.data, "");
    unit_trace_free(&late);
    tk_buffer_free(&fxt);
    tk_buffer_free(&json);
}

UNIT_TEST(a_late_window_has_each_begin_that_never_ends)
{
    maker make = {0};
    tk_buffer_add_text(&make.json,
                       "[{\"ph\":\"B\",\"ts\":0,\"pid\":1,\"tid\":10,\"name\":\"open\"}");
    for (unsigned time = 1; time <= 1000; time++) {
        start_event(&make, time % 10 ? 'i' : 'B', time, 0);
        tk_buffer_printf(&make.json, ",\"name\":\"%s\"}", time % 10 ? "tick" : "open");
    }
    tk_buffer_add_text(&make.json, "]");
    tracekit_selection *window = tracekit_selection_new();
    tracekit_selection_set_start(window, 985000, TRACEKIT_ORIGIN_TRACE);
    tracekit_selection_set_duration(window, 1000);
    tk_options options = unit_options();
    for (options.jobs = 1; options.jobs <= 4; options.jobs++) {
        tk_buffer fxt =
            indexed(&make.json, 7, 1,
                    options.jobs % 2 ? TRACEKIT_COMPRESSION_NONE : TRACEKIT_COMPRESSION_ZSTD);
        unit_trace late = unit_collect(
            tracekit_filter(tracekit_read_memory(fxt.data, fxt.size, "in", &options), window));
        assert_ok(late.status);
        assert_int_equal(UNIT_COUNT(late), 100);
        for (size_t at = 0; at < 99; at++)
            assert_int_equal(UNIT_EVENT(late, at)->time, at * 10000);
        assert_int_equal(UNIT_EVENT(late, 99)->time, 985000);
        unit_trace_free(&late);
        tk_buffer_free(&fxt);
    }
    tracekit_selection_free(window);
    tk_buffer_free(&make.json);
}

UNIT_TEST(damage_shows_in_a_section_that_is_only_skimmed)
{
    tk_buffer json = steady_trace(1000);
    tk_buffer fxt = indexed(&json, 50, 1, TRACEKIT_COMPRESSION_NONE);
    for (size_t at = 8; at < fxt.size / 30; at++) {
        fxt.data[at] ^= 4;
        unit_trace late = window_at(&fxt, 800000);
        assert_contains(late.notices.data, "fxt-broken-seal@");
        unit_trace_free(&late);
        fxt.data[at] ^= 4;
    }
    tk_buffer_free(&fxt);
    tk_buffer_free(&json);
}

UNIT_TEST(a_window_of_a_merge_does_not_read_the_sections_between)
{
    tk_buffer json = steady_trace(4000);
    tk_buffer fxt = indexed(&json, 50, 1, TRACEKIT_COMPRESSION_NONE);
    memset(fxt.data + fxt.size / 2, 0, fxt.size / 10);
    tracekit_selection *window = tracekit_selection_new();
    tracekit_selection_set_start(window, 3800000, TRACEKIT_ORIGIN_TRACE);
    tracekit_selection_set_duration(window, 1000);
    tracekit_source *filter = tracekit_filter(merged((tk_buffer[]){fxt, fxt}, NULL, 2, 6), window);
    const tracekit_event *event;
    size_t spans = 0;
    while (tracekit_source_next(filter, &event) == TRACEKIT_OK)
        spans += event->phase == 'X';
    assert_int_equal(spans, 2);
    assert_false(tracekit_source_was_damaged(filter));
    assert_int_equal(tracekit_filter_total(filter) - tracekit_filter_kept(filter), 2 * 3999);
    tracekit_source_free(filter);
    tracekit_selection_free(window);
    tk_buffer_free(&fxt);
    tk_buffer_free(&json);
}

UNIT_TEST(damage_costs_one_section_at_most)
{
    tk_buffer json = steady_trace(1000);
    tk_buffer fxt = indexed(&json, 50, 1, TRACEKIT_COMPRESSION_NONE);
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        char *byte = fxt.data + 8 + unit_random_below(&seed, fxt.size - fxt.size / 8);
        char flip = (char)(1 << unit_random_below(&seed, 8));
        *byte = (char)(*byte ^ flip);
        unit_trace trace = unit_read(tk_buffer_str(&fxt), 0, NULL);
        assert_contains(trace.notices.data, "fxt-broken-seal@");
        assert_in_range(UNIT_COUNT(trace), 1002 - 50, 1002 + 50);
        unit_trace_free(&trace);
        *byte = (char)(*byte ^ flip);
    }
    tk_buffer_free(&fxt);
    tk_buffer_free(&json);
}

/* Adds a note of a kind that is not assigned, and seals the file again. */
UNIT_TEST(an_index_that_a_later_version_has_extended_still_serves)
{
    tk_buffer json = steady_trace(1000);
    tk_buffer fxt = indexed(&json, 50, 1, TRACEKIT_COMPRESSION_NONE);
    tk_sealed_bytes sealed;
    uint64_t offset;
    assert_true(tk_fxt_read_tail(fxt.data + fxt.size - TK_TAIL_SIZE, &sealed, &offset));
    fxt.size -= TK_TAIL_SIZE;
    tk_fxt_add_extension(&fxt, 200, TK_STR("\xff\xff\xff"));
    sealed = (tk_sealed_bytes){0};
    tk_sealed_bytes_add(&sealed, fxt.data, fxt.size);
    tk_fxt_add_tail(&fxt, sealed, offset);

    memset(fxt.data + fxt.size / 5, 0, fxt.size / 5); /* which only the index leads past */
    unit_trace late = window_at(&fxt, 800000);
    assert_int_equal(UNIT_COUNT(late), 3);
    assert_string_equal(late.notices.data, "");
    unit_trace_free(&late);
    tk_buffer_free(&fxt);
    tk_buffer_free(&json);
}

UNIT_TEST(jobs_change_no_byte_and_no_event)
{
    for (uint64_t seed = 1; seed <= UNIT_SEEDS(12); seed++) {
        tk_buffer json = seed % 2 ? random_trace(seed) : unit_random_json_of(seed, 3000, 20);
        size_t section_events = seed * seed * 9;
        tk_buffer serial = indexed(&json, section_events, 1, TRACEKIT_COMPRESSION_NONE);
        unit_trace expected = unit_read(tk_buffer_str(&serial), 1 << 20, NULL);
        for (unsigned jobs = 2; jobs <= 6; jobs += 2) {
            tk_buffer parallel = indexed(&json, section_events, jobs, TRACEKIT_COMPRESSION_NONE);
            assert_true(tk_str_equal(tk_buffer_str(&parallel), tk_buffer_str(&serial)));
            tk_options options = unit_options();
            options.jobs = jobs;
            unit_trace decoded = unit_read(tk_buffer_str(&serial), 0, &options);
            unit_assert_same(&decoded, &expected);
            unit_trace_free(&decoded);
            tk_buffer_free(&parallel);
        }
        unit_trace_free(&expected);
        tk_buffer_free(&serial);
        tk_buffer_free(&json);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_is_the_same_as_through_a_pipe),
        cmocka_unit_test(a_merge_of_sealed_files_is_the_same_as_through_pipes),
        cmocka_unit_test(a_window_does_not_read_the_sections_between),
        cmocka_unit_test(a_window_of_a_merge_is_the_same_as_through_pipes),
        cmocka_unit_test(a_window_of_a_merge_does_not_read_the_sections_between),
        cmocka_unit_test(a_late_window_has_each_begin_that_never_ends),
        cmocka_unit_test(damage_shows_in_a_section_that_is_only_skimmed),
        cmocka_unit_test(damage_costs_one_section_at_most),
        cmocka_unit_test(an_index_that_a_later_version_has_extended_still_serves),
        cmocka_unit_test(jobs_change_no_byte_and_no_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
