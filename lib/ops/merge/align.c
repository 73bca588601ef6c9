#include "ops/merge/align.h"

#include <stdio.h>

#include "base/time_text.h"
#include "model/notice.h"

enum {
    MAX_NAMED = 8,
    MAX_NAME = 160
};

static tk_merge_input *end_of(const tk_merge_inputs *inputs)
{
    return inputs->items + inputs->count;
}

/* Inputs without a base start at `start`. */
static void align_inputs_without_base(const tk_options *options, tk_merge_inputs *inputs,
                                      int64_t start)
{
    char names[MAX_NAMED * (MAX_NAME + 2) + 64];
    int size = 0;
    size_t count = 0;
    for (tk_merge_input *input = inputs->items; input < end_of(inputs); input++) {
        if (input->has_base || !tk_input_has_times(input))
            continue;
        input->shift = tk_subtract_clamped(start, input->first);
        if (count++ < MAX_NAMED)
            size += snprintf(names + size, sizeof names - (size_t)size, "%s%.*s", size ? ", " : "",
                             MAX_NAME, input->name);
    }
    if (count > MAX_NAMED)
        (void)snprintf(names + size, sizeof names - (size_t)size, " and %zu more",
                       count - MAX_NAMED);
    if (count > 0)
        tk_notify(options, TRACEKIT_NOTICE_WARNING, "merge-no-base", NULL,
                  "no wall-clock base in %s; %s with the earliest input, so align by a marker or "
                  "add a shift for true times",
                  names, count == 1 ? "it starts" : "they start");
}

/* The least base becomes the output's, so the order and grouping of merges make no difference. */
static bool align_by_bases(const tk_options *options, tk_merge_inputs *inputs)
{
    bool any = false;
    int64_t least = INT64_MAX;
    for (tk_merge_input *input = inputs->items; input < end_of(inputs); input++) {
        any |= input->has_base;
        if (input->has_base)
            least = TK_MIN(least, input->base);
    }
    if (!any)
        return false;
    int64_t start = INT64_MAX;
    for (tk_merge_input *input = inputs->items; input < end_of(inputs); input++) {
        if (!input->has_base)
            continue;
        input->shift = tk_subtract_clamped(input->base, least);
        if (tk_input_has_times(input))
            start = TK_MIN(start, tk_add_clamped(input->first, input->shift));
    }
    align_inputs_without_base(options, inputs, start == INT64_MAX ? 0 : start);
    return true;
}

static void align_starts(tk_merge_inputs *inputs)
{
    for (tk_merge_input *input = inputs->items; input < end_of(inputs); input++) {
        if (tk_input_has_times(input))
            input->shift = tk_subtract_clamped(0, input->first);
    }
}

/* Markers move to the latest one, which makes no time negative. */
static void align_markers(tk_merge_inputs *inputs)
{
    int64_t latest = INT64_MIN;
    for (tk_merge_input *input = inputs->items; input < end_of(inputs); input++)
        latest = TK_MAX(latest, input->marker);
    for (tk_merge_input *input = inputs->items; input < end_of(inputs); input++)
        input->shift = tk_subtract_clamped(latest, input->marker);
}

static void report_alignment(const tracekit_merger *merger, tk_merge_inputs *inputs, const char *by)
{
    const tk_merge_input *farthest = inputs->items;
    for (tk_merge_input *input = inputs->items; input < end_of(inputs); input++) {
        if (tk_zigzag(input->shift) > tk_zigzag(farthest->shift))
            farthest = input;
    }
    tk_str marker = merger->align == TRACEKIT_ALIGN_MARKER ? merger->marker : TK_STR("");
    if (farthest->shift == 0)
        tk_notify(&merger->options, TRACEKIT_NOTICE_INFO, "merge-aligned", NULL,
                  "aligned the inputs by %s%.*s; no time had to move", by, TK_STR_ARGS(marker));
    else
        tk_notify(&merger->options, TRACEKIT_NOTICE_INFO, "merge-aligned", NULL,
                  "aligned the inputs by %s%.*s; %s moved the most, by %s", by, TK_STR_ARGS(marker),
                  farthest->name, tk_duration_text(farthest->shift).text);
}

static tracekit_status find_shifts(const tracekit_merger *merger, tk_merge_inputs *inputs,
                                   tk_sync_points *points, tk_error *error)
{
    switch (merger->align) {
    case TRACEKIT_ALIGN_AUTO:
        if (align_by_bases(&merger->options, inputs))
            report_alignment(merger, inputs, "the wall clock");
        else
            tk_notify(&merger->options, TRACEKIT_NOTICE_INFO, "merge-unaligned", NULL,
                      "no input declares a wall-clock base, so their times were left as they are");
        break;
    case TRACEKIT_ALIGN_START:
        align_starts(inputs);
        report_alignment(merger, inputs, "their starts");
        break;
    case TRACEKIT_ALIGN_MARKER:
        align_markers(inputs);
        report_alignment(merger, inputs, "the marker ");
        break;
    case TRACEKIT_ALIGN_SYNC:
        TK_TRY(tk_sync_align(points, inputs, error));
        report_alignment(merger, inputs, "their clock-sync events");
        break;
    case TRACEKIT_ALIGN_NONE:
        break;
    }
    return TRACEKIT_OK;
}

static tracekit_status add_wanted_shift(const tk_options *options, tk_merge_input *input,
                                        tk_error *error)
{
    input->shift = tk_add_clamped(input->shift, input->wanted_shift);
    if (!tk_input_has_times(input) || input->shift == 0)
        return TRACEKIT_OK;
    int64_t first;
    int64_t last;
    if (input->shift == INT64_MAX || input->shift == INT64_MIN ||
        __builtin_add_overflow(input->first, input->shift, &first) ||
        __builtin_add_overflow(input->last, input->shift, &last))
        return tk_fail(error, TRACEKIT_ERROR_LIMIT,
                       "%s: moved by %s, its times would not fit in 64 bits of nanoseconds; align "
                       "it in another way",
                       input->name, tk_duration_text(input->shift).text);
    if (first < 0 && input->first >= 0)
        tk_notify(options, TRACEKIT_NOTICE_WARNING, "merge-negative-time", input->name,
                  "the shift makes it start at %s, and viewers drop negative times; shift the "
                  "other inputs forward instead",
                  tk_duration_text(first).text);
    return TRACEKIT_OK;
}

tracekit_status tk_align_inputs(const tracekit_merger *merger, tk_merge_inputs *inputs,
                                tk_sync_points *points, tk_merged_base *base, tk_error *error)
{
    /* A steady clock says nothing about the wall clock, so beside one it is as good as none. */
    bool has_unix_base = false;
    for (tk_merge_input *input = inputs->items; input < end_of(inputs); input++)
        has_unix_base |= input->has_base && !input->is_steady;
    for (tk_merge_input *input = inputs->items; has_unix_base && input < end_of(inputs); input++)
        input->has_base &= !input->is_steady;

    TK_TRY(find_shifts(merger, inputs, points, error));
    *base = (tk_merged_base){0};
    for (tk_merge_input *input = inputs->items; input < end_of(inputs); input++) {
        if (input->has_base && !base->known)
            *base = (tk_merged_base){.known = true,
                                     .is_steady = input->is_steady,
                                     .time = tk_subtract_clamped(input->base, input->shift)};
        TK_TRY(add_wanted_shift(&merger->options, input, error));
    }
    return TRACEKIT_OK;
}
