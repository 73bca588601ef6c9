/* Giving the stored spans in the order that was asked for. */
#include <stdlib.h>

#include "analysis/spans/spans.h"
#include "base/min_heap.h"
#include "sort/sort.h"

/* A span passes through the sort as an event with these arguments. */
enum {
    FIGURES,
    NAME,
    CATEGORY,
    BEGIN_ARGS,
    END_ARGS,
    PARTS
};

/* Up to this top, only spans that are among the largest so far are sorted. */
enum {
    MOST_RANKED = 1 << 18
};

static int64_t value_of(const tk_span *span, tracekit_span_order order)
{
    return order == TRACEKIT_SPANS_BY_DURATION ? span->duration
           : order == TRACEKIT_SPANS_BY_SELF   ? span->self
                                               : span->cpu;
}

static tk_arg part_of(tk_str bytes)
{
    return tk_arg_of_text(TK_STR(""), TRACEKIT_TYPE_BLOB, bytes);
}

/* Text in the dictionary stays where it is. */
static tk_arg part_of_text(tk_span_text text)
{
    return part_of(text.index == TK_MAP_ABSENT ? text.text : TK_STR(""));
}

static bool add_to_batch(tk_batch *batch, const tk_span *span, int64_t value)
{
    tk_arg parts[PARTS] = {part_of(tk_str_of((const char *)span, sizeof *span)),
                           part_of_text(span->name), part_of_text(span->category),
                           part_of(span->begin_args), part_of(span->end_args)};
    tk_event holder = {.flags = TK_HAS_ARGS, .args = parts, .arg_count = PARTS};
    return tk_batch_add_copy(batch, &holder) && TK_PUSH(batch->keys, 0 - (uint64_t)value);
}

static void take_from_event(tk_span *span, const tk_event *holder)
{
    memcpy(span, holder->args[FIGURES].text.data, sizeof *span);
    if (span->name.index == TK_MAP_ABSENT)
        span->name.text = holder->args[NAME].text;
    if (span->category.index == TK_MAP_ABSENT)
        span->category.text = holder->args[CATEGORY].text;
    span->begin_args = holder->args[BEGIN_ARGS].text;
    span->end_args = holder->args[END_ARGS].text;
}

static tracekit_status fill_sort(tk_spans *spans, tk_min_heap *largest)
{
    tk_span_cursor *cursor = &spans->cursor;
    bool ranks = cursor->top && cursor->top <= MOST_RANKED;
    while (tk_store_next(&spans->store, &cursor->stored)) {
        int64_t value = value_of(&cursor->stored.span, cursor->order);
        if (largest->count && largest->count == cursor->top) {
            if (value <= largest->items[0])
                continue;
            tk_min_heap_pop(largest);
        }
        if ((ranks && !tk_min_heap_push(largest, value)) ||
            !add_to_batch(&cursor->batch, &cursor->stored.span, value))
            return tk_fail_memory(&spans->error);
        if (tk_batch_is_full(&cursor->batch)) {
            TK_TRY(tk_sort_add(cursor->sort, &cursor->batch));
            tk_batch_clear(&cursor->batch);
        }
    }
    return tk_sort_add(cursor->sort, &cursor->batch);
}

static bool start_sort(tk_spans *spans)
{
    tk_span_cursor *cursor = &spans->cursor;
    /* The source's handlers may be gone with it. */
    tk_options options = spans->store.options;
    options.progress_handler = NULL;
    options.notice_handler = NULL;
    tk_min_heap largest = {0};
    if ((cursor->sort = tk_sort_new(&options, TK_SORT_BY_KEY)))
        fill_sort(spans, &largest);
    else
        tk_fail_memory(&spans->error);
    free(largest.items);
    tk_batch_clear(&cursor->batch);
    return !spans->error.status;
}

static bool next_sorted(tk_spans *spans)
{
    tk_span_cursor *cursor = &spans->cursor;
    if (!cursor->sort && !start_sort(spans))
        return false;
    if (cursor->at >= cursor->batch.events.count) {
        cursor->at = 0;
        if (tk_pull(cursor->sort, &cursor->batch) != TRACEKIT_OK) {
            tk_batch_clear(&cursor->batch);
            tk_fail_like(&spans->error, &cursor->sort->error);
            return false;
        }
    }
    take_from_event(&cursor->stored.span, &cursor->batch.events.items[cursor->at++]);
    return true;
}

const tk_span *tk_spans_next(tk_spans *spans)
{
    tk_span_cursor *cursor = &spans->cursor;
    tk_span *span = &cursor->stored.span;
    if (spans->error.status || spans->store.count == 0 ||
        !(cursor->order == TRACEKIT_SPANS_BY_START ? tk_store_next(&spans->store, &cursor->stored)
                                                   : next_sorted(spans)))
        return NULL;
    span->args = &spans->args;
    if (spans->args.keys.count) {
        tk_span_args_unpack(&spans->args, span->begin_args, span->end_args);
        if (spans->args.failed) {
            tk_fail_memory(&spans->error);
            return NULL;
        }
    }
    return span;
}

void tk_span_cursor_free(tk_span_cursor *cursor)
{
    tk_store_cursor_free(&cursor->stored);
    tk_batch_free(&cursor->batch);
    tracekit_source_free(cursor->sort);
    *cursor = (tk_span_cursor){0};
}
