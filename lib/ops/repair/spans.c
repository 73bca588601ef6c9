#include "ops/repair/spans.h"

#include <stdlib.h>

#include "model/link_fields.h"
#include "ops/repair/edit.h"
#include "ops/validate/budget.h"
#include "ops/validate/slices.h"

typedef struct open_span {
    tk_event *end;  /* the end that it would need */
    bool is_moved;  /* to a lane, whose tid that end has */
    bool is_joined; /* it has become a complete event */
} open_span;

typedef struct span_thread {
    TK_ARRAY(open_span) open;
    tk_thread_lanes lanes;
    tk_moment last_begin;
    tk_moment last_edge;     /* the last start of a span, or end of an earlier one */
    int64_t last_edge_until; /* a span that ends before this must follow that edge */
} span_thread;

void tk_span_fixer_init(tk_span_fixer *spans, tk_changes *changes, tk_renumberer *renumberer)
{
    *spans = (tk_span_fixer){.changes = changes,
                             .lanes = {changes, renumberer, TK_WORD_MAP_OF(uint64_t), 0, false},
                             .threads = TK_THREADS_OF(span_thread)};
}

/* The sort has made this fix; it is only counted here. */
static void count_fxt_tie(tk_span_fixer *spans, span_thread *thread, const tk_event *event)
{
    bool is_end = event->phase == 'E';
    if (is_end ? !thread->open.count || TK_LAST(thread->open).end->time == event->time
               : event->duration <= 0)
        return;
    int64_t end = is_end ? INT64_MAX : tk_event_end(event);
    if (tk_is_written_before(event, thread->last_edge) && end < thread->last_edge_until)
        tk_fix(spans->changes, TK_RULE_FXT_TIE_ORDER, event);
    thread->last_edge = (tk_moment){event->time, event->offset};
    thread->last_edge_until = end;
}

static bool add_begin(tk_span_fixer *spans, span_thread *thread, tk_event *begin, tk_batch *out)
{
    open_span open = {.is_joined = spans->pairs && tk_pairs_join(spans->pairs, begin, &out->arena)};
    if (open.is_joined)
        tk_fix(spans->changes, TK_RULE_JSON_TIE_ORDER, begin);
    thread->last_begin = (tk_moment){begin->time, begin->offset};
    int64_t own_tid = begin->tid.number;
    if (!tk_lane_fixer_place(&spans->lanes, &thread->lanes, begin, out) ||
        !TK_COUNTED_ROOM(spans->bytes, thread->open))
        return false;
    open.is_moved = begin->tid.number != own_tid;
    tk_event end = tk_bare_copy(begin, 'E');
    open.end = tk_hold(&end, &spans->bytes);
    if (!open.end)
        return false;
    thread->open.items[thread->open.count++] = open;
    if (!open.is_joined)
        tk_event_forget_length(begin);
    return TK_PUSH(out->events, *begin);
}

static void name_end(tk_span_fixer *spans, tk_event *end, const tk_event *model, tk_arena *arena)
{
    bool differs = (end->name.size && !tk_str_equal(end->name, model->name)) ||
                   (end->category.size && !tk_str_equal(end->category, model->category));
    if (!differs || !tk_fix(spans->changes, TK_RULE_SPAN_MISNAMED_END, end))
        return;
    tk_rename_end(end, model->name, arena);
    end->category = tk_arena_copy(arena, model->category);
    end->flags = (uint16_t)((end->flags & ~TK_HAS_CATEGORY) | (model->flags & TK_HAS_CATEGORY));
}

static bool add_end(tk_span_fixer *spans, span_thread *thread, tk_event *end, tk_batch *out)
{
    if (!thread->open.count)
        return tk_fix(spans->changes, TK_RULE_SPAN_STRAY_END, end) || TK_PUSH(out->events, *end);
    open_span open = thread->open.items[--thread->open.count];
    if (!open.is_joined) {
        name_end(spans, end, open.end, &out->arena);
        tk_thread_lanes_end(&thread->lanes, end->time);
        if (open.is_moved)
            end->tid = open.end->tid;
    }
    tk_let_go(open.end, &spans->bytes);
    return open.is_joined || TK_PUSH(out->events, *end);
}

bool tk_span_fixer_add(tk_span_fixer *spans, const tk_thread_ids *ids, tk_event *event,
                       tk_batch *out)
{
    span_thread *thread = tk_thread_of(&spans->threads, event);
    if (!thread)
        return false;
    thread->lanes.ids = ids;
    if (spans->counts_ties)
        count_fxt_tie(spans, thread, event);
    if (event->phase == 'B')
        return add_begin(spans, thread, event, out);
    if (event->phase == 'E')
        return add_end(spans, thread, event, out);
    /* The sort has put this flow end after the begin that was its next slice. */
    if (tk_flow_binds_next(event) && tk_is_written_before(event, thread->last_begin))
        tk_bind_to_enclosing(event, &out->arena);
    if (tk_is_flow(event->phase) && !tk_flow_binds_next(event))
        tk_thread_lanes_follow(&thread->lanes, event);
    else if ((tk_is_whole_span(event) || tk_is_thread_instant(event)) &&
             !tk_lane_fixer_place(&spans->lanes, &thread->lanes, event, out))
        return false;
    return TK_PUSH(out->events, *event);
}

bool tk_span_fixer_close(tk_span_fixer *spans, int64_t time, tk_batch *out)
{
    while (spans->closed_threads < tk_threads_count(&spans->threads) && !tk_batch_is_full(out)) {
        span_thread *thread = tk_threads_at(&spans->threads, spans->closed_threads);
        if (!thread->open.count ||
            !tk_fix(spans->changes, TK_RULE_SPAN_UNCLOSED, TK_LAST(thread->open).end)) {
            spans->closed_threads++;
            continue;
        }
        tk_event end = *TK_LAST(thread->open).end;
        end.time = time;
        if (!tk_event_detach(&end, &out->arena) || !add_end(spans, thread, &end, out))
            return false;
    }
    return true;
}

size_t tk_span_fixer_bytes(const tk_span_fixer *spans)
{
    return spans->bytes + spans->lanes.bytes + tk_word_map_bytes(&spans->lanes.origins) +
           tk_map_bytes(&spans->threads.map);
}

void tk_span_fixer_free(tk_span_fixer *spans)
{
    for (size_t index = 0; index < tk_threads_count(&spans->threads); index++) {
        span_thread *thread = tk_threads_at(&spans->threads, index);
        while (thread->open.count)
            tk_let_go(thread->open.items[--thread->open.count].end, &spans->bytes);
        free(thread->open.items);
        tk_thread_lanes_free(&thread->lanes);
    }
    tk_threads_free(&spans->threads);
    spans->bytes = spans->lanes.bytes = 0;
}
