#include "ops/merge/merger.h"

#include <stdlib.h>

tracekit_merger *tracekit_merger_new(const tracekit_options *options)
{
    tracekit_merger *merger = calloc(1, sizeof *merger);
    if (merger) {
        merger->options = *tk_options_or_default(options);
        merger->options.keep_order = false;
        merger->settings = TK_WORD_MAP_OF(tk_input_settings);
    }
    return merger;
}

static void add_candidate(tracekit_merger *merger, tk_source *input, bool optional)
{
    if (merger && input && TK_PUSH(merger->candidates, (tk_candidate){input, optional}))
        return;
    tracekit_source_free(input);
    if (merger)
        tk_fail_memory(&merger->error);
}

void tracekit_merger_add(tracekit_merger *merger, tracekit_source *input)
{
    add_candidate(merger, input, false);
}

void tracekit_merger_add_if_trace(tracekit_merger *merger, tracekit_source *input)
{
    add_candidate(merger, input, true);
}

static tk_str copy_text(tracekit_merger *merger, const char *text)
{
    tk_str copy = tk_arena_copy(&merger->texts, tk_str_from(text ? text : ""));
    if (merger->texts.failed)
        tk_fail_memory(&merger->error);
    return copy;
}

void tracekit_merger_set_align(tracekit_merger *merger, tracekit_align align, const char *marker)
{
    if (!merger)
        return;
    if ((unsigned)align > TRACEKIT_ALIGN_SYNC)
        tk_fail(&merger->error, TRACEKIT_ERROR_USAGE, "%d is not a way to align traces",
                (int)align);
    if (align == TRACEKIT_ALIGN_MARKER && (!marker || !*marker))
        tk_fail(&merger->error, TRACEKIT_ERROR_USAGE, "aligning by a marker needs its name");
    merger->align = align;
    merger->marker = copy_text(merger, marker);
}

void tracekit_merger_set_keep_ids(tracekit_merger *merger, bool keep_ids)
{
    if (merger)
        merger->keep_ids = keep_ids;
}

static tk_input_settings *settings_of(tracekit_merger *merger, size_t index)
{
    if (!merger)
        return NULL;
    tk_input_settings *settings = tk_word_map_get(&merger->settings, index, NULL);
    if (!settings)
        tk_fail_memory(&merger->error);
    return settings;
}

void tracekit_merger_set_label(tracekit_merger *merger, size_t index, const char *label)
{
    tk_input_settings *settings = settings_of(merger, index);
    if (settings)
        settings->label = copy_text(merger, label);
}

void tracekit_merger_set_shift(tracekit_merger *merger, size_t index, int64_t nanoseconds)
{
    tk_input_settings *settings = settings_of(merger, index);
    if (settings)
        settings->shift = nanoseconds;
}

void tracekit_merger_free(tracekit_merger *merger)
{
    if (!merger)
        return;
    for (size_t index = 0; index < merger->candidates.count; index++)
        tracekit_source_free(merger->candidates.items[index].source);
    free(merger->candidates.items);
    tk_word_map_free(&merger->settings);
    tk_arena_free(&merger->texts);
    free(merger);
}
