#include "cut/spans.h"

#include <stdlib.h>

#include "model/links.h"
#include "model/phase.h"

/* How many open async spans of one id are searched for the one that an event names. */
enum {
    MOST_SEARCHED = 1024
};

static tk_span *span_at(const tk_spans *spans, uint32_t link)
{
    return link ? &spans->pool.items[link - 1] : NULL;
}

static tk_span *push(tk_spans *spans, uint32_t *list, const tk_event *event, uint64_t ordinal)
{
    uint32_t link = spans->unused;
    if (link)
        spans->unused = span_at(spans, link)->outer;
    else if (spans->pool.count < UINT32_MAX && TK_RESERVE(spans->pool, 1))
        link = (uint32_t)++spans->pool.count;
    else
        return NULL;
    bool complete = event->phase == TRACEKIT_PHASE_COMPLETE;
    tk_span *span = &spans->pool.items[link - 1];
    *span = (tk_span){.start = event->time,
                      .end = complete ? tk_event_end(event) : TK_NEVER_ENDS,
                      .ordinal = ordinal,
                      .outer = *list,
                      .awaits_end = !complete};
    *list = link;
    return span;
}

static tk_span *pop(tk_spans *spans, uint32_t *list)
{
    uint32_t link = *list;
    tk_span *span = &spans->pool.items[link - 1];
    *list = span->outer;
    span->outer = spans->unused;
    span->awaits_end = false;
    spans->unused = link;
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
    tk_event bare = {.phase = event->phase,
                     .pid = event->pid,
                     .fields = event->fields,
                     .field_count = event->field_count};
    tk_link link;
    return tk_async_link(&bare, &link) ? tk_link_key(link) : 0;
}

static uint32_t hash_if_given(tk_str text)
{
    return text.size ? tk_str_hash(text) : 0;
}

/* The link to the innermost span with that category and name, where 0 stands for any; or NULL. */
static uint32_t *search(tk_spans *spans, uint32_t *list, uint32_t category, uint32_t name)
{
    for (int left = MOST_SEARCHED; *list && left > 0; left--) {
        tk_span *span = span_at(spans, *list);
        if ((!category || span->category_hash == category) && (!name || span->name_hash == name))
            return list;
        list = &span->outer;
    }
    return NULL;
}

/* Old async events pair by name; modern ones only prefer it. */
static uint32_t *search_for(tk_spans *spans, uint32_t *list, const tk_event *event)
{
    uint32_t category = hash_if_given(event->category);
    uint32_t *link = search(spans, list, category, hash_if_given(event->name));
    return link || tk_is_legacy_async(event->phase) ? link : search(spans, list, category, 0);
}

static tk_span *open_async(tk_spans *spans, const tk_event *event, uint64_t ordinal)
{
    uint32_t *list = tk_word_map_get(&spans->async, async_key(event), NULL);
    if (!list)
        return NULL;
    uint32_t category = hash_if_given(event->category);
    const uint32_t *parent =
        tk_is_legacy_async(event->phase) ? NULL : search(spans, list, category, 0);
    uint32_t depth = parent ? span_at(spans, *parent)->depth + 1 : 1;
    tk_span *span = push(spans, list, event, ordinal);
    if (span) {
        span->depth = depth;
        span->category_hash = category;
        span->name_hash = hash_if_given(event->name);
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
    uint32_t *list = tk_word_map_find(&spans->async, async_key(end));
    uint32_t *link = list ? search_for(spans, list, end) : NULL;
    if (!link)
        return NULL;
    tk_span *span = pop(spans, link);
    if (*list == 0)
        tk_word_map_remove(&spans->async, list);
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

static tk_span *first_but(const tk_spans *spans, uint32_t list, const tk_span *skipped)
{
    tk_span *span = span_at(spans, list);
    return span && span == skipped ? span_at(spans, span->outer) : span;
}

tk_span *tk_spans_outside(tk_spans *spans, const tk_nest *nest, const tk_span *opened)
{
    return innermost(first_but(spans, nest->begins, opened),
                     first_but(spans, nest->completes, opened));
}

tk_span *tk_spans_around_step(tk_spans *spans, const tk_event *step)
{
    uint32_t *list = tk_word_map_find(&spans->async, async_key(step));
    const uint32_t *link = list ? search_for(spans, list, step) : NULL;
    return link ? span_at(spans, *link) : NULL;
}

tk_span *tk_spans_next_unended(tk_spans *spans, size_t *cursor)
{
    while (*cursor < spans->pool.count) {
        tk_span *span = &spans->pool.items[(*cursor)++];
        if (span->awaits_end)
            return span;
    }
    return NULL;
}

void tk_spans_free(tk_spans *spans)
{
    free(spans->pool.items);
    tk_word_map_free(&spans->async);
    *spans = TK_NO_SPANS;
}
