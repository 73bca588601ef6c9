#include "analysis/spans/spans.h"

#include <stdlib.h>

tracekit_spans *tracekit_spans_new(void)
{
    tk_spans *spans = calloc(1, sizeof *spans);
    if (spans) {
        spans->budget.limit = SIZE_MAX; /* until a source brings its own */
        spans->arena.budget = &spans->budget;
    }
    return spans;
}

static tracekit_status check_unused(tk_spans *spans, const char *call)
{
    TK_TRY(tracekit_spans_status(spans));
    if (spans->input_count)
        return tk_fail(&spans->error, TRACEKIT_ERROR_USAGE, "%s must come before the first trace",
                       call);
    return TRACEKIT_OK;
}

static tracekit_status keep_arg(tk_spans *spans, const char *key)
{
    if (!key || !*key)
        return tk_fail(&spans->error, TRACEKIT_ERROR_USAGE, "the key of an argument is empty");
    for (size_t at = 0; at < spans->args.keys.count; at++) {
        if (tk_str_equal(spans->args.keys.items[at], tk_str_from(key)))
            return tk_fail(&spans->error, TRACEKIT_ERROR_USAGE, "the argument '%s' is chosen twice",
                           key);
    }
    tk_str copy = tk_arena_copy(&spans->arena, tk_str_from(key));
    if (spans->arena.failed || !tk_span_args_keep(&spans->args, copy))
        return tk_fail_memory(&spans->error);
    return TRACEKIT_OK;
}

void tracekit_spans_keep_arg(tracekit_spans *spans, const char *key)
{
    if (check_unused(spans, __func__) == TRACEKIT_OK)
        keep_arg(spans, key);
}

void tracekit_spans_fold(tracekit_spans *spans, const char *rule)
{
    if (check_unused(spans, __func__) == TRACEKIT_OK)
        tk_folding_add(&spans->folding, rule, &spans->error);
}

void tracekit_spans_set_demangle(tracekit_spans *spans, bool demangle)
{
    if (check_unused(spans, __func__) == TRACEKIT_OK)
        tk_folding_set_demangle(&spans->folding, demangle, &spans->error);
}

tracekit_status tracekit_spans_add(tracekit_spans *spans, tracekit_source *source)
{
    if (spans && !source)
        tk_fail_memory(&spans->error);
    if (spans && source && !spans->error.status && spans->input_count++ == 0)
        tk_store_start(&spans->store, &source->options, &spans->error);
    if (!spans || !source || spans->error.status) {
        tracekit_source_free(source);
        return tracekit_spans_status(spans);
    }
    tracekit_spans_rewind(spans);
    return tk_spans_collect(spans, source);
}

uint64_t tracekit_spans_count(const tracekit_spans *spans)
{
    return spans && !spans->error.status ? spans->store.count : 0;
}

void tracekit_spans_set_sort(tracekit_spans *spans, tracekit_span_order order)
{
    if (!spans)
        return;
    if ((unsigned)order > TRACEKIT_SPANS_BY_CPU)
        tk_fail(&spans->error, TRACEKIT_ERROR_USAGE, "there is no order of spans %d", (int)order);
    spans->order = order;
    spans->has_order = true;
    tracekit_spans_rewind(spans);
}

tracekit_status tracekit_spans_next(tracekit_spans *spans, const tracekit_span **span)
{
    const tk_span *next = spans ? tk_spans_next(spans) : NULL;
    if (span)
        *span = next;
    TK_TRY(tracekit_spans_status(spans));
    return next ? TRACEKIT_OK : TRACEKIT_EOF;
}

void tracekit_spans_rewind(tracekit_spans *spans)
{
    if (!spans)
        return;
    tk_span_cursor_free(&spans->cursor);
    spans->cursor.order = spans->order;
}

tracekit_status tracekit_spans_write(tracekit_spans *spans, const tracekit_layout *layout,
                                     tracekit_write_callback write, void *context)
{
    TK_TRY(tracekit_spans_status(spans));
    tk_error error = {0}; /* apart, since a worker may be reading the spans */
    tk_page page = tk_page_open(layout, write, context, &error);
    tracekit_spans_rewind(spans);
    spans->cursor.top = page.layout.top;
    if (page.layout.top && !spans->has_order)
        spans->cursor.order = TRACEKIT_SPANS_BY_DURATION;
    tk_spans_write_rows(spans, &page);
    tracekit_spans_rewind(spans);
    tk_page_close(&page);
    return tk_fail_like(&spans->error, &error);
}

tracekit_status tracekit_spans_status(const tracekit_spans *spans)
{
    return spans ? spans->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_spans_message(const tracekit_spans *spans)
{
    return spans ? spans->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_spans_free(tracekit_spans *spans)
{
    if (!spans)
        return;
    tk_span_cursor_free(&spans->cursor);
    tk_store_free(&spans->store);
    tk_span_args_free(&spans->args);
    tk_folding_free(&spans->folding);
    tk_arena_free(&spans->arena);
    free(spans);
}
