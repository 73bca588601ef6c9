/* The operations and reports, on whatever can be read: they survive it and keep their promises. */
#include <stdio.h>
#include <string.h>

#include <tracekit/gpu.h>
#include <tracekit/overview.h>
#include <tracekit/redact.h>
#include <tracekit/repair.h>
#include <tracekit/validate.h>

#include "base/str.h"
#include "fuzz.h"
#include "model/system_trace.h"

static bool has_forged_seal;
static bool has_kept_backwards_flow; /* the repair at hand has said so */

static tracekit_source *source_of(bytes trace)
{
    return tracekit_read_memory(trace.data, trace.size, "input", NULL);
}

static void require_fair_end(tracekit_status status, const char *operation)
{
    REQUIRE(status == TRACEKIT_OK || status == TRACEKIT_ERROR_LIMIT ||
                status == TRACEKIT_ERROR_MISSING,
            "an operation works or says what it lacks", operation);
}

/* Frees the source. Gives JSON that the caller frees, or no data if the operation refused. */
static bytes result_of(tracekit_source *source, const char *operation)
{
    tracekit_options *options = tracekit_options_new();
    tracekit_options_set_format(options, TRACEKIT_FORMAT_JSON);
    bytes json;
    require_fair_end(write_bytes(source, options, &json), operation);
    tracekit_options_free(options);
    /* A result that is out of order would get a seal that is false. Text keeps its own. */
    if (json.data && !contains(json, TK_SYSTEM_MEMBER))
        REQUIRE(!read_own_output(json).is_unsorted || has_forged_seal, "results are sorted",
                operation);
    return json;
}

static bool take_report(void *context, const void *data, size_t size)
{
    (void)context;
    REQUIRE(!memchr(data, '\033', size), "no escape sequence reaches a terminal", "report");
    return true;
}

/* With a promise, a trace that does not pass breaks it. */
static bool validates(bytes trace, bool strict, const char *promise)
{
    tracekit_validator *validator = tracekit_validator_new();
    tracekit_validator_set_strict(validator, strict);
    /* Repair cannot know true times, and a cut may leave a few events far from the rest. */
    tracekit_validator_set_severity(validator, "stray-time", TRACEKIT_SEVERITY_IGNORED);
    if (has_kept_backwards_flow)
        tracekit_validator_set_severity(validator, "flow-backwards", TRACEKIT_SEVERITY_IGNORED);
    require_fair_end(tracekit_validator_add(validator, source_of(trace)), "validate");
    bool passed = tracekit_validator_passed(validator);
    static const tracekit_layout_format formats[] = {TRACEKIT_LAYOUT_TEXT, TRACEKIT_LAYOUT_JSON,
                                                     TRACEKIT_LAYOUT_SARIF, TRACEKIT_LAYOUT_JUNIT,
                                                     TRACEKIT_LAYOUT_GITHUB};
    tracekit_layout *layout = tracekit_layout_new();
    tracekit_layout_set_format(layout, formats[trace.size % (sizeof formats / sizeof *formats)]);
    require_fair_end(tracekit_validator_write(validator, layout, take_report, NULL), "validate");
    tracekit_layout_free(layout);
    if (promise && !passed)
        tracekit_validator_write(validator, NULL, tracekit_to_stream, stderr);
    REQUIRE(passed || !promise, promise, "the findings are above");
    tracekit_validator_free(validator);
    return passed;
}

static size_t count_timed(bytes trace)
{
    size_t count = 0;
    tracekit_source *source = source_of(trace);
    const tracekit_event *event;
    while (tracekit_source_next(source, &event) == TRACEKIT_OK)
        count += tracekit_event_has_time(event) &&
                 tracekit_event_phase(event) != TRACEKIT_PHASE_METADATA;
    tracekit_source_free(source);
    return count;
}

