#include "ops/cut/spans.h"

#include "model/link_fields.h"
#include "model/links.h"
#include "model/phase.h"

static tk_span *span_at(const tk_spans *spans, tk_span_number number)
{
    return number ? tk_span_pool_at(&spans->pool, number) : NULL;
}

static tk_span *push(tk_spans *spans, tk_span_number *stack, const tk_event *event,
                     uint64_t ordinal)
{
    tk_span *span = tk_span_pool_push(&spans->pool, stack);
    if (!span)
        return NULL;
    bool complete = event->phase == TRACEKIT_PHASE_COMPLETE;
    *span = (tk_span){.stacked.below = span->stacked.below,
                      .start = event->time,
                      .end = complete ? tk_event_end(event) : TK_NEVER_ENDS,
                      .ordinal = ordinal,
                      .awaits_end = !complete};
    return span;
}

static tk_span *pop(tk_spans *spans, tk_span_number *link)
{
    tk_span *span = tk_span_pool_pop(&spans->pool, link);
    span->awaits_end = false;
    return span;
}

static void leave_completes_before(tk_spans *spans, tk_nest *nest, int64_t time)
{
    while (nest->completes && span_at(spans, nest->completes)->end < time) {
        pop(spans, &nest->completes);
        nest->depth--;
    }
}

/* An end may lack the category and name of its begin, so the key leaves both out. */
static uint64_t async_key(const tk_event *event)
{
    tk_event bare = tk_without_labels(event);
    tk_link link;
    return tk_async_link(&bare, &link) ? tk_link_key(link) : 0;
}

/* Old async events pair by name; modern ones only prefer it. */
static tk_span_number *search_for(tk_spans *spans, tk_span_number *stack, const tk_event *event)
{
    uint32_t category = tk_hash_if_given(event->category);
    tk_span_number *link =
        tk_span_pool_search(&spans->pool, stack, tk_hash_if_given(event->name), category);
    return link || tk_is_legacy_async(event->phase)
               ? link
               : tk_span_pool_search(&spans->pool, stack, 0, category);
}

static tk_span *open_async(tk_spans *spans, const tk_event *event, uint64_t ordinal)
{
    tk_span_number *stack = tk_word_map_get(&spans->async, async_key(event), NULL);
    if (!stack)
        return NULL;
    uint32_t category = tk_hash_if_given(event->category);
    const tk_span_number *parent = tk_is_legacy_async(event->phase)
                                       ? NULL
                                       : tk_span_pool_search(&spans->pool, stack, 0, category);
    uint32_t depth = parent ? span_at(spans, *parent)->depth + 1 : 1;
    tk_span *span = push(spans, stack, event, ordinal);
    if (span) {
        span->depth = depth;
        span->stacked.category_hash = category;
        span->stacked.name_hash = tk_hash_if_given(event->name);
    }
    return span;
}

tk_span *tk_spans_open(tk_spans *spans, tk_nest *nest, const tk_event *event, uint64_t ordinal)
{
    bool complete = event->phase == TRACEKIT_PHASE_COMPLETE;
    if (!complete && event->phase != TRACEKIT_PHASE_BEGIN)
        return open_async(spans, event, ordinal);
    /* A complete event that the new one outlasts is not its parent, even where they overlap. */
    int64_t reach = tk_add_clamped(event->time, 1);
    leave_completes_before(spans, nest, complete ? TK_MAX(reach, tk_event_end(event)) : reach);
    tk_span *span = push(spans, complete ? &nest->completes : &nest->begins, event, ordinal);
    if (span)
        span->depth = ++nest->depth;
    return span;
}

static tk_span *close_async(tk_spans *spans, const tk_event *end)
{
    tk_span_number *stack = tk_word_map_find(&spans->async, async_key(end));
    tk_span_number *link = stack ? search_for(spans, stack, end) : NULL;
    if (!link)
        return NULL;
    tk_span *span = pop(spans, link);
    if (*stack == 0)
        tk_word_map_remove(&spans->async, stack);
    return span;
}

tk_span *tk_spans_close(tk_spans *spans, tk_nest *nest, const tk_event *end)
{
    if (end->phase != TRACEKIT_PHASE_END)
        return close_async(spans, end);
    if (!nest->begins)
        return NULL;
    nest->depth--;
    return pop(spans, &nest->begins);
}

static tk_span *innermost(tk_span *begin, tk_span *complete)
{
    if (!begin || !complete)
        return begin ? begin : complete;
    if (begin->start != complete->start)
        return begin->start > complete->start ? begin : complete;
    return begin->depth > complete->depth ? begin : complete;
}

tk_span *tk_spans_around(tk_spans *spans, tk_nest *nest, int64_t time)
{
    leave_completes_before(spans, nest, time);
    return innermost(span_at(spans, nest->begins), span_at(spans, nest->completes));
}

static tk_span *first_but(const tk_spans *spans, tk_span_number stack, const tk_span *skipped)
{
    tk_span *span = span_at(spans, stack);
    return span && span == skipped ? span_at(spans, span->stacked.below) : span;
}

tk_span *tk_spans_outside(tk_spans *spans, const tk_nest *nest, const tk_span *opened)
{
    return innermost(first_but(spans, nest->begins, opened),
                     first_but(spans, nest->completes, opened));
}

tk_span *tk_spans_around_step(tk_spans *spans, const tk_event *step)
{
    tk_span_number *stack = tk_word_map_find(&spans->async, async_key(step));
    const tk_span_number *link = stack ? search_for(spans, stack, step) : NULL;
    return link ? span_at(spans, *link) : NULL;
}

tk_span *tk_spans_next_unended(tk_spans *spans, size_t *cursor)
{
    while (*cursor < spans->pool.count) {
        tk_span *span = tk_span_pool_at(&spans->pool, (tk_span_number)++ * cursor);
        if (span->awaits_end)
            return span;
    }
    return NULL;
}

void tk_spans_free(tk_spans *spans)
{
    tk_span_pool_free(&spans->pool);
    tk_word_map_free(&spans->async);
}