static void merge(bytes trace, size_t variant)
{
    tracekit_merger *merger = tracekit_merger_new(NULL);
    tracekit_merger_set_align(merger, (tracekit_align)(variant % 5), "mark");
    /* With their ids kept, the uses of both copies are one flow, which only one of them can end. */
    bool has_uses = digest_of(trace, 0, 1).has_unsettled_flows;
    tracekit_merger_set_keep_ids(merger, variant % 7 == 0 && !has_uses);
    tracekit_merger_set_shift(merger, 1, (int64_t)(variant % 3) * 1500);
    tracekit_merger_add(merger, source_of(trace));
    tracekit_merger_add(merger, source_of(trace));
    bytes merged = result_of(tracekit_merge(merger), "merge");
    /* An id that only one slice uses is no flow, and any sort leaves that use out. */
    bytes settled = has_uses ? result_of(source_of(trace), "convert") : (bytes){0};
    REQUIRE(!merged.data || count_timed(merged) == 2 * count_timed(settled.data ? settled : trace),
            "merge loses nothing", "");
    free_bytes(settled);
    free_bytes(merged);
}

static bytes filtered(bytes trace, size_t variant)
{
    tracekit_selection *selection = tracekit_selection_new();
    if (variant & 1)
        tracekit_selection_include(selection, TRACEKIT_PROPERTY_CATEGORY, "?");
    if (variant & 2)
        tracekit_selection_set_start(selection, 5000, TRACEKIT_ORIGIN_TRACE);
    if (variant & 4)
        tracekit_selection_set_end(selection, 20000, TRACEKIT_ORIGIN_TRACE);
    if (variant & 8)
        tracekit_selection_set_min_duration(selection, 3000);
    if (variant % 3 == 0)
        tracekit_selection_set_max_depth(selection, 1);
    if (variant % 5 == 0)
        tracekit_selection_during(selection, "*e*");
    if (variant % 7 == 0)
        tracekit_selection_under(selection, "*e*");
    if (variant % 7 < 2 && variant & 32)
        tracekit_selection_launched_during(selection, "*");
    if (variant % 11 == 0)
        tracekit_selection_set_max_duration(selection, 9000);
    tracekit_selection_set_clip(selection, variant & 16 && variant & 6);
    bytes kept = result_of(tracekit_filter(source_of(trace), selection), "filter");
    tracekit_selection_free(selection);
    return kept;
}

static void filter(bytes trace, size_t variant)
{
    bytes kept = filtered(trace, variant);
    /* As JSON, since a binary trace is judged by what it shows, and not by its notes. */
    bytes whole = result_of(source_of(trace), "convert");
    if (kept.data && whole.data && validates(whole, false, NULL))
        validates(kept, false, "what validates still does after a filter");
    free_bytes(whole);
    free_bytes(kept);
}

static void split(bytes trace, size_t variant)
{
    enum {
        MOST_PIECES = 4
    };
    tracekit_splitter *splitter =
        variant % 4 == 0   ? tracekit_split_each(source_of(trace), "*e*", TRACEKIT_SYNTAX_GLOB)
        : variant % 3 == 0 ? tracekit_split_every(source_of(trace), 10000)
        : variant % 3 == 1 ? tracekit_split_by(source_of(trace), TRACEKIT_PROPERTY_THREAD)
                           : tracekit_split_to_size(source_of(trace), 2000, TRACEKIT_FORMAT_JSON);
    tracekit_source *piece;
    for (int count = 0; count < MOST_PIECES && (piece = tracekit_splitter_next(splitter)); count++)
        free_bytes(result_of(piece, "split"));
    require_fair_end(tracekit_splitter_status(splitter), tracekit_splitter_message(splitter));
    tracekit_splitter_free(splitter);
}

static void note_kept_flow(void *context, const tracekit_notice *notice)
{
    (void)context;
    has_kept_backwards_flow |= tracekit_notice_level(notice) == TRACEKIT_NOTICE_WARNING &&
                               strcmp(tracekit_notice_rule(notice), "flow-backwards") == 0;
}

static void repair(bytes trace, size_t variant)
{
    (void)variant;
    validates(trace, false, NULL);
    tracekit_options *options = tracekit_options_new();
    tracekit_options_set_notice_handler(options, note_kept_flow, NULL);
    tracekit_source *source = tracekit_read_memory(trace.data, trace.size, "input", options);
    tracekit_options_free(options);
    bytes repaired = result_of(tracekit_repair(source, TRACEKIT_FORMAT_JSON), "repair");
    if (repaired.data)
        validates(repaired, true, "a repaired trace validates");
    has_kept_backwards_flow = false;
    free_bytes(repaired);
}

static void redact(bytes trace, size_t variant)
{
    tracekit_source *source = tracekit_redact(source_of(trace), 1 + (unsigned)(variant % 3));
    if (variant & 1)
        tracekit_redact_matches(source, "[a-e].");
    free_bytes(result_of(source, "redact"));
}

static void report(bytes trace, size_t variant)
{
    tracekit_layout *layout = tracekit_layout_new();
    tracekit_layout_set_width(layout, variant % 120);
    if (variant % 3 == 0)
        tracekit_layout_set_format(layout, TRACEKIT_LAYOUT_JSON);
    tracekit_info *info = tracekit_info_read(source_of(trace));
    require_fair_end(tracekit_info_write(info, layout, take_report, NULL), "info");
    tracekit_info_free(info);

    tracekit_overview *overview =
        variant & 4 ? tracekit_overview_read_window(source_of(trace), 0, (int64_t)variant << 12)
                    : tracekit_overview_read(source_of(trace));
    require_fair_end(tracekit_overview_write(overview, NULL, take_report, NULL), "overview");
    tracekit_overview_free(overview);

    tracekit_spans *spans = tracekit_spans_new();
    tracekit_spans_keep_arg(spans, variant & 2 ? "*" : "i");
    tracekit_spans_set_sort(spans, (tracekit_span_order)(variant % 4));
    tracekit_spans_fold(spans, variant & 4 ? "templates" : variant & 8 ? "numbers" : "addresses");
    tracekit_spans_add(spans, source_of(trace));
    require_fair_end(tracekit_spans_write(spans, layout, take_report, NULL), "spans");
    tracekit_spans_free(spans);

    tracekit_stats *stats = tracekit_stats_new();
    if (variant & 1)
        tracekit_stats_set_keep_stacks(stats, true);
    if (variant & 2)
        tracekit_stats_group_by(stats, "arg:i");
    tracekit_stats_add(stats, source_of(trace));
    require_fair_end(tracekit_stats_write(stats, layout, take_report, NULL), "stats");
    if (variant & 1) {
        tracekit_layout_set_format(layout, TRACEKIT_LAYOUT_SVG);
        require_fair_end(tracekit_stats_write(stats, layout, take_report, NULL), "flame graph");
        tracekit_layout_set_format(layout, TRACEKIT_LAYOUT_TEXT);
    }
    tracekit_stats_free(stats);

    tracekit_gpu *gpu = tracekit_gpu_new();
    for (size_t copies = 1 + variant % 2; copies--;)
        tracekit_gpu_add(gpu, source_of(trace));
    require_fair_end(tracekit_gpu_write(gpu, layout, take_report, NULL), "gpu");
    tracekit_gpu_free(gpu);
    tracekit_layout_free(layout);
}

/* A forged seal may spoil the results of those who trust it, but nothing worse. */
static void forge_seal(bytes trace, size_t variant)
{
    if (!tk_str_starts_with(tk_str_of(trace.data, trace.size), TK_STR("\x10\x00\x04")))
        return;
    bytes forged = with_forged_index(trace);
    if (digest_of(forged, 0, 1).status == TRACEKIT_OK) {
        has_forged_seal = true;
        free_bytes(filtered(forged, variant));
        split(forged, variant);
        report(forged, variant);
        has_forged_seal = false;
    }
    free_bytes(forged);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const operations[])(bytes, size_t) = {merge,  filter, split,     repair,
                                                        redact, report, forge_seal};
    bytes trace = {data, size};
    digest original = digest_of(trace, 0, 1);
    if (original.status != TRACEKIT_OK)
        return 0;
    /* The events choose the settings, so that a finding repeats. */
    for (size_t index = 0; index < sizeof operations / sizeof *operations; index++)
        operations[index](trace, (size_t)(original.in_order >> 40));
    return 0;
}
